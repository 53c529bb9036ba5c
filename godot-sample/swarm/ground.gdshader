// Flagstones, which show that the camera moves.
shader_type canvas_item;

varying vec2 place;

void vertex() {
	place = VERTEX;
}

void fragment() {
	vec2 stone = floor(place / 32.0);
	float shade = fract(sin(dot(stone, vec2(12.9898, 78.233))) * 43758.5453);
	COLOR.rgb *= 0.85 + 0.15 * shade;
}
