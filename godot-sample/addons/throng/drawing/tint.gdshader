// A second pass over a prop, which multiplies it by its agent's tint.
shader_type spatial;
render_mode unshaded, blend_mul, depth_draw_never, shadows_disabled, fog_disabled;

#include "../crowd.gdshaderinc"

varying flat vec3 tint;

void vertex() {
	tint = throng_from_srgb(throng_tint(INSTANCE_ID), OUTPUT_IS_SRGB);
}

void fragment() {
	ALBEDO = tint;
}
