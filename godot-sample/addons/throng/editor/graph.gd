@tool
extends Control
## Draws a state tree or one layer of an animation machine. A state's tooltip lists its transitions.

const ROOT: String = "root"
const ANY: String = "any state"
const PADDING: Vector2 = Vector2(8, 4)
const ARROW: float = 8.0

## How active each state is, from 0 to 1, by name.
var active: Dictionary = {}:
	set(value):
		active = value
		queue_redraw()
## By name, each with its `parent`, a `note`, and its `place` as shares of this control's size.
var states: Dictionary = {}
## Each with `from`, `to` and `why`.
var transitions: Array[Dictionary] = []

var _is_tree: bool = false


func _init() -> void:
	clip_contents = true
	size_flags_horizontal = SIZE_EXPAND_FILL
	size_flags_vertical = SIZE_EXPAND_FILL


func _draw() -> void:
	var ink: Color = get_theme_color(&"font_color", &"Label")
	var accent: Color = get_theme_color(&"accent_color", &"Editor")
	for state: String in states:
		if states.has(states[state].parent):
			var from: Vector2 = _box(states[state].parent).get_center()
			draw_line(from, _box(state).get_center(), Color(ink, 0.3), 3.0, true)
	for transition: Dictionary in transitions:
		if states.has(transition.from) and states.has(transition.to) and transition.from != transition.to:
			var color: Color = accent if active.get(transition.from, 0.0) > 0.5 else Color(ink, 0.55)
			_draw_arrow(_box(transition.from), _box(transition.to), color)
	for state: String in states:
		_draw_state(state, ink, accent)


func _get_tooltip(at: Vector2) -> String:
	var lines: PackedStringArray = []
	for transition: Dictionary in transitions:
		if states.has(transition.from) and _box(transition.from).has_point(at):
			lines.append("to %s: %s" % [transition.to, transition.why])
	return "\n".join(lines)


func clear() -> void:
	states = {}
	transitions = []
	queue_redraw()


## Takes a tree as its file has it. Parents are to the left of their children.
func show_tree(tree: Dictionary) -> void:
	clear()
	_is_tree = true
	for state: Dictionary in [tree.merged({name = ROOT}, true)] + _tables(tree, "states"):
		var own: String = str(state.get("name"))
		var tasks: Array = _tables(state, "tasks").map(func(task: Dictionary) -> String: return str(task.get("task")))
		if state.has("tree"):
			tasks.append("tree %s" % state.tree)
		states[own] = {parent = str(state.get("parent", ROOT)) if own != ROOT else "", note = ", ".join(tasks)}
		for transition: Dictionary in _tables(state, "transitions"):
			_add_transition(own, transition)
	var rows: int = _place_subtree(ROOT, 0, 0)
	var columns: float = 1.0
	for state: Dictionary in states.values():
		# One whose parent is missing lies beside the root.
		state.get_or_add("place", Vector2(0.5, 0.5))
		columns = maxf(columns, state.place.x + 0.5)
	for state: Dictionary in states.values():
		state.place /= Vector2(columns + 0.3, rows)


## Takes a machine or one of its layers as its file has it. The states lie in a ring.
func show_machine(layer: Dictionary) -> void:
	clear()
	_is_tree = false
	var listed: Array = _tables(layer, "states")
	for index: int in listed.size():
		var place: Vector2 = Vector2(0.5, 0.5) - 0.38 * Vector2.from_angle(TAU * index / listed.size())
		states[str(listed[index].get("name"))] = {parent = "", note = "", place = place}
	for transition: Dictionary in _tables(layer, "transitions"):
		var sources: Variant = transition.get("from", ANY)
		for source: Variant in sources if sources is Array else [sources]:
			_add_transition(str(source), transition)
		if not transition.has("from"):
			states[ANY] = {parent = "", note = "", place = Vector2(0.5, 0.5)}


func _tables(table: Dictionary, key: String) -> Array:
	var found: Variant = table.get(key)
	return found.filter(func(own: Variant) -> bool: return own is Dictionary) if found is Array else []


func _add_transition(from: String, transition: Dictionary) -> void:
	var reasons: PackedStringArray = []
	for key: String in ["on", "event", "when", "exit_time"]:
		if transition.has(key):
			reasons.append("%s %s" % [key, transition[key]])
	transitions.append({from = from, to = str(transition.get("to")), why = ", ".join(reasons)})


## Gives each leaf a row, and returns the next free one.
func _place_subtree(state: String, column: int, row: int) -> int:
	var next: int = row
	for child: String in states:
		if states[child].parent == state:
			next = _place_subtree(child, column + 1, next)
	next = maxi(next, row + 1)
	states[state].place = Vector2(column + 0.5, 0.5 * (row + next))
	return next


func _label(state: String) -> String:
	return state if states[state].note.is_empty() else "%s: %s" % [state, states[state].note]


func _box(state: String) -> Rect2:
	var font: Font = get_theme_default_font()
	var text: Vector2 = font.get_string_size(
		_label(state), HORIZONTAL_ALIGNMENT_LEFT, -1, get_theme_default_font_size()
	)
	return Rect2(states[state].place * size - 0.5 * text - PADDING, text + 2.0 * PADDING)


func _draw_state(state: String, ink: Color, accent: Color) -> void:
	var box: Rect2 = _box(state)
	var style: StyleBoxFlat = StyleBoxFlat.new()
	style.bg_color = get_theme_color(&"dark_color_1", &"Editor").lerp(accent, 0.55 * active.get(state, 0.0))
	style.border_color = Color(ink, 0.4)
	style.set_border_width_all(1)
	style.set_corner_radius_all(4)
	draw_style_box(style, box)
	var font: Font = get_theme_default_font()
	var baseline: Vector2 = box.position + PADDING + Vector2(0, font.get_ascent(get_theme_default_font_size()))
	draw_string(font, baseline, _label(state), HORIZONTAL_ALIGNMENT_LEFT, -1, get_theme_default_font_size(), ink)


## It bows to its left, so that two ways between the same states lie apart.
func _draw_arrow(from: Rect2, to: Rect2, color: Color) -> void:
	var way: Vector2 = to.get_center() - from.get_center()
	var bow: Vector2 = way.orthogonal() * 0.12
	if _is_tree and absf(way.x) < 1.0:
		bow = Vector2(signf(way.y) * (0.9 * maxf(from.size.x, to.size.x) + 0.3 * absf(way.y)), 0)
	var points: PackedVector2Array = []
	for step: int in 101:
		var point: Vector2 = from.get_center().bezier_interpolate(
			from.get_center() + bow, to.get_center() + bow, to.get_center(), step / 100.0
		)
		if not from.has_point(point) and not to.has_point(point):
			points.append(point)
	if points.size() >= 2:
		var back: Vector2 = points[-1].direction_to(points[-2]) * ARROW
		draw_polyline(points, color, 1.0, true)
		draw_colored_polygon([points[-1], points[-1] + back.rotated(0.45), points[-1] + back.rotated(-0.45)], color)
