@tool
extends Node3D
## Shows where a world's agents will stand, with a paused copy of that world. It is no part of the saved scene.

const GroundView: GDScript = preload("ground_view.gd")
const Level: GDScript = preload("../content/level.gd")
const Tiles: GDScript = preload("../content/tiles.gd")
const COPIED: PackedStringArray = [
	"content",
	"models",
	"level",
	"navigation_region",
	"cell_size",
	"play_scenario",
	"agents",
	"random_seed",
	"tiles",
	"pixels_per_metre"
]
const COPIED_FROM_CROWD: PackedStringArray = [
	"props", "team_materials", "team_tint", "shader", "level_sizes", "cast_shadows", "shadow_distance", "variety"
]
const COPIED_FROM_CROWD_2D: PackedStringArray = ["props", "team_tint", "shader", "variety", "texture_filter"]

var crowd: ThrongCrowd = ThrongCrowd.new()
var crowd_2d: ThrongCrowd2D = ThrongCrowd2D.new()
var ground: GroundView = GroundView.new()

var _source: ThrongWorld
var _copy: ThrongWorld = ThrongWorld.new()
var _spawned: PackedInt64Array = []
## Those of the content that the copy runs. The files may be ahead of it.
var _prefabs: PackedStringArray = []
var _teams: PackedStringArray = []
## Hashes of what it was last made from.
var _content: int = 0
var _spawners: int = 0
var _view: int = 0


func _init(source: ThrongWorld = null) -> void:
	_source = source
	_copy.paused = true
	_copy.threads = 1
	crowd.world = _copy
	crowd_2d.world = _copy
	add_child(_copy)
	add_child(crowd_2d)
	add_child(crowd)
	add_child(ground)


func _ready() -> void:
	crowd.set_process(false)
	crowd_2d.set_process(false)


## It draws only what has changed, so that an idle editor stays idle.
func _process(_delta: float) -> void:
	var spawners: Array[Array] = _describe_spawners()
	if hash(spawners) != _spawners and _copy.simulation != null:
		_spawners = hash(spawners)
		_spawn(spawners)
	crowd.camera = EditorInterface.get_editor_viewport_3d().get_camera_3d()
	var view: int = hash([crowd.camera.global_transform, crowd.camera.get_camera_projection(), _spawners, _content])
	view = hash([view, crowd_2d.get_view()])
	if view != _view:
		_view = view
		crowd_2d.refresh()
		crowd.refresh()


## Loads the content again if anything that it is made from has changed, and tells the world its problems.
func update() -> void:
	var looks: Dictionary = _describe_crowd()
	var content: int = hash([_source.get_outline().get_revision(), _describe_level(), _describe_models(), looks])
	content = hash([content, Array(COPIED).map(_source.get)])
	if content == _content:
		return
	_content = content
	var found: Dictionary = _source.check()
	_source.problems = found.errors
	_source.notes = found.warnings
	for spawner: ThrongSpawner in _source.get_spawners():
		spawner.update_configuration_warnings()
		spawner.update_gizmos()
		if spawner.get_parent() is ThrongSpawner2D:
			spawner.get_parent().update_configuration_warnings()
	_copy.simulation = null
	if found.errors.is_empty() and not _source.content.is_empty():
		_start(looks)
	ground.show_ground(_copy.simulation)


func _start(looks: Dictionary) -> void:
	for property: String in COPIED:
		_copy.set(property, _source.get(property))
	if not _copy.start():
		return
	# A scenario's armies come with the first tick.
	_copy.simulation.step()
	_spawned = []
	_spawners = 0
	_prefabs = _source.get_outline().get_prefabs()
	_teams = _source.get_outline().get_names("teams")
	for shown: Node in [crowd, crowd_2d]:
		_start_crowd(shown, looks.get(shown, {}))


## It draws all that has a model of its kind.
func _start_crowd(shown: Node, looks: Dictionary) -> void:
	for property: String in looks:
		shown.set(property, looks[property])
	var units: Array[Dictionary] = _copy.simulation.get_units()
	shown.units = []
	for unit: int in units.size():
		var model: ThrongModel = (
			_copy.find_model(_copy.simulation.get_unit_character(unit)) if units[unit].animated else null
		)
		if model != null and (model is ThrongSpriteModel) == (shown is ThrongCrowd2D):
			shown.units.append(units[unit].name)
	if not shown.units.is_empty() or not shown.props.is_empty():
		shown.rebuild()


func _spawn(spawners: Array[Array]) -> void:
	_copy.simulation.remove(_spawned)
	_spawned = []
	for spawner: Array in spawners:
		_spawned.append_array(_copy.simulation.spawn(spawner[0], spawner[1], spawner[2]))
	ground.show_marks(_copy.simulation)


## For each that will spawn: its prefab, its count and its placement.
func _describe_spawners() -> Array[Array]:
	var described: Array[Array] = []
	for spawner: ThrongSpawner in _source.get_spawners():
		var team: int = 0 if spawner.team.is_empty() else _teams.find(spawner.team)
		if spawner.prefab in _prefabs and team >= 0 and spawner.initial_count > 0 and spawner.is_visible_in_tree():
			described.append([spawner.prefab, spawner.initial_count, spawner.get_placement(team)])
	return described


func _describe_level() -> Array:
	return [Level.describe(_source.level), Level.describe(_source.navigation_region), Tiles.describe(_source.tiles)]


func _describe_models() -> Array:
	var described: Array = []
	for model: ThrongModel in _source.models:
		if model != null:
			described.append([model.character_name, model.get_character(), model.hidden_by_unit])
	return described


## For each of its crowds, the properties of the scene's own.
func _describe_crowd() -> Dictionary:
	var looks: Dictionary = {crowd: {}, crowd_2d: {}}
	var root: Node = _source.owner if _source.owner != null else _source
	for node: ThrongCrowd in root.find_children("*", "ThrongCrowd"):
		for property: String in COPIED_FROM_CROWD if node.find_world() == _source else PackedStringArray():
			looks[crowd][property] = node.get(property)
	for node: ThrongCrowd2D in root.find_children("*", "ThrongCrowd2D"):
		for property: String in COPIED_FROM_CROWD_2D if node.find_world() == _source else PackedStringArray():
			looks[crowd_2d][property] = node.get(property)
	return looks
