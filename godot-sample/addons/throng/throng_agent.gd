@tool
@icon("icons/agent.svg")
class_name ThrongAgent
extends ThrongSpawner
## Makes a character that you move an agent, which the crowd avoids, chases and hurts. Put it under that character.
##
## On a client of a [ThrongServer] it moves nothing: tell the server where the character is with a custom command.

## Its agent lost health.
signal damaged(amount: float, attacker: int)
## Its agent began to die.
signal died
## A load has brought its agent back. Move the character to where that stands: see [method get_state].
signal restored

## Its agent, or 0 until that has been spawned.
var agent: int = 0


## Its agent, as [method ThrongSimulation.get_agent] gives it. The velocity is the one that it wants.
func get_state() -> Dictionary:
	return get_simulation().get_agent(agent) if get_simulation() != null else {}


func _world_started() -> void:
	if not spawned.is_connected(_on_spawned):
		spawned.connect(_on_spawned)
		world.ticking.connect(_on_ticking)
		world.restored.connect(_find_agent)
	# A world that was loaded before this node came has its agent already.
	initial_count = 1 if get_simulation().get_game_state(_state_name()).is_empty() else 0
	super()
	if initial_count == 0 and not _has_ticket():
		_find_agent()
		if agent == 0:
			spawn(1)


# The name of the game state that holds its ticket, so that a save has it. It follows from where this node is.
func _state_name() -> String:
	return "ThrongAgent " + str(world.get_path_to(self)).md5_text().left(16)


func _find_agent() -> void:
	if not is_inside_tree():
		return
	var saved: PackedInt32Array = get_simulation().get_game_state(_state_name()).to_int32_array()
	if not saved.is_empty():
		ticket = saved[0]
	var agents: PackedInt64Array = get_agents()
	agent = agents[0] if not agents.is_empty() else 0
	if agent != 0:
		restored.emit()


func _on_spawned(agents: PackedInt64Array) -> void:
	agent = agents[0]
	get_simulation().set_flag([agent], ThrongSimulation.HOST_MOVED, true)
	if is_inside_tree() and not world.is_in_session():
		get_simulation().set_game_state(_state_name(), PackedInt32Array([ticket]).to_byte_array())


func _on_ticking() -> void:
	if is_inside_tree() and get_state().get("ticket") == ticket and not get_simulation().is_client():
		placing.emit()
		get_simulation().set_positions([agent], [global_position], [global_rotation.y])


func _on_event(event: Dictionary) -> void:
	super(event)
	if event.kind == ThrongWorld.Event.DEATH and agent in event.agents:
		died.emit()
	var at: int = event.agents.find(agent) if event.kind == ThrongWorld.Event.DAMAGE else -1
	while at >= 0:
		damaged.emit(event.values[at], event.others[at])
		at = event.agents.find(agent, at + 1)
