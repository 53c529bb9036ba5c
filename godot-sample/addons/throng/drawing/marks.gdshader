// A health bar and a selection ring for each record. Both are quads, and one that is not wanted shrinks to a point.
shader_type spatial;
render_mode unshaded, cull_disabled, shadows_disabled, fog_disabled;

#include "../crowd.gdshaderinc"

// ThrongCrowd.HealthBars.
uniform int health_bars = 0;
uniform float bar_distance = 80.0;
uniform vec3 selection_color : source_color;
uniform vec3 empty_color : source_color = vec3(0.08, 0.08, 0.08);
uniform vec3 low_color : source_color = vec3(0.9, 0.2, 0.1);
uniform vec3 full_color : source_color = vec3(0.35, 0.9, 0.3);

// Negative for a ring.
varying flat float health;

void vertex() {
	vec3 place = throng_record(INSTANCE_ID, 0).xyz;
	vec4 look = throng_look(INSTANCE_ID, 0);
	float height = throng_look(INSTANCE_ID, 1).w;
	float alive = float(look.z < 0.0);
	vec2 corner = 2.0 * UV - 1.0;
	if (UV2.x > 0.5) {
		health = -1.0;
		VERTEX = place + vec3(corner.x, 0.1, corner.y) * (1.2 * look.w * alive);
	} else {
		health = max(throng_record(INSTANCE_ID, 1).w, 0.0);
		bool wanted = health_bars == 3 || (health_bars >= 1 && look.w > 0.0) || (health_bars == 2 && health < 1.0);
		wanted = wanted && distance(place, CAMERA_POSITION_WORLD) < bar_distance * height / 1.8;
		vec3 middle = place + vec3(0.0, 1.15 * height, 0.0);
		// Close up, it stops growing on the screen.
		float view_height = 2.0 * (PROJECTION_MATRIX * VIEW_MATRIX * vec4(middle, 1.0)).w / abs(PROJECTION_MATRIX[1][1]);
		float half_width = min(0.2 * height, 0.016 * view_height * max(height / 1.8, 1.0));
		float half_height = min(0.024 * height, 0.0025 * view_height);
		vec3 across = INV_VIEW_MATRIX[0].xyz * (half_width * corner.x) + INV_VIEW_MATRIX[1].xyz * (half_height * corner.y);
		VERTEX = middle + across * (alive * float(wanted));
	}
}

void fragment() {
	float reach = length(2.0 * UV - 1.0);
	// A ring is at most a pixel and a half wide.
	float width = min(1.5 * fwidth(reach), 0.26);
	if (health < 0.0 && (reach > 1.0 || reach < 1.0 - width)) {
		discard;
	}
	vec3 bar = UV.x <= health ? mix(low_color, full_color, health) : empty_color;
	ALBEDO = health < 0.0 ? selection_color : bar;
}
