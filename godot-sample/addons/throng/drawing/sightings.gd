@tool
extends RefCounted
## Finds the agents of one unit type that a team knows of: those that it sees, and those that stand where it saw them.

var _unit: int
var _agents: PackedInt64Array = []
## The tick and the team that those were found for.
var _tick: int = -1
var _team: int = -1
## By agent, where it was last seen.
var _places: Dictionary = {}


func _init(unit: int) -> void:
	_unit = unit


## With a [param team] of -1 it finds all. It looks once in a tick, and each time while the world's clock stands.
func find(world: ThrongWorld, team: int) -> PackedInt64Array:
	var simulation: ThrongSimulation = world.simulation
	var tick: int = simulation.get_info().tick
	if team != _team:
		_team = team
		recall_explored(simulation)
	var is_running: bool = not world.paused and world.can_process()
	if tick != _tick or not is_running or simulation.read_agents(_agents, ["exists"]).exists.has(0):
		_tick = tick
		_agents = simulation.get_agents_of(_unit) if team < 0 else _find_known(simulation)
	return _agents


## Has the team know of these agents, as if it had seen them.
func reveal(simulation: ThrongSimulation, agents: PackedInt64Array, team: int) -> void:
	if team != _team:
		_team = team
		recall_explored(simulation)
	_note(simulation, agents)
	_tick = -1


## Starts again, as after a load. A state does not say what was seen, so it takes all that stands on explored ground.
func recall_explored(simulation: ThrongSimulation) -> void:
	_tick = -1
	_places = {}
	var all: PackedInt64Array = simulation.get_agents_of(_unit)
	if _team < 0 or all == simulation.get_agents_of(_unit, -1, _team):
		return
	var fog: Dictionary = simulation.get_fog(_team)
	var size: Vector2 = Vector2(fog.columns, fog.rows)
	var places: PackedVector3Array = simulation.read_agents(all, ["position"]).position
	for at: int in all.size():
		var share: Vector2 = (Vector2(places[at].x, places[at].z) - fog.area.position) / fog.area.size
		var cell: Vector2i = (share * size).clamp(Vector2.ZERO, size - Vector2.ONE)
		if fog.cells[cell.y * fog.columns + cell.x] > 0:
			_places[all[at]] = places[at]


func _note(simulation: ThrongSimulation, agents: PackedInt64Array) -> void:
	var places: PackedVector3Array = simulation.read_agents(agents, ["position"]).position
	for at: int in agents.size():
		_places[agents[at]] = places[at]


func _find_known(simulation: ThrongSimulation) -> PackedInt64Array:
	_note(simulation, simulation.get_agents_of(_unit, -1, _team))
	var all: PackedInt64Array = simulation.get_agents_of(_unit)
	var places: PackedVector3Array = simulation.read_agents(all, ["position"]).position
	var known: Dictionary = {}
	for at: int in all.size():
		if _places.get(all[at], Vector3.INF) == places[at]:
			known[all[at]] = places[at]
	_places = known
	return known.keys()
