@tool
@icon("icons/agent_2d.svg")
class_name ThrongAgent2D
extends ThrongSpawner2D
## Makes a character that you move an agent, which the crowd avoids, chases and hurts. Put it under that character.
##
## It is a [ThrongAgent] that works in pixels.

## Its agent lost health.
signal damaged(amount: float, attacker: int)
## Its agent began to die.
signal died
## A load has brought its agent back. Move the character to where that stands: see [method get_state].
signal restored

## Whether its agent faces the way that it last moved. Otherwise it faces this node's +X.
@export var faces_movement: bool = true

## Its agent, or 0 until that has been spawned.
var agent: int:
	get:
		return _spawner.agent

var _facing: Vector2 = Vector2.ZERO
var _last_position: Vector2 = Vector2.INF


func _init() -> void:
	super()
	_spawner.damaged.connect(damaged.emit)
	_spawner.died.connect(died.emit)
	_spawner.restored.connect(restored.emit)


## Its agent, as [method ThrongSimulation.get_agent] gives it, with its position and velocity in pixels.
func get_state() -> Dictionary:
	var state: Dictionary = _spawner.get_state()
	for key: String in ["position", "velocity"] if not state.is_empty() else []:
		state[key] = _spawner.world.to_pixels(state[key])
	return state


func _make_spawner() -> ThrongSpawner:
	return ThrongAgent.new()


func _find_facing() -> Vector2:
	if _last_position.is_finite() and not _last_position.is_equal_approx(global_position):
		_facing = global_position - _last_position
	_last_position = global_position
	return _facing if faces_movement and _facing != Vector2.ZERO else super()
