// Darkens what the player does not see.
shader_type canvas_item;

#include "fog.gdshaderinc"

uniform vec4 area;

void fragment() {
	COLOR.rgb *= daylight(area.xy + UV * area.zw);
}
