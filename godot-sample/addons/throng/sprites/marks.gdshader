// A selection ring or a health bar for each sprite. One that is not wanted shrinks to a point.
shader_type canvas_item;
render_mode world_vertex_coords, unshaded;

#include "../sprites.gdshaderinc"

uniform bool is_ring = false;
// ThrongCrowd.HealthBars.
uniform int health_bars = 0;
uniform vec4 selection_color : source_color;
uniform vec4 empty_color : source_color = vec4(0.08, 0.08, 0.08, 1.0);
uniform vec4 low_color : source_color = vec4(0.9, 0.2, 0.1, 1.0);
uniform vec4 full_color : source_color = vec4(0.35, 0.9, 0.3, 1.0);

varying flat float health;

void vertex() {
	ThrongSprite sprite = throng_sprite(INSTANCE_ID);
	vec4 unit = throng_entry(sprite.unit);
	float alive = float(sprite.since_died < 0.0);
	vec2 corner = 2.0 * UV - 1.0;
	health = sprite.health;
	if (is_ring) {
		VERTEX = sprite.ground + corner * vec2(1.2, 0.7) * (unit.y * alive * float(sprite.is_selected));
	} else {
		bool wanted = health_bars == 3 || (health_bars >= 1 && sprite.is_selected) || (health_bars == 2 && health < 1.0);
		float thickness = throng_pixels_per_metre / 16.0;
		vec2 middle = sprite.feet - vec2(0.0, sprite.scale * unit.z + 1.5 * thickness);
		VERTEX = middle + corner * vec2(unit.y, 0.5 * thickness) * (alive * float(wanted));
	}
}

void fragment() {
	float reach = length(2.0 * UV - 1.0);
	float width = min(1.5 * fwidth(reach), 0.26);
	if (is_ring && (reach > 1.0 || reach < 1.0 - width)) {
		discard;
	}
	vec4 bar = UV.x <= health ? mix(low_color, full_color, health) : empty_color;
	COLOR = is_ring ? selection_color : bar;
}
