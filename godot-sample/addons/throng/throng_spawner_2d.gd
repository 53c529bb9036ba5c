@tool
@icon("icons/spawner_2d.svg")
class_name ThrongSpawner2D
extends ThrongNode2D
## Owns a ticket: spawns agents where it stands, facing its +X, and takes them with it when it is freed.
##
## It is a [ThrongSpawner] that works in pixels.

## A request has spawned agents.
signal spawned(agents: PackedInt64Array)
## A request has removed agents.
signal despawned(agents: PackedInt64Array)

## A prefab or a unit type of the content.
@export var prefab: String = "":
	set(value):
		prefab = value
		_pass_on(&"prefab", value)
## The agents' team. The first, if this is empty.
@export var team: String = "":
	set(value):
		team = value
		_pass_on(&"team", value)
## How many it spawns when the world starts.
@export_range(0, 10000, 1, "or_greater") var initial_count: int = 0:
	set(value):
		initial_count = value
		_pass_on(&"initial_count", value)
## Between neighbours. With 0, three radii.
@export_range(0.0, 256.0, 1.0, "or_greater", "suffix:px") var spacing: float = 0.0
## The width of a block. With 0, it is square.
@export_range(0, 500) var columns: int = 0:
	set(value):
		columns = value
		_pass_on(&"columns", value)
## Those whom it spawns march there, in their ranks, and fight whom they meet.
@export var march_to: Node2D

## Its ticket's id, or 0. Store it with a save, and set it after loading into a new scene.
var ticket: int:
	get:
		return _spawner.ticket
	set(value):
		_spawner.ticket = value

# These two stand in metres where this node and its goal do in pixels.
var _spawner: ThrongSpawner = _make_spawner()
var _goal: Node3D = Node3D.new()


func _init() -> void:
	_spawner.name = "Ticket"
	_spawner.spawned.connect(spawned.emit)
	_spawner.despawned.connect(despawned.emit)
	_spawner.placing.connect(_place)
	add_child(_spawner, false, INTERNAL_MODE_FRONT)
	add_child(_goal, false, INTERNAL_MODE_FRONT)


func _enter_tree() -> void:
	_spawner.world = find_world()


func _get_configuration_warnings() -> PackedStringArray:
	_spawner.world = find_world()
	return _spawner.get_warnings()


func _validate_property(property: Dictionary) -> void:
	_spawner.suggest_names(property)


## Spawns a block of the prefab's first member, with the middle of its front rank here.
func spawn(count: int) -> void:
	_spawner.spawn(count)


## Spawns one of the prefab's first member at each of some global positions.
func spawn_at(positions: PackedVector2Array) -> void:
	if find_world() != null and not positions.is_empty():
		var points: PackedVector3Array = Array(positions).map(find_world().to_metres)
		_spawner.request(ThrongTicket.SPAWN_INDICES, {count = points.size(), positions = points})


## Spawns one of each of the prefab's members.
func spawn_all() -> void:
	_spawner.spawn_all()


## Removes all its agents.
func despawn_all() -> void:
	_spawner.despawn_all()


## Its agents, in the order in which they were spawned.
func get_agents() -> PackedInt64Array:
	return _spawner.get_agents()


func _make_spawner() -> ThrongSpawner:
	return ThrongSpawner.new()


func _pass_on(property: StringName, value: Variant) -> void:
	_spawner.set(property, value)
	update_configuration_warnings()


func _place() -> void:
	var found: ThrongWorld = find_world()
	if found == null or not is_inside_tree():
		return
	var facing: Vector2 = _find_facing()
	_spawner.transform = Transform3D(Basis(Vector3.UP, atan2(facing.x, facing.y)), found.to_metres(global_position))
	if _spawner.spacing != spacing / found.pixels_per_metre:
		_spawner.spacing = spacing / found.pixels_per_metre
	var goal: Node3D = _goal if is_instance_valid(march_to) else null
	if _spawner.march_to != goal:
		_spawner.march_to = goal
	if goal != null:
		goal.position = found.to_metres(march_to.global_position)


func _find_facing() -> Vector2:
	return global_transform.x
