// The crowd's material. ThrongCrowd fills it in from each of the model's own.
shader_type spatial;

#include "crowd.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, filter_linear_mipmap;
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap;
uniform sampler2D roughness_texture : hint_default_white, filter_linear_mipmap;
uniform sampler2D metallic_texture : hint_default_white, filter_linear_mipmap;
uniform vec4 roughness_channel = vec4(0.0, 1.0, 0.0, 0.0);
uniform vec4 metallic_channel = vec4(0.0, 0.0, 1.0, 0.0);
uniform float roughness = 1.0;
uniform float metallic = 0.0;
uniform vec4 emission : source_color = vec4(0.0);
uniform bool vertex_color_use_as_albedo = false;
uniform bool normal_enabled = false;
uniform float cutoff = 0.0;
uniform float team_tint = 0.0;
// The mesh is a far level: COLOR is its albedo in sRGB, and the alpha of that the share that takes the team's colour.
uniform bool painted = false;
// Shrinks the mesh by this share of the agent's height.
uniform float inset = 0.0;
uniform float flash_seconds = 0.0;
uniform vec3 flash_color : source_color = vec3(1.0);
uniform float variety = 0.0;
uniform float corpse_brightness = 1.0;
// Seconds since the record was copied, as a ragdoll's is.
uniform float since_record = 0.0;

varying flat float decay;
varying flat vec3 team_color;
varying flat vec3 tint;
varying flat float flash;

void vertex() {
	mat4 skin = throng_moving_skin(INSTANCE_ID, CUSTOM0, CUSTOM1, MODEL_MATRIX[3].y);
	NORMAL = normalize(mat3(skin) * NORMAL);
	VERTEX = (skin * vec4(VERTEX, 1.0)).xyz - NORMAL * (inset * throng_look(INSTANCE_ID, 1).w);
	VERTEX = throng_hides(INSTANCE_ID, CUSTOM2.x) ? vec3(0.0) : VERTEX;
	TANGENT = normalize(mat3(skin) * TANGENT);
	BINORMAL = normalize(mat3(skin) * BINORMAL);
	vec4 look = throng_look(INSTANCE_ID, 0);
	team_color = throng_team_colors[int(throng_record(INSTANCE_ID, 1).z + 0.5)].rgb;
	tint = throng_from_srgb(throng_tint(INSTANCE_ID) * (1.0 - variety * look.x), OUTPUT_IS_SRGB);
	flash = look.y < flash_seconds ? 0.7 * (1.0 - look.y / flash_seconds) : 0.0;
	decay = look.z < 0.0 ? 0.0 : smoothstep(0.0, 2.0, look.z + since_record);
	tint *= throng_from_srgb(vec3(mix(1.0, corpse_brightness, decay)), OUTPUT_IS_SRGB);
	if (painted) {
		COLOR.rgb = throng_from_srgb(COLOR.rgb, OUTPUT_IS_SRGB);
	}
}

void fragment() {
	vec4 color = albedo_color * texture(albedo_texture, UV) * (vertex_color_use_as_albedo ? COLOR : vec4(1.0));
	if (color.a < cutoff) {
		discard;
	}
	ALBEDO = mix(painted ? COLOR.rgb : color.rgb, team_color, painted ? mix(team_tint, 1.0, COLOR.a) : team_tint) * tint;
	ALBEDO = mix(ALBEDO, vec3(dot(ALBEDO, vec3(0.3, 0.6, 0.1))), decay * (1.0 - corpse_brightness));
	NORMAL_MAP = normal_enabled ? texture(normal_texture, UV).rgb : vec3(0.5, 0.5, 1.0);
	ROUGHNESS = roughness * dot(texture(roughness_texture, UV), roughness_channel);
	METALLIC = metallic * dot(texture(metallic_texture, UV), metallic_channel);
	EMISSION = emission.rgb + flash * flash_color;
}
