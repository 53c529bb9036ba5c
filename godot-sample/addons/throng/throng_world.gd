@tool
class_name ThrongWorld
extends Node
## Runs a crowd at a fixed rate, and reports what happens to it.
##
## Give orders with [method chase] and [method move_to]. All else that can be asked or changed is on
## [member simulation]. It pauses with its [member Node.process_mode], or with [member paused].

## A simulation has been made, or has taken new content.
signal started
## A tick is about to run.
signal ticking
## A tick has run, and its events have been sent.
signal ticked
## Any event, with the fields of [code]throng_event[/code] in throng.h. Its kind is an [enum Event].
signal event_received(event: Dictionary)
## Agents lost health.
signal agents_damaged(agents: PackedInt64Array, attackers: PackedInt64Array, amounts: PackedFloat32Array)
## Agents began to die.
signal agents_died(agents: PackedInt64Array, killers: PackedInt64Array)
## Agents' trees sent an event, or their clips passed one.
signal agents_signalled(event_name: String, agents: PackedInt64Array)
## Agents began a [code]host[/code] task of their tree. Finish it when you like.
signal host_task_started(task: ThrongHostTask)
## Agents left a host task before it was finished.
signal host_task_cancelled(task_name: String, agents: PackedInt64Array)
## The state has been replaced, by a load or a resync.
signal restored
## That brought a task that has no object yet. Connect to it again, by its template.
signal task_restored(task: ThrongTask)

enum Event {
	TICKET,
	TASK_START,
	TASK_FAIL,
	TASK_INTERRUPT,
	TASK_TRANSFER,
	TASK_SUCCESS,
	TASK_END,
	ATTACK,
	LAUNCH,
	DAMAGE,
	HEAL,
	DEATH,
	REMOVED,
	TREE,
	HOST_TASK,
	HOST_TASK_CANCELLED,
	ANIMATION,
	CREATED,
	REFUSED,
}

## The most ticks in one frame. A slow machine then plays slowly, and does not fall ever further behind.
const MOST_TICKS: int = 4
## The id of a refusal to open a ticket.
const TICKET_REFUSED: int = 0xffffffff

## A TOML or JSON file, or a built-in one such as [code]builtin:battle.toml[/code].
@export_file("*.toml", "*.json") var content: String = "":
	set(value):
		content = value
		update_configuration_warnings()
## Imported scenes that stand for the content's characters.
@export var models: Array[ThrongModel] = []
## Replaces the content's ground with this region's baked mesh.
@export var navigation_region: NavigationRegion3D:
	set(value):
		navigation_region = value
		update_configuration_warnings()
## The side of a cell of that ground.
@export_range(0.1, 4.0, 0.05, "suffix:m") var cell_size: float = 0.5
## Whether it plays the content's scenario.
@export var play_scenario: bool = true
## Scales the scenario's armies to this total, unless it is 0.
@export_range(0, 100000, 1, "or_greater") var agents: int = 0
## The seed of all random numbers. With -1, the scenario's own.
@export var random_seed: int = -1
## Threads that work on a tick. With 0, one for each core.
@export_range(0, 64) var threads: int = 0
## Stops its clock. [method step] still works.
@export var paused: bool = false

## Null until it has started, and after an error.
var simulation: ThrongSimulation
## How far the present frame is from the start of the last tick to its end.
var alpha: float = 1.0
## This peer's number in a session.
var player: int = 0

## In a session, what to call with the id of each ticket that this peer has ordered, or with 0 if it was refused.
var awaiting_tickets: Array[Callable] = []

var _tick_rate: float = 30.0
var _tasks: Dictionary = {}
var _last_tag: int = 0
var _monitors: Array[StringName] = []


func _ready() -> void:
	if not Engine.is_editor_hint() and simulation == null:
		start()


func _enter_tree() -> void:
	if simulation != null:
		_add_monitors()


func _exit_tree() -> void:
	_remove_monitors()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		simulation = null
		_end_tasks(_tasks.keys())


func _process(delta: float) -> void:
	if simulation == null or paused:
		return
	alpha += delta * _tick_rate
	for _round: int in MOST_TICKS:
		if alpha < 1.0 or simulation == null or paused or not step():
			break
		alpha -= 1.0
	alpha = minf(alpha, 1.0)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings: PackedStringArray = []
	if content.is_empty():
		warnings.append("Choose a content file.")
	elif not content.begins_with("builtin:") and not FileAccess.file_exists(content):
		warnings.append("The content file %s does not exist." % content)
	if navigation_region != null and navigation_region.navigation_mesh == null:
		warnings.append("The navigation region has no mesh.")
	return warnings


## Makes a new simulation from the present properties. It is called when the node is ready.
func start() -> bool:
	_remove_monitors()
	simulation = null
	awaiting_tickets.clear()
	_end_tasks(_tasks.keys())
	var options: Dictionary = _options()
	if not options.is_empty():
		simulation = ThrongSimulation.create(_content_path(), options, str(get_path()))
	if simulation != null:
		alpha = 1.0
		_add_monitors()
		_announce()
	return simulation != null


## Reads the content again into the running simulation. If that fails, nothing changes.
func reload() -> bool:
	var options: Dictionary = _options()
	if not _is_running() or options.is_empty() or not simulation.reload(_content_path(), options):
		return false
	_announce()
	return true


## Runs one tick now, unless a session is waiting for another player.
func step() -> bool:
	ticking.emit()
	if not _is_running() or not simulation.step():
		return false
	for event: Dictionary in simulation.get_events():
		_dispatch(event)
	ticked.emit()
	return true


## Sends agents after a target. [param options] may have [code]soft[/code], [code]template[/code],
## [code]stuck_speed[/code], [code]stuck_seconds[/code], [code]fail_radius[/code] and [code]draw_seconds[/code].
func chase(who: PackedInt64Array, target: int, options: Dictionary = {}) -> ThrongTask:
	return _order(options, func(tagged: Dictionary) -> int: return simulation.chase(who, target, tagged))


## Sends agents to spread out around a point. [param options] may also have [code]interruptible[/code].
func move_to(who: PackedInt64Array, point: Vector3, options: Dictionary = {}) -> ThrongTask:
	return move_each_to(who, [point], options)


## Sends each agent to a point of its own.
func move_each_to(who: PackedInt64Array, points: PackedVector3Array, options: Dictionary = {}) -> ThrongTask:
	return _order(options, func(tagged: Dictionary) -> int: return simulation.move_to(who, points, tagged))


## The state as portable bytes.
func save_state() -> PackedByteArray:
	return simulation.save() if _is_running() else PackedByteArray()


## Takes on a saved state. Tasks that it lacks end.
func load_state(state: PackedByteArray) -> bool:
	if not _is_running() or not simulation.restore(state):
		return false
	match_restored_state()
	return true


## Matches task objects to a state that was put into [member simulation] from outside.
func match_restored_state() -> void:
	var gone: Dictionary = _tasks.duplicate()
	var fresh: Array[ThrongTask] = []
	for found: Dictionary in simulation.get_tasks():
		var tag: int = found.tag
		if tag == 0 or tag >> 24 != player:
			continue
		_last_tag = maxi(_last_tag, tag & 0xffffff)
		if not gone.erase(tag):
			_tasks[tag] = ThrongTask.new(self, found.id, found.template)
			fresh.append(_tasks[tag])
	# An order that a session has yet to run is in no state.
	_end_tasks(gone.keys().filter(func(tag: int) -> bool: return gone[tag].id != 0))
	restored.emit()
	fresh.map(task_restored.emit)


func _is_running() -> bool:
	if simulation == null:
		push_error("%s: the world has not started" % (get_path() if is_inside_tree() else NodePath(name)))
	return simulation != null


func _announce() -> void:
	_tick_rate = simulation.get_info().tick_rate
	started.emit()


func _content_path() -> String:
	return ResourceUID.get_id_path(ResourceUID.text_to_id(content)) if content.begins_with("uid://") else content


func _options() -> Dictionary:
	var characters: Dictionary = {}
	for model: ThrongModel in models:
		if model == null or model.get_character() == null:
			push_error("%s: %s" % [get_path(), model.problem if model != null else "one of its models is empty"])
			return {}
		characters[model.character_name] = model.get_character()
	return {
		characters = characters,
		ground = _ground(),
		agents = agents,
		seed = random_seed,
		threads = threads,
		scenario = play_scenario
	}


func _ground() -> Dictionary:
	if navigation_region == null:
		return {}
	var mesh: NavigationMesh = navigation_region.navigation_mesh
	if mesh == null:
		mesh = NavigationMesh.new()
	var indices: PackedInt32Array = []
	for index: int in mesh.get_polygon_count():
		var polygon: PackedInt32Array = mesh.get_polygon(index)
		for corner: int in range(2, polygon.size()):
			indices.append_array([polygon[0], polygon[corner - 1], polygon[corner]])
	var vertices: PackedVector3Array = navigation_region.global_transform * mesh.get_vertices()
	return {vertices = vertices, indices = indices, grow = mesh.agent_radius, cell_size = cell_size}


## A task's events are matched to it by a tag, because in a session it has no id until it runs.
func _order(options: Dictionary, give: Callable) -> ThrongTask:
	_last_tag = _last_tag % 0xffffff + 1
	var tag: int = player << 24 | _last_tag
	var id: int = give.call(options.merged({tag = tag}, true)) if _is_running() else -1
	var task: ThrongTask = ThrongTask.new(self, maxi(id, 0), options.get("template", ""))
	_tasks[tag] = task
	if id < 0:
		_end_tasks.call_deferred([tag])
	return task


func _end_tasks(tags: Array) -> void:
	for tag: int in tags:
		var task: ThrongTask = _tasks.get(tag)
		if _tasks.erase(tag):
			task.handle({kind = Event.TASK_END, id = task.id, agents = PackedInt64Array()})


func _dispatch(event: Dictionary) -> void:
	event_received.emit(event)
	if event.kind >= Event.TASK_START and event.kind <= Event.TASK_END and _tasks.has(event.request):
		var task: ThrongTask = _tasks[event.request]
		if event.kind == Event.TASK_END:
			_tasks.erase(event.request)
		task.handle(event)
	match event.kind:
		Event.DAMAGE:
			agents_damaged.emit(event.agents, event.others, event.values)
		Event.DEATH:
			agents_died.emit(event.agents, event.others)
		Event.TREE, Event.ANIMATION:
			agents_signalled.emit(event.name, event.agents)
		Event.HOST_TASK:
			host_task_started.emit(ThrongHostTask.new(self, event))
		Event.HOST_TASK_CANCELLED:
			host_task_cancelled.emit(event.name, event.agents)
		Event.CREATED, Event.REFUSED:
			if event.request == player:
				_answer(event)


func _answer(event: Dictionary) -> void:
	var refused: bool = event.kind == Event.REFUSED
	if refused:
		push_warning("%s: an order was refused: %s" % [get_path(), event.name])
		_end_tasks([event.id])
	if (event.id == TICKET_REFUSED if refused else event.name == "ticket") and not awaiting_tickets.is_empty():
		var opened: Callable = awaiting_tickets.pop_front()
		if opened.is_valid():
			opened.call(0 if refused else event.id)


func _add_monitors() -> void:
	for stage: String in simulation.get_stage_times():
		var id: StringName = "Throng %s/%s (ms)" % [name, stage]
		if not Performance.has_custom_monitor(id):
			Performance.add_custom_monitor(id, _stage_time, [stage])
			_monitors.append(id)


func _remove_monitors() -> void:
	_monitors.map(Performance.remove_custom_monitor)
	_monitors.clear()


func _stage_time(stage: String) -> float:
	return simulation.get_stage_times()[stage]
