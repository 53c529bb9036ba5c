extends Control
## Turns the mouse into a selection and orders.

@export var world: ThrongWorld
@export var debug: ThrongDebug

var team: int = 0
var soft_lock: bool = true
var draw_lines: bool = false
var selection: PackedInt64Array = []:
	set(value):
		selection = value
		debug.selected = value[0] if not value.is_empty() else 0
		debug.goal = Vector3.INF

var _drag: Rect2
var _dragging: bool = false


func _unhandled_input(event: InputEvent) -> void:
	if world.simulation == null:
		return
	if event is InputEventMouseMotion and _dragging:
		_drag.end = event.position
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		if event.pressed:
			_drag = Rect2(event.position, Vector2.ZERO)
		elif _dragging:
			_select(_drag.abs().grow(1.0))
		_dragging = event.pressed
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_RIGHT and event.pressed:
		_order(event.position)
	queue_redraw()


func _draw() -> void:
	if _dragging:
		draw_rect(_drag.abs(), Color(1, 1, 1, 0.12))
		draw_rect(_drag.abs(), Color.WHITE, false)


func _pick(at: Vector2, teams: int) -> Dictionary:
	var camera: Camera3D = get_viewport().get_camera_3d()
	return world.simulation.raycast(camera.position, camera.project_position(at, 1000.0), teams, false)


func _select(box: Rect2) -> void:
	if box.size.length() < 8.0:
		var hit: Dictionary = _pick(box.get_center(), 1 << team)
		selection = [hit.agent] if not hit.is_empty() else []
		return
	var camera: Camera3D = get_viewport().get_camera_3d()
	var corners: Array[Vector2] = [
		box.position, Vector2(box.position.x, box.end.y), box.end, Vector2(box.end.x, box.position.y)
	]
	var planes: Array[Plane] = []
	for at: int in 4:
		planes.append(
			Plane(
				camera.position,
				camera.project_position(corners[at], 9.0),
				camera.project_position(corners[at - 1], 9.0)
			)
		)
	selection = world.simulation.select_planes(planes, 1 << team)


func _order(at: Vector2) -> void:
	var camera: Camera3D = get_viewport().get_camera_3d()
	var enemy: Dictionary = _pick(at, ~(1 << team))
	var point: Variant = Plane.PLANE_XZ.intersects_ray(camera.position, camera.project_ray_normal(at))
	var options: Dictionary = {soft = soft_lock, interruptible = soft_lock, draw_seconds = 5.0 * float(draw_lines)}
	if not selection.is_empty() and not enemy.is_empty():
		world.chase(selection, enemy.agent, options)
	elif not selection.is_empty() and point != null:
		world.move_to(selection, point, options)
		debug.goal = point
