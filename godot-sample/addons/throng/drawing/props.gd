@tool
extends MultiMeshInstance3D
## Draws the agents of a unit type that has no machine, such as a wall, with one mesh.

var _unit: int
var _agents: PackedInt64Array = []
var _tick: int = -1
## Those that this team has seen.
var _known: Dictionary = {}
var _team: int = -1


func _init(unit: int, mesh: Mesh) -> void:
	_unit = unit
	top_level = true
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh


## It looks for them once in a tick. The editor's preview has no ticks.
func update(simulation: ThrongSimulation, tick: int, alpha: float, seen_by: int) -> void:
	if tick != _tick or Engine.is_editor_hint():
		_tick = tick
		_agents = simulation.get_agents_of(_unit) if seen_by < 0 else _find_known(simulation, seen_by)
	show_transforms(simulation.get_transforms(_agents, alpha))


## One that has been seen stays drawn in the fog, for as long as it stands.
func _find_known(simulation: ThrongSimulation, team: int) -> PackedInt64Array:
	if team != _team:
		_team = team
		_known = {}
	for agent: int in simulation.get_agents_of(_unit, -1, team):
		_known[agent] = true
	return Array(simulation.get_agents_of(_unit)).filter(func(agent: int) -> bool: return agent in _known)


## [param transforms] has twelve floats for each instance.
func show_transforms(transforms: PackedFloat32Array) -> void:
	var count: int = roundi(transforms.size() / 12.0)
	if count > multimesh.instance_count:
		multimesh.instance_count = nearest_po2(count)
	if count > 0:
		transforms.resize(12 * multimesh.instance_count)
		multimesh.buffer = transforms
	multimesh.visible_instance_count = count
