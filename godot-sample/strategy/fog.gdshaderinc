// The player's fog of war. scenery.gd keeps it up to date.

uniform sampler2D fog : filter_linear, repeat_disable, hint_default_white;
uniform vec4 fog_area = vec4(0.0, 0.0, 1.0, 1.0);

// 1 where the player sees, and less where it has only seen or has never been.
float daylight(vec2 place) {
	vec2 uv = (place - fog_area.xy) / fog_area.zw;
	float known = 0.0;
	for (int tap = 0; tap < 4; tap++) {
		known += 0.25 * texture(fog, uv + (vec2(float(tap % 2), float(tap / 2)) - 0.5) / vec2(textureSize(fog, 0))).r;
	}
	return mix(0.55, 1.0, known);
}
