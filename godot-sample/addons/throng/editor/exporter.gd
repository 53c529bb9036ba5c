@tool
extends EditorExportPlugin
## Puts the files that content needs into an export, and no others. Godot leaves out files that are not resources.
##
## Content is found in the scenes, resources and scripts that are exported, and among the files that the preset
## includes. Loading it tells which other files it reads.

const Level: GDScript = preload("../content/level.gd")
const Schema: GDScript = preload("../content/schema.gd")
const File: GDScript = preload("../content/file.gd")
const EXTENSIONS: PackedStringArray = ["toml", "json"]
## A path in a script's quotes.
const QUOTED_PATH: String = "[\"'](res://[^\"'\\n]+\\.(?i:toml|json)|uid://\\w+)[\"']"
## What a script fills in, as in "res://levels/%d.toml".
const PLACEHOLDER: String = "%[-+0-9.]*[a-zA-Z]|\\{\\w*\\}"

## The paths that this export has dealt with.
var _handled: Dictionary = {}


## Plugins run in the order of their names, and one that comes after "GDScript" is not shown the scripts.
func _get_name() -> String:
	return "Content for Throng"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	_handled = {}


func _export_file(path: String, type: String, _features: PackedStringArray) -> void:
	var addon: String = (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	if path.begins_with(addon + "/"):
		return
	if _is_content(path):
		_handled[path] = true
		# Godot counts every JSON file as a resource, so one of those is not there on purpose.
		if type != "JSON":
			_add_content(path, [], path)
	elif path.get_extension() in ["gd", "cs"]:
		_add_named_in(FileAccess.get_file_as_string(path), path)
	elif path.get_extension() in ["tscn", "scn"]:
		_add_scene(load(path) as PackedScene, path)
	elif path.get_extension() == "tres":
		_add_named_in(FileAccess.get_file_as_string(path), path)


func _begin_customize_scenes(_platform: EditorExportPlatform, _features: PackedStringArray) -> bool:
	var preset: Object = _get_preset()
	return preset == null or preset.is_dedicated_server()


## A scene's meshes may be in other files, which Godot's cache does not watch.
func _get_customization_configuration_hash() -> int:
	return randi()


## A dedicated server has no meshes to set its floors down on, so it is given their triangles.
func _customize_scene(scene: Node, _path: String) -> Node:
	return scene if Level.keep_faces(scene) else null


func _add_scene(scene: PackedScene, user: String) -> void:
	if scene == null:
		return
	var state: SceneState = scene.get_state()
	for node: int in state.get_node_count():
		var properties: Dictionary = {}
		for at: int in state.get_node_property_count(node):
			properties[str(state.get_node_property_name(node, at))] = state.get_node_property_value(node, at)
		var script: Script = properties.get("script") as Script
		if script != null and script.is_built_in():
			_add_named_in(script.source_code, user)
		if _is_world(script) and properties.get("content") is String:
			_add_content(File.resolve(properties.content), properties.get("models", []), user)
			properties.erase("content")
		for value: Variant in properties.values():
			if value is String or value is PackedStringArray or (value is Array and value.all(_is_text)):
				_add_named_in(var_to_str(value), user)


func _add_named_in(text: String, user: String) -> void:
	for found: RegExMatch in RegEx.create_from_string(QUOTED_PATH).search_all(text):
		var pattern: String = RegEx.create_from_string(PLACEHOLDER).sub(File.resolve(found.get_string(1)), "*", true)
		if pattern.get_extension().to_lower() not in EXTENSIONS:
			continue
		var paths: Array = (
			_find_matches(pattern.get_slice("*", 0).get_base_dir(), pattern) if "*" in pattern else [pattern]
		)
		for path: String in paths:
			if _is_content(path):
				_add_content(path, [], user)
			elif path.get_extension() == "toml" and not File.new(path).problem.is_empty():
				_warn("%s names a file that is not exported: %s" % [user, File.new(path).problem])


func _add_content(path: String, models: Array, user: String) -> void:
	var characters: Dictionary = {}
	for model: Variant in models:
		if model is ThrongModel and model.get_character() != null:
			characters[model.character_name] = model.get_character()
	var found: Dictionary = ThrongSimulation.check(path, {characters = characters})
	for file: String in found.missing:
		_warn("%s needs %s, which does not exist." % [user, file])
	for file: String in found.files:
		if _handled.has(file):
			continue
		_handled[file] = true
		if not file.begins_with("res://"):
			_warn("%s needs %s, which is outside the project and is not exported." % [user, file])
		elif _is_excluded(file):
			_warn("%s needs %s, which the preset's filter leaves out." % [user, file])
		else:
			add_file(file, FileAccess.get_file_as_bytes(file), false)


## Whether it has any of the keys that content does. Other tools have TOML files too.
func _is_content(path: String) -> bool:
	if path.get_extension().to_lower() not in EXTENSIONS or not FileAccess.file_exists(path):
		return false
	var known: Dictionary = Schema.find([]).properties
	return File.new(path).value.keys().any(func(key: String) -> bool: return key != "version" and known.has(key))


## Null before Godot 4.4, which does not tell a plugin of it.
func _get_preset() -> Object:
	return call("get_export_preset") if has_method("get_export_preset") else null


func _is_excluded(path: String) -> bool:
	var filters: String = _get_preset().get_exclude_filter() if _get_preset() != null else ""
	for filter: String in filters.split(",", false):
		if path.matchn(filter.strip_edges()) or path.trim_prefix("res://").matchn(filter.strip_edges()):
			return true
	return false


func _warn(text: String) -> void:
	if has_method("get_export_platform"):
		var platform: EditorExportPlatform = call("get_export_platform")
		platform.call(
			"add_message",
			ClassDB.class_get_integer_constant("EditorExportPlatform", "EXPORT_MESSAGE_WARNING"),
			"Throng",
			text
		)
	else:
		push_warning("Throng: " + text)


static func _is_text(value: Variant) -> bool:
	return value is String


static func _is_world(script: Script) -> bool:
	while script != null and script != ThrongWorld:
		script = script.get_base_script()
	return script != null


static func _find_matches(folder: String, pattern: String) -> Array:
	var found: Array = []
	if not DirAccess.dir_exists_absolute(folder) or FileAccess.file_exists(folder.path_join(".gdignore")):
		return found
	for file: String in DirAccess.get_files_at(folder):
		if folder.path_join(file).match(pattern):
			found.append(folder.path_join(file))
	for inner: String in DirAccess.get_directories_at(folder):
		found.append_array(_find_matches(folder.path_join(inner), pattern))
	return found
