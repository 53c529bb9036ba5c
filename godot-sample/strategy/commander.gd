extends Control
## Turns the mouse and the keys into a selection and orders.

const Treasury: GDScript = preload("treasury.gd")
## A drag that is shorter than this is a click, in pixels.
const CLICK: float = 8.0
## Metres. Nothing of the ground is higher.
const CEILING: float = 10.0
const INK: Color = Color(1.0, 0.95, 0.5)

@export var world: ThrongWorld
@export var crowd: ThrongCrowd
@export var treasury: Treasury

var team: int = 0
var shape: ThrongTask.Formation = ThrongTask.Formation.LINE
## Whether a drag with the left button lays a wall.
var is_building: bool = false

## The button that is held, and where it went down and is now.
var _button: MouseButton = MOUSE_BUTTON_NONE
var _from: Vector2
var _to: Vector2

@onready var _camera: Camera3D = get_viewport().get_camera_3d()


func _unhandled_input(event: InputEvent) -> void:
	if world.simulation == null:
		return
	if event is InputEventMouseMotion:
		_to = event.position
	elif event is InputEventMouseButton and event.button_index in [MOUSE_BUTTON_LEFT, MOUSE_BUTTON_RIGHT]:
		_to = event.position
		if event.pressed:
			_from = event.position
		elif event.button_index == _button:
			_release(event)
		_button = event.button_index if event.pressed else MOUSE_BUTTON_NONE
	elif event is InputEventKey and event.pressed and not crowd.selection.is_empty():
		if event.physical_keycode == KEY_H:
			world.hold(crowd.selection, {queued = event.shift_pressed})
		elif event.physical_keycode == KEY_X:
			world.halt(crowd.selection)
	queue_redraw()


func _draw() -> void:
	if _button == MOUSE_BUTTON_LEFT and not is_building:
		draw_rect(_box(), Color(INK, 0.12))
		draw_rect(_box(), INK, false)
	elif _button != MOUSE_BUTTON_NONE:
		draw_line(_from, _to, INK, 3.0, true)
	if _button == MOUSE_BUTTON_RIGHT and _from.distance_to(_to) > CLICK:
		var middle: Vector2 = 0.5 * (_from + _to)
		var ahead: Vector2 = 18.0 * _from.direction_to(_to).orthogonal()
		draw_colored_polygon(
			[middle + ahead, middle + 0.6 * ahead.orthogonal(), middle - 0.6 * ahead.orthogonal()], INK
		)


func _release(event: InputEventMouseButton) -> void:
	if event.button_index == MOUSE_BUTTON_RIGHT:
		_order({queued = event.shift_pressed, interruptible = not event.ctrl_pressed})
	elif is_building:
		treasury.order_wall(_ground_at(_from), _ground_at(_to))
	else:
		crowd.selection = _select() + (crowd.selection if event.shift_pressed else PackedInt64Array())


func _box() -> Rect2:
	return Rect2(_from, _to - _from).abs()


func _ground_at(at: Vector2) -> Vector3:
	var far: Vector3 = _camera.project_position(at, 1000.0)
	# All that is outside the ground is wall, and the camera may be there, so the ray starts just over the castle.
	var near: Variant = Plane(Vector3.UP, CEILING).intersects_segment(_camera.position, far)
	var hit: Variant = world.simulation.cast_ground(near if near != null else _camera.position, far)
	return world.simulation.get_floor_at(hit if hit != null else far)


func _pick(teams: int) -> Dictionary:
	return world.simulation.raycast(_camera.position, _camera.project_position(_to, 1000.0), teams, false, team)


## A click takes all of that agent's unit type who stand near it.
func _select() -> PackedInt64Array:
	var simulation: ThrongSimulation = world.simulation
	if _from.distance_to(_to) < CLICK:
		var hit: Dictionary = _pick(1 << team)
		if hit.is_empty():
			return []
		var near: PackedInt64Array = simulation.select_circle(hit.point, 25.0, 1 << team)
		return Array(simulation.get_agents_of(simulation.get_agent(hit.agent).unit, 1 << team)).filter(near.has)
	var box: Rect2 = _box().grow(1.0)
	var corners: Array = [box.position, Vector2(box.position.x, box.end.y), box.end, Vector2(box.end.x, box.position.y)]
	corners = corners.map(_camera.project_position.bind(9.0))
	var planes: Array[Plane] = []
	for at: int in 4:
		planes.append(Plane(_camera.position, corners[at], corners[at - 1]))
	return simulation.select_planes(planes, 1 << team)


## A drag gives the front of a formation, from its left end to its right.
func _order(options: Dictionary) -> void:
	var who: PackedInt64Array = crowd.selection
	if who.is_empty():
		return
	var left: Vector3 = _ground_at(_from)
	var right: Vector3 = _ground_at(_to)
	var enemy: Dictionary = _pick(~(1 << team))
	if _from.distance_to(_to) >= CLICK:
		var ahead: Vector3 = Vector3.UP.cross(right - left)
		options.merge({width = left.distance_to(right)})
		world.form_up(who, world.simulation.get_floor_at(0.5 * (left + right)), atan2(ahead.x, ahead.z), shape, options)
	elif not enemy.is_empty():
		world.chase(who, enemy.agent, options.merged({soft = options.interruptible}))
	else:
		world.move_to(who, right, options.merged({unreachable = ThrongTask.Unreachable.BREAK_THROUGH}))
