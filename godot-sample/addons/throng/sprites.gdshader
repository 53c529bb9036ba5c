// The 2D crowd's material.
shader_type canvas_item;
render_mode world_vertex_coords;

#include "sprites.gdshaderinc"

uniform float team_tint = 0.0;
uniform float variety = 0.0;
uniform float flash_seconds = 0.0;
uniform vec4 flash_color : source_color = vec4(1.0);
uniform float corpse_brightness = 1.0;
uniform float corpse_seconds = 0.0;

varying flat float flash;

void vertex() {
	ThrongSprite sprite = throng_sprite(INSTANCE_ID);
	vec4 corner = throng_corner(sprite, UV);
	VERTEX = corner.xy;
	UV = corner.zw * TEXTURE_PIXEL_SIZE;
	COLOR.rgb *= sprite.tint * mix(vec3(1.0), throng_team_colors[sprite.team].rgb, team_tint);
	COLOR.rgb *= (1.0 - variety * sprite.variety) * mix(1.0, corpse_brightness, smoothstep(0.0, 2.0, sprite.since_died));
	if (corpse_seconds > 0.0) {
		COLOR.a *= 1.0 - smoothstep(corpse_seconds, corpse_seconds + 2.0, sprite.since_died);
	}
	// Many can reach something wide, such as a building, so at full strength it would never get its colour back.
	float strength = 0.7 * min(1.0, 0.4 * throng_pixels_per_metre / max(throng_entry(sprite.unit).y, 1.0));
	flash = sprite.since_hit < flash_seconds ? strength * (1.0 - sprite.since_hit / flash_seconds) : 0.0;
}

void fragment() {
	COLOR.rgb = mix(COLOR.rgb, flash_color.rgb, flash);
}
