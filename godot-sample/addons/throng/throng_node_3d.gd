@tool
class_name ThrongNode3D
extends Node3D
## What the nodes that belong to a [ThrongWorld] have in common.

## The world. If this is empty, the nearest one among its ancestors.
@export var world: ThrongWorld:
	set(value):
		world = value
		update_configuration_warnings()


func _ready() -> void:
	if Engine.is_editor_hint():
		return
	world = find_world()
	if world == null:
		push_error("%s: it has no ThrongWorld" % get_path())
		return
	# After the world, so that a frame shows the tick that it has just run.
	process_priority = world.process_priority + 1
	world.started.connect(_world_started)
	if world.simulation != null:
		_world_started()


func _get_configuration_warnings() -> PackedStringArray:
	return ["Choose a ThrongWorld, or put this node under one."] if find_world() == null else []


## The world's simulation, or null if that has not started or is gone.
func get_simulation() -> ThrongSimulation:
	return world.simulation if is_instance_valid(world) else null


## Its world, also before it is ready and in the editor. Null if it has none.
func find_world() -> ThrongWorld:
	var node: Node = world if is_instance_valid(world) else get_parent()
	while node != null and node is not ThrongWorld:
		node = node.get_parent()
	return node


## Called when the world has a new simulation or new content.
func _world_started() -> void:
	pass
