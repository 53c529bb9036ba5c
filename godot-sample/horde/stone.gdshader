// Blocks of stone, laid out in world space so that any shape can wear them.
shader_type spatial;

uniform vec3 color : source_color = vec3(0.5, 0.48, 0.45);
uniform float block_size = 1.5;

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = abs(mat3(MODEL_MATRIX) * NORMAL);
}

void fragment() {
	vec2 at = (facing.y > 0.5 ? place.xz : vec2(place.x + place.z, 2.0 * place.y + 0.1)) / block_size;
	at.x += 0.5 * floor(at.y);
	vec2 edge = min(fract(at), 1.0 - fract(at));
	float blur = length(fwidth(at));
	float joint = (1.0 - smoothstep(0.0, 0.03 + blur, min(edge.x, edge.y))) / (1.0 + 12.0 * blur);
	float shade = fract(sin(dot(floor(at), vec2(12.9898, 78.233))) * 43758.5453);
	ALBEDO = color * (0.85 + 0.2 * shade) * (1.0 - 0.4 * joint);
	ROUGHNESS = 1.0;
}
