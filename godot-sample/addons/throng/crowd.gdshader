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

varying flat vec3 team_color;

void vertex() {
	mat4 skin = throng_skin(INSTANCE_ID, CUSTOM0, CUSTOM1);
	VERTEX = (skin * vec4(VERTEX, 1.0)).xyz;
	NORMAL = normalize(mat3(skin) * NORMAL);
	TANGENT = normalize(mat3(skin) * TANGENT);
	BINORMAL = normalize(mat3(skin) * BINORMAL);
	team_color = throng_team_colors[int(throng_record(INSTANCE_ID, 1).z + 0.5)].rgb;
}

void fragment() {
	vec4 color = albedo_color * texture(albedo_texture, UV) * (vertex_color_use_as_albedo ? COLOR : vec4(1.0));
	if (color.a < cutoff) {
		discard;
	}
	ALBEDO = mix(color.rgb, team_color, team_tint);
	NORMAL_MAP = normal_enabled ? texture(normal_texture, UV).rgb : vec3(0.5, 0.5, 1.0);
	ROUGHNESS = roughness * dot(texture(roughness_texture, UV), roughness_channel);
	METALLIC = metallic * dot(texture(metallic_texture, UV), metallic_channel);
	EMISSION = emission.rgb;
}
