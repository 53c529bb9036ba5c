// Grass, with water and bare earth where the world's cells are blocked.
shader_type spatial;

uniform sampler2D cells : filter_linear, repeat_disable;
uniform vec4 area;
uniform vec3 grass : source_color = vec3(0.33, 0.47, 0.22);
uniform vec3 straw : source_color = vec3(0.5, 0.54, 0.28);
uniform vec3 sand : source_color = vec3(0.6, 0.54, 0.4);
uniform vec3 water : source_color = vec3(0.2, 0.42, 0.56);

varying vec2 place;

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
	place = VERTEX.xz;
}

void fragment() {
	vec2 uv = (place - area.xy) / area.zw;
	float blocked = 0.0;
	for (int tap = 0; tap < 9; tap++) {
		blocked += texture(cells, uv + vec2(float(tap % 3 - 1), float(tap / 3 - 1)) / vec2(textureSize(cells, 0))).r / 9.0;
	}
	bool wet = blocked > 0.6 && texelFetch(cells, ivec2(uv * vec2(textureSize(cells, 0))), 0).r < 0.999;
	ALBEDO = mix(grass, straw, 0.6 * noise(place * 0.05) + 0.25 * noise(place * 0.4) + 0.15 * noise(place * 2.5));
	ALBEDO = wet ? water : mix(ALBEDO, sand, smoothstep(0.05, 0.35, blocked));
	ALBEDO *= uv == clamp(uv, 0.0, 1.0) ? 1.0 : 0.75;
	ROUGHNESS = wet ? 0.3 : 1.0;
}
