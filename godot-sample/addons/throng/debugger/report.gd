extends RefCounted
## Follows one agent, and describes it for the debugger's panel.

const MOST_TRANSITIONS: int = 12
## By the status of a place.
const PLACE_WORDS: PackedStringArray = ["", "on its way to", "queuing for", "at", "aboard, at"]

var agent: int

var _world: ThrongWorld
## The latest first.
var _transitions: Array[Dictionary] = []


func _init(world: ThrongWorld, picked: int) -> void:
	_world = world
	agent = picked
	world.ticked.connect(_note_transition)
	world.get_outline().refresh()
	_note_transition()


func describe() -> Dictionary:
	var simulation: ThrongSimulation = _world.simulation
	var own: Dictionary = simulation.get_agent(agent)
	if own.is_empty():
		return {title = "The agent is gone.", sections = {Transitions = _describe_transitions()}}
	var unit: Dictionary = simulation.get_units()[own.unit]
	var tree: Dictionary = _definition(unit.name, "tree")
	var states: Array = simulation.get_tree_states(agent) if not tree.is_empty() else []
	var layers: Array = simulation.get_animation_stacks(agent) if unit.animated else []
	var tree_states: Dictionary = {}
	for state: Dictionary in states:
		tree_states[state.name] = 1.0
	var machine_states: Dictionary = {}
	for entry: Dictionary in layers[0].entries if not layers.is_empty() else []:
		machine_states[entry.state] = machine_states.get(entry.state, 0.0) + entry.weight
	var team: String = simulation.get_teams()[own.team].name
	return {
		title = "%s of %s, with %.0f of %.0f health." % [unit.name, team, own.health, unit.max_health],
		agent = agent,
		tree = tree,
		machine = _definition(unit.name, "machine"),
		tree_states = tree_states,
		machine_states = machine_states,
		sections =
		{
			States = states.map(_describe_state),
			Transitions = _describe_transitions(),
			Orders = _describe_orders(own) + _describe_place(),
			Effects = simulation.get_effects(agent).map(_describe_effect),
			Variables = tree.get("variables", {}).keys().map(_describe_variable),
			Crossfades = _describe_stacks(layers),
			Agent = own.keys().map(func(key: String) -> Array: return [key, own[key]]),
		},
	}


## A unit type's tree or machine, as its file has it.
func _definition(unit: String, kind: String) -> Dictionary:
	var named: Variant = _world.get_outline().get_at(["units", unit, kind])
	return _world.get_outline().get_table([kind + "s", named]) if named is String else {}


func _note_transition() -> void:
	var own: Dictionary = _world.simulation.get_agent(agent)
	if own.is_empty() or _definition(_world.simulation.get_units()[own.unit].name, "tree").is_empty():
		return
	var last: Dictionary = _world.simulation.get_tree_transition(agent)
	if not last.is_empty() and (_transitions.is_empty() or _transitions[0] != last):
		_transitions.push_front(last)
		_transitions = _transitions.slice(0, MOST_TRANSITIONS)


func _describe_state(state: Dictionary) -> Array:
	var tasks: PackedStringArray = []
	for task: Array in state.tasks:
		tasks.append("%s %s" % [task[0], ThrongDebug.STATUSES[task[1]]])
	return [state.name, ", ".join(tasks)]


func _describe_transitions() -> Array:
	var rows: Array = []
	for own: Dictionary in _transitions:
		rows.append(["%s to %s" % [own.from, own.to], "%s, tick %d" % [own.cause, own.tick]])
	return rows


func _describe_effect(effect: Dictionary) -> Array:
	var time: String = "%.1f s left" % effect.seconds_left if effect.seconds_left >= 0.0 else "lasting"
	return [effect.name, time if effect.stacks == 1 else "%d stacks, %s" % [effect.stacks, time]]


func _describe_variable(variable: String) -> Array:
	return [variable, _world.simulation.get_variable(agent, variable)]


func _describe_orders(own: Dictionary) -> Array:
	var rows: Array = []
	var ids: Array = [own.task] + Array(_world.simulation.get_queue(agent))
	var tasks: Array[Dictionary] = _world.simulation.get_tasks()
	for id: int in ids:
		for task: Dictionary in tasks.filter(func(other: Dictionary) -> bool: return other.id == id):
			rows.append([task.kind if id == own.task else "then " + task.kind, "task %d %s" % [id, task.template]])
	return rows


func _describe_place() -> Array:
	var place: Dictionary = _world.simulation.read_places([agent])
	if place.owner[0] == 0:
		return []
	return [[PLACE_WORDS[place.status[0]], "%s %d of agent %d" % [place.name[0], place.number[0], place.owner[0]]]]


func _describe_stacks(layers: Array) -> Array:
	var rows: Array = []
	for layer: Dictionary in layers:
		for entry: Dictionary in layer.entries:
			rows.append(["%s: %s" % [layer.name, entry.state], "weight %.2f, at %.2f" % [entry.weight, entry.time]])
	return rows
