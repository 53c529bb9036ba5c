@tool
extends RefCounted
## How a node belongs to a world, in 2D and in 3D. The node has a `world`, and a `_world_started` to call.


## The chosen world, or else the nearest among the node's ancestors, or else null.
static func find(node: Node, chosen: Variant) -> ThrongWorld:
	var found: Node = chosen if is_instance_valid(chosen) else node.get_parent()
	while found != null and found is not ThrongWorld:
		found = found.get_parent()
	return found


static func join(node: Node) -> void:
	var world: ThrongWorld = find(node, node.world)
	node.world = world
	if world == null:
		push_error("%s: it has no ThrongWorld" % node.get_path())
		return
	# After the world, so that a frame shows the tick that it has just run.
	node.process_priority = world.process_priority + 1
	var started: Callable = Callable(node, &"_world_started")
	world.started.connect(started)
	if world.simulation != null:
		started.call()


static func get_warnings(node: Node) -> PackedStringArray:
	return ["Choose a ThrongWorld, or put this node under one."] if find(node, node.world) == null else []
