@tool
@icon("icons/animator.svg")
class_name ThrongAnimator
extends Node
## Drives a real [Skeleton3D] from an animation machine, for a hero. It needs no world.

## A clip passed an event.
signal animation_event(event_name: String, weight: float)

## The character, whose scene the skeleton is from.
@export var model: ThrongModel:
	set(value):
		model = value
		update_configuration_warnings()
## The skeleton to pose.
@export var skeleton: Skeleton3D:
	set(value):
		skeleton = value
		update_configuration_warnings()
## The machine, in TOML or JSON.
@export_multiline var definition: String = "":
	set(value):
		definition = value
		update_configuration_warnings()
## A node that the machine's root motion moves.
@export var root_motion_target: Node3D

## Set parameters and play states on this. It is null after an error.
var machine: ThrongMachine


func _ready() -> void:
	if Engine.is_editor_hint():
		return
	var problems: PackedStringArray = _get_configuration_warnings()
	if not problems.is_empty() or model.get_character() == null:
		push_error("%s: %s" % [get_path(), model.problem if problems.is_empty() else problems[0]])
		return
	machine = ThrongMachine.create(model.get_character(), definition, str(get_path()))
	_process(0.0)


func _process(delta: float) -> void:
	if machine == null or not is_instance_valid(skeleton):
		return
	var events: Array[Dictionary] = machine.advance(delta)
	machine.pose(skeleton)
	if is_instance_valid(root_motion_target):
		root_motion_target.transform *= machine.get_root_motion()
	for event: Dictionary in events:
		animation_event.emit(event.name, event.weight)


func _get_configuration_warnings() -> PackedStringArray:
	var complete: bool = model != null and skeleton != null and not definition.is_empty()
	return [] if complete else ["It needs a model, a skeleton and a definition."]
