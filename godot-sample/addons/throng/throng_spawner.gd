@tool
class_name ThrongSpawner
extends ThrongNode3D
## Owns a ticket: spawns agents where it stands, facing its +Z, and takes them with it when it is freed.

## A request has spawned agents.
signal spawned(agents: PackedInt64Array)
## A request has removed agents.
signal despawned(agents: PackedInt64Array)

## A prefab or a unit type of the content.
@export var prefab: String = "":
	set(value):
		prefab = value
		update_configuration_warnings()
## The agents' team. The first, if this is empty.
@export var team: String = ""
## How many it spawns when the world starts.
@export_range(0, 10000, 1, "or_greater") var initial_count: int = 0
## Between neighbours. With 0, three radii.
@export_range(0.0, 10.0, 0.1, "suffix:m") var spacing: float = 0.0
## The width of a block. With 0, it is square.
@export_range(0, 500) var columns: int = 0

## Its ticket's id, or 0. Store it with a save, and set it after loading into a new scene.
var ticket: int = 0

var _owner_of_ticket: int = 0
var _waiting: Array[Array] = []


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _has_ticket():
		get_simulation().close_ticket(ticket)


func _get_configuration_warnings() -> PackedStringArray:
	return super() + PackedStringArray(["Name a prefab or a unit type."] if prefab.is_empty() else [])


## Spawns a block of the prefab's first member, with the middle of its front rank here.
func spawn(count: int) -> void:
	request(ThrongTicket.SPAWN_INDICES, {count = count})


## Spawns one of each of the prefab's members.
func spawn_all() -> void:
	request(ThrongTicket.SPAWN_ALL)


## Removes all its agents.
func despawn_all() -> void:
	request(ThrongTicket.DESPAWN_ALL)


## Queues any request of [ThrongTicket]. [param fields] are those of [code]throng_request[/code] in throng.h.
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
	var placement: Dictionary = {
		position = global_position, yaw = global_rotation.y, team = team_index, spacing = spacing, columns = columns
	}
	_waiting.append([kind, fields.merged(placement)])
	if ticket != 0:
		_opened(ticket)


## Its agents, in the order in which they were spawned.
func get_agents() -> PackedInt64Array:
	return get_simulation().get_ticket_agents(ticket) if _has_ticket() else PackedInt64Array()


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
		spawned.emit(event.agents.slice(event.despawned))
