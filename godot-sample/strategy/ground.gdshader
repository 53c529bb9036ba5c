// The ground's blocks: grass, water, roads, and stone wherever it rises.
shader_type spatial;

#include "fog.gdshaderinc"

uniform vec3 grass : source_color = vec3(0.33, 0.47, 0.22);
uniform vec3 straw : source_color = vec3(0.5, 0.54, 0.28);
uniform vec3 sand : source_color = vec3(0.6, 0.54, 0.4);
uniform vec3 stone : source_color = vec3(0.62, 0.6, 0.56);
uniform vec3 water : source_color = vec3(0.2, 0.42, 0.56);

varying vec3 place;
varying flat float cell;
varying flat float top;
varying flat float up;

float corner(vec2 at) {
	return fract(sin(dot(at, vec2(12.9898, 78.233))) * 43758.5453);
}

float noise(vec2 at) {
	vec2 low = floor(at);
	vec2 t = smoothstep(0.0, 1.0, fract(at));
	return mix(
		mix(corner(low), corner(low + vec2(1.0, 0.0)), t.x),
		mix(corner(low + vec2(0.0, 1.0)), corner(low + vec2(1.0)), t.x), t.y);
}

void vertex() {
	cell = INSTANCE_CUSTOM.x;
	top = INSTANCE_CUSTOM.y;
	up = NORMAL.y;
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

void fragment() {
	bool is_water = abs(cell - 254.0) < 0.5;
	vec2 masonry = up > 0.5 ? 0.7 * place.xz : vec2(0.6 * (place.x + place.z) + 0.5 * floor(1.4 * place.y), 1.4 * place.y);
	ALBEDO = mix(grass, straw, 0.6 * noise(place.xz * 0.05) + 0.25 * noise(place.xz * 0.4) + 0.15 * noise(place.xz * 2.5));
	ALBEDO = cell > 1.5 ? sand * (0.9 + 0.2 * noise(place.xz)) : ALBEDO;
	ALBEDO = top > 0.05 ? stone * (0.8 + 0.3 * corner(floor(masonry + 0.01))) : ALBEDO;
	ALBEDO = is_water ? water * (0.9 + 0.2 * noise(0.5 * place.xz + TIME * 0.4)) : ALBEDO;
	ALBEDO *= daylight(place.xz);
	ROUGHNESS = is_water ? 0.4 : 1.0;
}
