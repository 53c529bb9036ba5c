@tool
@icon("icons/spawner.svg")
class_name ThrongSpawner
extends ThrongNode3D
## Owns a ticket: spawns agents where it stands, facing its +Z, and takes them with it when it is freed.

## A request has spawned agents.
signal spawned(agents: PackedInt64Array)
## A request has removed agents.
signal despawned(agents: PackedInt64Array)
## Its position is about to be read. Whatever moves it in step with something else can do so now.
signal placing

const _Outline: GDScript = preload("content/outline.gd")
## Every spawner is in this group.
const GROUP: StringName = &"throng_spawners"

## A prefab or a unit type of the content.
@export var prefab: String = "":
	set(value):
		prefab = value
		_changed()
## The agents' team. The first, if this is empty.
@export var team: String = "":
	set(value):
		team = value
		_changed()
## How many it spawns when the world starts.
@export_range(0, 10000, 1, "or_greater") var initial_count: int = 0:
	set(value):
		initial_count = value
		_changed()
## Between neighbours. With 0, three radii.
@export_range(0.0, 10.0, 0.1, "suffix:m") var spacing: float = 0.0:
	set(value):
		spacing = value
		_changed()
## The width of a block. With 0, it is square.
@export_range(0, 500) var columns: int = 0:
	set(value):
		columns = value
		_changed()
## Those whom it spawns march there, in their ranks, and fight whom they meet.
@export var march_to: Node3D:
	set(value):
		march_to = value
		_changed()

## Its ticket's id, or 0. Store it with a save, and set it after loading into a new scene.
var ticket: int = 0

var _owner_of_ticket: int = 0
var _waiting: Array[Array] = []


func _enter_tree() -> void:
	add_to_group(GROUP)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _has_ticket():
		get_simulation().close_ticket(ticket)


func _get_configuration_warnings() -> PackedStringArray:
	return get_warnings()


func _validate_property(property: Dictionary) -> void:
	suggest_names(property)


## What is wrong with how it is set up, for the editor's tools.
func get_warnings() -> PackedStringArray:
	var warnings: Array[String] = ["Name a prefab or a unit type." if prefab.is_empty() else ""]
	var outline: _Outline = get_outline()
	if not prefab.is_empty() and not outline.files.is_empty():
		warnings.append(_Outline.describe_unknown("prefab or unit type", prefab, outline.get_prefabs()))
	if not team.is_empty() and not outline.get_names("teams").is_empty():
		warnings.append(_Outline.describe_unknown("team", team, outline.get_names("teams")))
	warnings = warnings.filter(func(warning: String) -> bool: return not warning.is_empty())
	return _Membership.get_warnings(self) + PackedStringArray(warnings)


## Has the inspector offer the content's names for a prefab or a team, for the editor's tools.
func suggest_names(property: Dictionary) -> void:
	if Engine.is_editor_hint() and property.name in ["prefab", "team"]:
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		var outline: _Outline = get_outline()
		property.hint_string = ",".join(
			outline.get_prefabs() if property.name == "prefab" else outline.get_names("teams")
		)


## Its world's content as it is written, for the editor's tools.
func get_outline() -> _Outline:
	return find_world().get_outline() if find_world() != null else _Outline.new("")


## Where its agents stand, as [method ThrongSimulation.spawn] takes it.
func get_placement(team_index: int) -> Dictionary:
	placing.emit()
	return {
		position = global_position, yaw = global_rotation.y, team = team_index, spacing = spacing, columns = columns
	}


## Spawns a block of the prefab's first member, with the middle of its front rank here.
func spawn(count: int) -> void:
	request(ThrongTicket.SPAWN_INDICES, {count = count})


## Spawns one of each of the prefab's members.
func spawn_all() -> void:
	request(ThrongTicket.SPAWN_ALL)


## Removes all its agents.
func despawn_all() -> void:
	request(ThrongTicket.DESPAWN_ALL)


## Queues any request of [ThrongTicket]. [param fields] may have [code]high_priority[/code]; for a spawn a
## [code]count[/code] or the [code]indices[/code] of members, [code]positions[/code] and [code]fresh_map[/code]; for a
## despawn the [code]entity[/code]; and for a reload the new [code]prefab[/code].
func request(kind: int, fields: Dictionary = {}) -> void:
	var simulation: ThrongSimulation = get_simulation()
	if simulation == null:
		push_error("%s: its world has not started, or is gone" % get_path())
		return
	var team_index: int = 0 if team.is_empty() else simulation.find_team(team)
	if _waiting.is_empty() and not _has_ticket():
		ticket = simulation.open_ticket(prefab) if team_index >= 0 else -1
		if ticket == 0:
			world.awaiting_tickets.append(_opened)
	if ticket < 0 or team_index < 0:
		ticket = maxi(ticket, 0)
		push_error('%s: cannot spawn "%s" for team "%s"' % [get_path(), prefab, team])
		return
	_waiting.append([kind, fields.merged(get_placement(team_index))])
	if ticket != 0:
		_opened(ticket)


## Its agents, in the order in which they were spawned.
func get_agents() -> PackedInt64Array:
	return get_simulation().get_ticket_agents(ticket) if _has_ticket() else PackedInt64Array()


func _changed() -> void:
	update_configuration_warnings()
	update_gizmos()


func _march(agents: PackedInt64Array) -> void:
	var places: PackedVector3Array = get_simulation().read_agents(agents, ["position"]).position
	var shift: Transform3D = Transform3D(Basis.IDENTITY, march_to.global_position - global_position)
	world.move_each_to(agents, shift * places, {interruptible = true})


func _has_ticket() -> bool:
	return ticket > 0 and get_simulation() != null and get_simulation().has_ticket(ticket)


func _opened(id: int) -> void:
	ticket = id
	for waiting: Array in _waiting if id != 0 else []:
		get_simulation().request(ticket, waiting[0], waiting[1])
	_waiting.clear()


func _world_started() -> void:
	if _owner_of_ticket == 0:
		world.event_received.connect(_on_event)
	if _owner_of_ticket != get_simulation().get_instance_id():
		_owner_of_ticket = get_simulation().get_instance_id()
		_opened(0)
		if initial_count > 0:
			spawn(initial_count)


func _on_event(event: Dictionary) -> void:
	if event.kind != ThrongWorld.Event.TICKET or event.id != ticket or event.request_kind > ThrongTicket.RELOAD:
		return
	if event.despawned > 0:
		despawned.emit(event.agents.slice(0, event.despawned))
	if event.agents.size() > event.despawned:
		placing.emit()
		if is_instance_valid(march_to) and is_inside_tree():
			_march(event.agents.slice(event.despawned))
		spawned.emit(event.agents.slice(event.despawned))
