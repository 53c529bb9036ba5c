extends AnimatableBody3D
## A door that stops the hero and the horde alike. The world keeps its obstacle's id, so that a save has it.

const STATE: String = "door"
const SIZE: Vector2 = Vector2(4.0, 1.0)
const OPEN_HEIGHT: float = -3.9
## Metres from which the hero can work it.
const REACH: float = 6.0

@export var world: ThrongWorld


func _physics_process(delta: float) -> void:
	position.y = move_toward(position.y, 0.0 if is_closed() else OPEN_HEIGHT, 12.0 * delta)


func is_closed() -> bool:
	return world.simulation != null and not world.simulation.get_game_state(STATE).is_empty()


func is_within_reach(place: Vector3) -> bool:
	return place.distance_to(position * Vector3(1, 0, 1)) < REACH


func toggle() -> void:
	var simulation: ThrongSimulation = world.simulation
	if is_closed():
		simulation.remove_obstacle(simulation.get_game_state(STATE).decode_u32(0))
		simulation.set_game_state(STATE, [])
	else:
		var obstacle: int = simulation.add_obstacle(position * Vector3(1, 0, 1), SIZE, rotation.y, true)
		simulation.set_game_state(STATE, PackedInt32Array([obstacle]).to_byte_array())
