@tool
extends RefCounted
## Turns the nodes in the scenes of one unit type that are named after its turrets.

## The node of the first turret. That of an attack is named such as "Turret_ballista".
const NAME: String = "Turret"

## By attack: for each agent, its nodes with their bases at rest.
var _nodes: Dictionary = {}
## The attacks that have turned out to have no turret. The simulation has said so once.
var _unknown: Dictionary = {}


func add(agent: int, scene: Node) -> void:
	for node: Node3D in scene.find_children(NAME + "*", "Node3D", true, false):
		if node.name == NAME or node.name.begins_with(NAME + "_"):
			var attack: String = node.name.substr(NAME.length() + 1)
			if not _unknown.has(attack):
				_nodes.get_or_add(attack, {}).get_or_add(agent, {})[node] = node.basis


func remove(agent: int) -> void:
	for agents: Dictionary in _nodes.values():
		agents.erase(agent)


func aim(simulation: ThrongSimulation, alpha: float) -> void:
	for attack: String in _nodes.keys():
		var agents: PackedInt64Array = _nodes[attack].keys()
		var found: Dictionary = simulation.read_turrets(agents, attack, alpha)
		if found.is_empty():
			_unknown[attack] = true
			_nodes.erase(attack)
			continue
		for at: int in agents.size():
			var rests: Dictionary = _nodes[attack][agents[at]]
			for node: Variant in rests:
				if is_instance_valid(node):
					node.basis = Basis(Vector3.UP, found.yaw[at]) * rests[node]
