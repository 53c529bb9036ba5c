@tool
extends MultiMeshInstance3D
## Draws the agents of a unit type that has no machine, such as a wall, with one mesh.

var _unit: int
var _agents: PackedInt64Array = []
var _tick: int = -1


func _init(unit: int, mesh: Mesh) -> void:
	_unit = unit
	top_level = true
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh


## It looks for them once in a tick. The editor's preview has no ticks.
func update(simulation: ThrongSimulation, tick: int, alpha: float) -> void:
	if tick != _tick or Engine.is_editor_hint():
		_tick = tick
		_agents = simulation.get_agents_of(_unit)
	show_transforms(multimesh, simulation.get_transforms(_agents, alpha))


## [param transforms] has twelve floats for each instance.
static func show_transforms(instances: MultiMesh, transforms: PackedFloat32Array) -> void:
	var count: int = roundi(transforms.size() / 12.0)
	if count > instances.instance_count:
		instances.instance_count = nearest_po2(count)
	if count > 0:
		transforms.resize(12 * instances.instance_count)
		instances.buffer = transforms
	instances.visible_instance_count = count
