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
		VERTEX = place + vec3(corner.x, 0.1, corner.y) * (1.35 * look.w * alive);
	} else {
		health = max(throng_record(INSTANCE_ID, 1).w, 0.0);
		bool wanted = health_bars == 3 || (health_bars >= 1 && look.w > 0.0) || (health_bars == 2 && health < 1.0);
		wanted = wanted && distance(place, CAMERA_POSITION_WORLD) < bar_distance * height / 1.8;
		vec3 across = INV_VIEW_MATRIX[0].xyz * (0.22 * corner.x) + INV_VIEW_MATRIX[1].xyz * (0.026 * corner.y);
		VERTEX = place + vec3(0.0, 1.15 * height, 0.0) + across * (height * alive * float(wanted));
	}
}

void fragment() {
	if (health < 0.0 && abs(length(2.0 * UV - 1.0) - 0.87) > 0.13) {
		discard;
	}
	vec3 bar = UV.x <= health ? mix(low_color, full_color, health) : empty_color;
	ALBEDO = health < 0.0 ? selection_color : bar;
}
