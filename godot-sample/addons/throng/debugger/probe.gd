extends Node
## The game's half of the debugger. There is one, and only while the editor is attached.

const Report: GDScript = preload("report.gd")
const CAPTURE: StringName = &"throng"
## Between reports.
const SECONDS: float = 0.1

var _world: ThrongWorld
## Null until an agent is picked.
var _report: Report
var _is_picking: bool = false
var _since_sent: float = 0.0
var _marker: ThrongDebug


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	EngineDebugger.register_message_capture(CAPTURE, _on_request)


func _exit_tree() -> void:
	EngineDebugger.unregister_message_capture(CAPTURE)


func _process(delta: float) -> void:
	_since_sent += delta
	if _since_sent >= SECONDS:
		_send()


func _input(event: InputEvent) -> void:
	var is_click: bool = event is InputEventMouseButton and event.pressed and event.button_index == MOUSE_BUTTON_LEFT
	var camera: Camera3D = get_viewport().get_camera_3d()
	if not _is_picking or not is_click or camera == null:
		return
	get_viewport().set_input_as_handled()
	var from: Vector3 = camera.project_ray_origin(event.position)
	var to: Vector3 = from + camera.project_ray_normal(event.position) * camera.far
	for world: ThrongWorld in _find_worlds():
		var hit: Dictionary = world.simulation.raycast(from, to, -1, false)
		if not hit.is_empty():
			_choose(world, hit.agent)


func _on_request(request: String, data: Array) -> bool:
	if not _has_world():
		return true
	match request:
		"pick":
			_is_picking = data[0]
		"pause":
			_world.paused = data[0]
		"step":
			_world.paused = true
			_world.step()
		"next":
			var agents: PackedInt64Array = _world.simulation.get_agents()
			if not agents.is_empty():
				_choose(_world, agents[(agents.find(_report.agent if _report != null else 0) + 1) % agents.size()])
	_send()
	return true


func _find_worlds() -> Array:
	var worlds: Array[Node] = get_tree().get_nodes_in_group(ThrongWorld.GROUP)
	return worlds.filter(func(world: ThrongWorld) -> bool: return world.simulation != null)


func _has_world() -> bool:
	if not is_instance_valid(_world) or _world.simulation == null:
		_world = _find_worlds().pop_front() if is_inside_tree() else null
		_report = null
	return _world != null


func _choose(world: ThrongWorld, agent: int) -> void:
	_world = world
	_report = Report.new(world, agent)
	_is_picking = false
	if is_instance_valid(_marker):
		_marker.queue_free()
	_marker = ThrongDebug.new()
	_marker.selected = agent
	world.add_child(_marker, false, INTERNAL_MODE_BACK)


func _send() -> void:
	_since_sent = 0.0
	if not _has_world():
		return
	var state: Dictionary = _report.describe() if _report != null else {title = "Pick an agent."}
	var tick: int = _world.simulation.get_info().tick
	state.title = "Tick %d. %s" % [tick, state.title]
	EngineDebugger.send_message(
		"throng:state", [state.merged({tick = tick, paused = _world.paused, picking = _is_picking})]
	)
