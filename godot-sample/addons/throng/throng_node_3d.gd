@tool
class_name ThrongNode3D
extends Node3D
## What the 3D nodes that belong to a [ThrongWorld] have in common.
##
## A script that extends it can override [code]_world_started[/code], which is called when the world has a new
## simulation or new content.

const _Membership: GDScript = preload("membership.gd")

## The world. If this is empty, the nearest one among its ancestors.
@export var world: ThrongWorld:
	set(value):
		world = value
		update_configuration_warnings()


func _ready() -> void:
	if not Engine.is_editor_hint():
		_Membership.join(self)


func _get_configuration_warnings() -> PackedStringArray:
	return _Membership.get_warnings(self)


## The world's simulation, or null if that has not started or is gone.
func get_simulation() -> ThrongSimulation:
	return world.simulation if is_instance_valid(world) else null


## Its world, also before it is ready and in the editor. Null if it has none.
func find_world() -> ThrongWorld:
	return _Membership.find(self, world)


func _world_started() -> void:
	pass
