extends Camera3D
## A strategy camera. WASD or the arrows pan, Q and E turn, and the wheel zooms.

@export var focus: Vector3 = Vector3(0, 0, 8)
@export var distance: float = 62.0
@export var yaw: float = 0.35


func _process(delta: float) -> void:
	var pan: Vector3 = Vector3(
		_axis(KEY_A, KEY_D) + _axis(KEY_LEFT, KEY_RIGHT), 0, _axis(KEY_W, KEY_S) + _axis(KEY_UP, KEY_DOWN)
	)
	yaw += 1.5 * delta * _axis(KEY_Q, KEY_E)
	focus += pan.rotated(Vector3.UP, yaw) * distance * delta
	rotation = Vector3(-remap(distance, 8.0, 400.0, 0.5, 1.2), yaw, 0)
	position = focus + basis.z * distance


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed:
		var factor: float = {MOUSE_BUTTON_WHEEL_UP: 0.88, MOUSE_BUTTON_WHEEL_DOWN: 1.14}.get(event.button_index, 1.0)
		distance = clampf(distance * factor, 8.0, 400.0)


func _axis(less: Key, more: Key) -> float:
	if get_viewport().gui_get_focus_owner() is LineEdit:
		return 0.0
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
