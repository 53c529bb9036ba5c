@tool
extends Node
## Calls back in each frame in which the scene tree's pause stops its parent, so that what a pause menu does is drawn.

var _each_frame: Callable


func _init(each_frame: Callable = Callable()) -> void:
	_each_frame = each_frame
	process_mode = PROCESS_MODE_WHEN_PAUSED


func _process(delta: float) -> void:
	if _each_frame.is_valid() and not get_parent().can_process():
		_each_frame.call(delta)
