@tool
class_name ThrongAgent
extends ThrongSpawner
## Makes a character that you move an agent, which the crowd avoids, chases and hurts. Put it under that character.

## Its agent lost health.
signal damaged(amount: float, attacker: int)
## Its agent began to die.
signal died

## Its agent, or 0 until that has been spawned.
var agent: int = 0


## Its agent, as [method ThrongSimulation.get_agent] gives it. The velocity is the one that it wants.
func get_state() -> Dictionary:
	return get_simulation().get_agent(agent) if get_simulation() != null else {}


func _world_started() -> void:
	if not spawned.is_connected(_on_spawned):
		spawned.connect(_on_spawned)
		world.ticking.connect(_on_ticking)
	initial_count = 1
	super()


func _on_spawned(agents: PackedInt64Array) -> void:
	agent = agents[0]
	get_simulation().set_flag([agent], ThrongSimulation.HOST_MOVED, true)


func _on_ticking() -> void:
	if is_inside_tree() and get_state().get("ticket") == ticket:
		get_simulation().set_positions([agent], [global_position], [global_rotation.y])


func _on_event(event: Dictionary) -> void:
	super(event)
	if event.kind == ThrongWorld.Event.DEATH and agent in event.agents:
		died.emit()
	var at: int = event.agents.find(agent) if event.kind == ThrongWorld.Event.DAMAGE else -1
	while at >= 0:
		damaged.emit(event.values[at], event.others[at])
		at = event.agents.find(agent, at + 1)
