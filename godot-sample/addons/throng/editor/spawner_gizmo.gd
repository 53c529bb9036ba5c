@tool
extends EditorNode3DGizmoPlugin
## Draws a spawner's block, with handles for its width, its count and its spacing, and its unit's ranges and places.

const Outline: GDScript = preload("../content/outline.gd")
## What each handle sets.
const HANDLES: PackedStringArray = ["columns", "initial_count", "spacing"]
const SEGMENTS: int = 48
## Metres.
const PLACE_RADIUS: float = 0.3
## Metres over the ground.
const LIFT: Vector3 = Vector3(0, 0.05, 0)

var _history: EditorUndoRedoManager


func _init(history: EditorUndoRedoManager = null) -> void:
	_history = history
	create_material("block", Color(1.0, 0.85, 0.3))
	create_material("sight", Color(0.5, 0.8, 1.0))
	create_material("range", Color(1.0, 0.35, 0.3))
	create_material("place", Color(0.4, 1.0, 0.5))
	create_handle_material("handles")


func _get_gizmo_name() -> String:
	return "ThrongSpawner"


func _has_gizmo(node: Node3D) -> bool:
	return node is ThrongSpawner


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var spawner: ThrongSpawner = gizmo.get_node_3d()
	var spacing: float = _spacing(spawner)
	var side: float = 0.5 * _columns(spawner) * spacing
	var front: float = 0.5 * spacing
	var back: float = front - _ranks(spawner) * spacing
	var lines: PackedVector3Array = _loop(_rectangle(side, front, back))
	lines += _loop([Vector3(-front, 0, front), Vector3(0, 0, front + spacing), Vector3(front, 0, front)])
	if spawner.march_to != null and spawner.march_to.is_inside_tree():
		lines.append_array([LIFT, spawner.to_local(spawner.march_to.global_position) + LIFT])
	gizmo.add_lines(lines, get_material("block", gizmo))
	gizmo.add_collision_segments(lines)
	_add_ranges(gizmo, spawner)
	_add_places(gizmo, spawner)
	if spawner is not ThrongAgent:
		var handles: PackedVector3Array = [Vector3(side, 0, front), Vector3(0, 0, back), Vector3(side, 0, back)]
		gizmo.add_handles(handles, get_material("handles", gizmo), [])


func _get_handle_name(_gizmo: EditorNode3DGizmo, handle: int, _secondary: bool) -> String:
	return HANDLES[handle].capitalize()


func _get_handle_value(gizmo: EditorNode3DGizmo, handle: int, _secondary: bool) -> Variant:
	return gizmo.get_node_3d().get(HANDLES[handle])


func _set_handle(gizmo: EditorNode3DGizmo, handle: int, _secondary: bool, camera: Camera3D, at: Vector2) -> void:
	var spawner: ThrongSpawner = gizmo.get_node_3d()
	var ground: Plane = Plane(Vector3.UP, spawner.global_position)
	var point: Variant = ground.intersects_ray(camera.project_ray_origin(at), camera.project_ray_normal(at))
	if point == null:
		return
	var local: Vector3 = spawner.to_local(point)
	match HANDLES[handle]:
		"columns":
			spawner.columns = clampi(roundi(2.0 * local.x / _spacing(spawner)), 1, 500)
		"initial_count":
			spawner.columns = _columns(spawner)
			spawner.initial_count = spawner.columns * clampi(roundi(0.5 - local.z / _spacing(spawner)), 1, 500)
		"spacing":
			spawner.spacing = clampf(snappedf(2.0 * local.x / _columns(spawner), 0.1), 0.1, 10.0)


func _commit_handle(gizmo: EditorNode3DGizmo, handle: int, _secondary: bool, before: Variant, cancel: bool) -> void:
	var spawner: ThrongSpawner = gizmo.get_node_3d()
	if cancel:
		spawner.set(HANDLES[handle], before)
		return
	_history.create_action("Set " + HANDLES[handle])
	_history.add_do_property(spawner, HANDLES[handle], spawner.get(HANDLES[handle]))
	_history.add_undo_property(spawner, HANDLES[handle], before)
	_history.commit_action()


func _add_ranges(gizmo: EditorNode3DGizmo, spawner: ThrongSpawner) -> void:
	var radius: float = _number(spawner, ["radius"])
	gizmo.add_lines(_circle(_number(spawner, ["sight"])), get_material("sight", gizmo))
	var attacks: Array = [["attack"]] if _find(spawner, ["attack"]) != null else []
	var more: Variant = _find(spawner, ["attacks"])
	for key: Variant in more.keys() if more is Dictionary else range(more.size() if more is Array else 0):
		attacks.append(["attacks", key])
	for attack: Array in attacks:
		for limit: float in [_number(spawner, attack + ["range"]), _number(spawner, attack + ["min_range"])]:
			if limit > 0.0:
				gizmo.add_lines(_circle(radius + limit), get_material("range", gizmo))


## Those that the content puts at points or in a ring. The simulation lays out the others.
func _add_places(gizmo: EditorNode3DGizmo, spawner: ThrongSpawner) -> void:
	var places: Variant = _find(spawner, ["places"])
	for place: String in places if places is Dictionary else {}:
		var radius: float = _number(spawner, ["places", place, "radius"])
		var lines: PackedVector3Array = _circle(radius) if radius > 0.0 else PackedVector3Array()
		var points: Variant = _find(spawner, ["places", place, "at"])
		for index: int in points.size() if points is Array else 0:
			var point: Vector3 = Vector3.ZERO
			for axis: int in 3:
				point[axis] = _number(spawner, ["places", place, "at", index, axis])
			lines += Transform3D(Basis.IDENTITY, point) * _circle(PLACE_RADIUS)
		if not lines.is_empty():
			gizmo.add_lines(lines, get_material("place", gizmo))


## What a spawner's unit type has at a path of keys.
func _find(spawner: ThrongSpawner, keys: Array) -> Variant:
	var outline: Outline = spawner.get_outline()
	return outline.get_at(["units", outline.get_first_unit(spawner.prefab)] + keys)


func _number(spawner: ThrongSpawner, keys: Array) -> float:
	var found: Variant = _find(spawner, keys)
	return found if found is float or found is int else 0.0


func _spacing(spawner: ThrongSpawner) -> float:
	return spawner.spacing if spawner.spacing > 0.0 else maxf(3.0 * _number(spawner, ["radius"]), 0.1)


func _columns(spawner: ThrongSpawner) -> int:
	return spawner.columns if spawner.columns > 0 else maxi(ceili(sqrt(spawner.initial_count)), 1)


func _ranks(spawner: ThrongSpawner) -> int:
	return maxi(ceili(float(spawner.initial_count) / _columns(spawner)), 1)


func _rectangle(side: float, front: float, back: float) -> Array:
	return [Vector3(-side, 0, front), Vector3(side, 0, front), Vector3(side, 0, back), Vector3(-side, 0, back)]


func _circle(radius: float) -> PackedVector3Array:
	var corner: Callable = func(at: int) -> Vector3:
		return Vector3(radius, 0, 0).rotated(Vector3.UP, TAU * at / SEGMENTS)
	return _loop(range(SEGMENTS).map(corner))


func _loop(corners: Array) -> PackedVector3Array:
	var lines: PackedVector3Array = []
	for at: int in corners.size():
		lines.append_array([corners[at - 1] + LIFT, corners[at] + LIFT])
	return lines
