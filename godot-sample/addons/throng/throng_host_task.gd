class_name ThrongHostTask
extends RefCounted
## A task of a state tree that a script carries out, for all the agents that began it in one tick.
##
## [codeblock]
## func _on_host_task_started(task: ThrongHostTask) -> void:
##     await get_tree().create_timer(2.0).timeout
##     task.finish(true)
## [/codeblock]

## Its name in the content.
var name: String
## The agents that are waiting.
var agents: PackedInt64Array
## For each agent, the task's [code]value[/code].
var values: PackedFloat32Array
## For each agent, the task's [code]entity[/code].
var entities: PackedInt64Array

var _simulation: WeakRef
var _tokens: PackedInt32Array


func _init(world: ThrongWorld, event: Dictionary) -> void:
	_simulation = weakref(world.simulation)
	_tokens = event.details
	name = event.name
	agents = event.agents
	values = event.values
	entities = event.others


## Finishes it for the agent at [param index], or for all. One that has left the task is not affected.
func finish(success: bool, index: int = -1) -> void:
	var simulation: ThrongSimulation = _simulation.get_ref()
	if simulation == null:
		push_error("Host task %s: its world is gone" % name)
	elif index < 0:
		simulation.finish_host_task(agents, _tokens, success)
	else:
		simulation.finish_host_task([agents[index]], [_tokens[index]], success)
