// The ground's blocks in the editor: a film over what can be walked on, with water in blue and walls in grey.
shader_type spatial;
render_mode unshaded, depth_draw_never;

varying flat vec4 color;

void vertex() {
	float cell = INSTANCE_CUSTOM.x;
	bool is_top = NORMAL.y > 0.5;
	// So that it does not flicker on a floor of the scene's own.
	VERTEX.y += 0.03 / max(length(MODEL_MATRIX[1].xyz), 0.01);
	color = vec4(mix(vec3(0.2, 0.9, 0.7), vec3(0.9, 0.7, 0.1), 1.0 - 1.0 / cell), is_top ? 0.2 : 0.0);
	color = cell > 253.5 ? vec4(0.1, 0.3, 0.9, is_top ? 0.4 : 0.0) : color;
	color = cell > 254.5 ? vec4(0.3, 0.3, 0.3, is_top ? 0.35 : 0.2) : color;
}

void fragment() {
	ALBEDO = color.rgb;
	ALPHA = color.a;
}
