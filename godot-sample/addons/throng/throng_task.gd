class_name ThrongTask
extends RefCounted
## One order to many agents, which reports back on each of them.
##
## [codeblock]
## var failures: PackedInt64Array = await world.move_to(agents, point).ended
## [/codeblock]

## The task took its agents.
signal started(agents: PackedInt64Array)
## Agents failed, each for a [enum Reason].
signal failed(agents: PackedInt64Array, reasons: PackedInt32Array)
## Agents turned to other targets, and are still in the task.
signal interrupted(agents: PackedInt64Array, targets: PackedInt64Array)
## Another task took agents over.
signal transferred(agents: PackedInt64Array)
## Agents did what was asked.
signal succeeded(agents: PackedInt64Array)
## The task is gone. It is sent exactly once, also if the order was refused or the world is freed.
signal ended(failures: PackedInt64Array)

enum Reason { INVALID_TARGET = 1, DEAD, CANNOT_TARGET, TOO_FAR, STUCK, NO_PATH, GAVE_UP }
## What an agent does when no path leads to its goal.
enum Unreachable { FAIL, NEAREST, BREAK_THROUGH }
## The shape in which a group stands and marches.
enum Formation { LINE, COLUMN, WEDGE, SQUARE, RING, SLOTS }

## In a session it is 0 until the order has run.
var id: int
## The template that it was made from, or "".
var template: String
## Whether [signal ended] has been sent.
var has_ended: bool = false

var _world: ThrongWorld
var _cancelled: bool = false


func _init(world: ThrongWorld, task_id: int, template_key: String) -> void:
	_world = world
	id = task_id
	template = template_key


## Ends the task at the next tick, and releases its agents.
func cancel() -> void:
	if not has_ended and not _cancelled and id != 0:
		_world.simulation.cancel_task(id)
	_cancelled = true


## Called by the world with each of the task's events.
func handle(event: Dictionary) -> void:
	if id == 0 and _cancelled and event.kind == ThrongWorld.Event.TASK_START:
		_world.simulation.cancel_task(event.id)
	id = event.id
	match event.kind:
		ThrongWorld.Event.TASK_START:
			started.emit(event.agents)
		ThrongWorld.Event.TASK_FAIL:
			failed.emit(event.agents, event.details)
		ThrongWorld.Event.TASK_INTERRUPT:
			interrupted.emit(event.agents, event.others)
		ThrongWorld.Event.TASK_TRANSFER:
			transferred.emit(event.agents)
		ThrongWorld.Event.TASK_SUCCESS:
			succeeded.emit(event.agents)
		ThrongWorld.Event.TASK_END:
			has_ended = true
			ended.emit(event.agents)
