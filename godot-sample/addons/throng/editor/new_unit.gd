@tool
extends RefCounted
## Turns a scene or a SpriteFrames into a unit type that fights, with all that the edited scene lacks for that.

const Changes: GDScript = preload("changes.gd")
const Outline: GDScript = preload("../content/outline.gd")
const MACHINES: String = "builtin:figure.toml"
const TREE: String = "fighter"
const FIGHTER: String = """states = [
	{ name = "fight", when = "has_target", tasks = [{ task = "engage" }] },
	{ name = "stand", tasks = [{ task = "wait" }], transitions = [{ when = "has_target", to = "fight" }] },
]"""
const FIRST_TEXT: String = "# The units of this game. The Throng panel edits it, and so can you.\nversion = 1\n"
## Metres, for a character that is flat.
const USUAL_HEIGHT: float = 1.8
const USUAL_RADIUS: float = 0.4
const FIRST_COUNT: int = 100
## Between the spawners of two unit types, in metres.
const APART: float = 20.0

## Why [method add] failed, or else which clips it took.
var report: String = ""
## The world to add it to. If this is null, one is made.
var world: ThrongWorld
var model: ThrongModel

var _history: EditorUndoRedoManager
var _root: Node


func _init(history: EditorUndoRedoManager, root: Node) -> void:
	_history = history
	_root = root


## It is one action to undo. [param source] is a [PackedScene] or a [SpriteFrames].
func add(source: Resource) -> bool:
	var is_2d: bool = source is SpriteFrames
	model = ThrongSpriteModel.new() if is_2d else ThrongModel.new()
	model.character_name = source.resource_path.get_file().get_basename().to_snake_case()
	model.set(&"frames" if is_2d else &"scene", source)
	report = _find_problem(source)
	if not report.is_empty():
		return false
	var is_new: bool = world == null
	if is_new:
		world = ThrongWorld.new()
	var path: String = world.get_content_path()
	if path.is_empty() or path.begins_with("builtin:"):
		path = _start_file(path)
	var outline: Outline = world.get_outline() if path == world.get_content_path() else Outline.new(path)
	_choose_name(outline)
	_history.create_action("New unit %s" % model.character_name, UndoRedo.MERGE_DISABLE, _root)
	_define(outline).join(_history)
	var models: Array[ThrongModel] = world.models.duplicate()
	models.append(model)
	if is_new:
		world.content = path
		world.models = models
		_add_node(_root, world, "ThrongWorld")
	else:
		_change(world, &"content", path)
		_change(world, &"models", models)
	var crowd_class: String = "ThrongCrowd2D" if is_2d else "ThrongCrowd"
	if _root.find_children("*", crowd_class).is_empty():
		# In 2D it must be under the scene's own nodes, to be sorted among them.
		_add_node(_root if is_2d else world, _make_crowd(is_2d), crowd_class)
	_add_node(world, _make_spawner(outline, is_2d), model.character_name.to_pascal_case() + "Spawner")
	_history.commit_action()
	report = _describe_clips()
	return true


func _find_problem(source: Resource) -> String:
	if _root == null:
		return "Open or make a scene first."
	if model.get_character() == null:
		return "No unit was made: %s." % model.problem
	if model.get_character().get_roles().is_empty():
		var clips: String = ", ".join(model.get_character().get_clips())
		return "No unit was made: %s needs a clip with a name like idle. It has: %s" % [source.resource_path, clips]
	if world != null and not world.content.is_empty():
		world.get_outline().refresh()
		var file: RefCounted = world.get_outline().files[0]
		if not file.problem.is_empty() or not (file.is_editable() or file.path.begins_with("builtin:")):
			return "No unit was made, as %s cannot be edited. %s" % [file.path, file.problem]
	return ""


## A file of the project's own, which includes the built-in one that the world had.
func _start_file(builtin: String) -> String:
	var path: String = "res://throng.toml"
	var number: int = 1
	while FileAccess.file_exists(path):
		number += 1
		path = "res://throng_%d.toml" % number
	var include: String = "include = %s\n" % ThrongToml.format(builtin if not builtin.is_empty() else MACHINES)
	var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
	if file != null:
		file.store_string(FIRST_TEXT + include)
		file.close()
	return path


func _choose_name(outline: Outline) -> void:
	var taken: PackedStringArray = (
		outline.get_prefabs() + outline.get_names("characters") + PackedStringArray(["figure"])
	)
	var base: String = model.character_name
	var number: int = 1
	while model.character_name in taken:
		number += 1
		model.character_name = "%s_%d" % [base, number]


func _define(outline: Outline) -> Changes:
	var changes: Changes = Changes.new(outline.files[0])
	if "figure" not in outline.get_names("machines"):
		var included: Variant = outline.files[0].value.get("include", [])
		changes.add(["include"], (included if included is Array else [included]) + [MACHINES])
	if outline.get_names("teams").is_empty():
		changes.add(["teams", "blue"], {color = [48, 110, 214]})
		changes.add(["teams", "red"], {color = [214, 64, 52]})
	if TREE not in outline.get_names("trees"):
		changes.add(["trees", TREE], ThrongToml.parse(FIGHTER.to_utf8_buffer()).value)
	var unit: String = model.character_name
	var character: ThrongCharacter = model.get_character()
	var look: Dictionary = {facing = "auto"}
	var body: Dictionary = {height = USUAL_HEIGHT, radius = USUAL_RADIUS}
	if model is ThrongSpriteModel:
		look = {}
		var size: Vector2 = model.get_pictures().measure_body() / world.pixels_per_metre
		body = {height = maxf(snappedf(size.y, 0.01), 0.1), radius = maxf(snappedf(0.5 * size.x, 0.01), 0.1)}
	elif character.get_height() > 0.0:
		var factor: float = character.get_likely_scale()
		look.height = snappedf(character.get_height() * factor, 0.001)
		body = {height = snappedf(look.height, 0.01), radius = snappedf(character.get_body_radius() * factor, 0.01)}
	changes.add(["characters", unit], look)
	changes.add(
		["units", unit], {character = unit, machine = "figure", tree = TREE, attack = {damage = 20}}.merged(body)
	)
	return changes


func _make_crowd(is_2d: bool) -> Node:
	var crowd: Node = ThrongCrowd2D.new() if is_2d else ThrongCrowd.new()
	crowd.world = world if is_2d else null
	crowd.team_tint = 0.3
	crowd.flash_seconds = 0.15
	crowd.missiles = true
	return crowd


## Each is for the next team, and every second one marches on the one before it.
func _make_spawner(outline: Outline, is_2d: bool) -> Node:
	var spawners: Array[Node] = _root.find_children("*", "ThrongSpawner2D" if is_2d else "ThrongSpawner")
	var others: int = spawners.size()
	var teams: PackedStringArray = outline.get_names("teams") if outline.get_names("teams") else ["blue", "red"]
	var spawner: Node = ThrongSpawner2D.new() if is_2d else ThrongSpawner.new()
	spawner.prefab = model.character_name
	spawner.team = teams[others % teams.size()]
	spawner.initial_count = FIRST_COUNT
	if is_2d:
		var view: Vector2 = Vector2(
			ProjectSettings.get_setting("display/window/size/viewport_width"),
			ProjectSettings.get_setting("display/window/size/viewport_height")
		)
		spawner.position = view * Vector2(0.35 + 0.3 * (others % 2), 0.5 + (others >> 1))
		spawner.rotation = PI * (others % 2)
	else:
		spawner.position = Vector3(APART * (others >> 1), 0, APART * (others % 2 - 0.5))
		spawner.rotation.y = PI * (others % 2)
	spawner.march_to = spawners[-1] if others % 2 == 1 else null
	return spawner


func _change(object: Object, property: StringName, value: Variant) -> void:
	_history.add_do_property(object, property, value)
	_history.add_undo_property(object, property, object.get(property))


func _add_node(parent: Node, node: Node, node_name: String) -> void:
	node.name = node_name
	_history.add_do_method(parent, &"add_child", node, true)
	_history.add_do_property(node, &"owner", _root)
	_history.add_do_reference(node)
	_history.add_undo_method(parent, &"remove_child", node)


func _describe_clips() -> String:
	var roles: Dictionary = model.get_character().get_roles()
	var matches: PackedStringArray = []
	for role: String in roles:
		matches.append("%s is %s%s" % [role, roles[role].clip, " (a stand-in)" if roles[role].stands_in else ""])
	return "Made %s: %s." % [model.character_name, ", ".join(matches)]
