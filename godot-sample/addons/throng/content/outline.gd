@tool
extends RefCounted
## A content file and those that it includes, as they are written. It works on content that does not load.

const File: GDScript = preload("file.gd")
const Schema: GDScript = preload("schema.gd")
const MOST_FILES: int = 256

var path: String
## The first is the one that includes the others.
var files: Array[File] = []

## By path. A file that is no longer included is kept, as it may have edits that wait.
var _known: Dictionary = {}


func _init(content_path: String) -> void:
	path = content_path
	refresh()


## Looks at the disk again.
func refresh() -> void:
	files = []
	if not path.is_empty():
		_add(path)


## Differs whenever a file does.
func get_revision() -> int:
	return hash(files.map(func(file: File) -> Array: return [file.path, file.text, file.problem]))


## The names in a table such as "units", in alphabetical order.
func get_names(table: String) -> PackedStringArray:
	var names: PackedStringArray = []
	for file: File in files:
		if file.value.get(table) is Dictionary:
			names.append_array(file.value[table].keys())
	names.sort()
	return names


## What can be spawned.
func get_prefabs() -> PackedStringArray:
	return get_names("units") + get_names("prefabs")


## The file that has something at a path of keys, or null.
func find_file(keys: Array) -> File:
	for file: File in files:
		if file.get_at(keys) != null:
			return file
	return null


## What lies at a path of keys, or else the schema's default for it, or else null.
func get_at(keys: Array) -> Variant:
	var file: File = find_file(keys)
	return file.get_at(keys) if file != null else Schema.find(keys).get("default")


## The same, if it is a table, and otherwise an empty one.
func get_table(keys: Array) -> Dictionary:
	var found: Variant = get_at(keys)
	return found if found is Dictionary else {}


## The same, if it is a number, and otherwise 0.
func get_number(keys: Array) -> float:
	var found: Variant = get_at(keys)
	return found if found is float or found is int else 0.0


## The unit type that a block of this prefab is made of.
func get_first_unit(prefab: String) -> String:
	var first: Variant = get_at(["prefabs", prefab, "members", 0, "unit"])
	return first if first is String else prefab


## A warning if the name is not among the others, and otherwise "".
static func describe_unknown(what: String, wanted: String, names: PackedStringArray) -> String:
	if wanted in names:
		return ""
	var best: String = ""
	for own: String in names:
		if own.similarity(wanted) > maxf(best.similarity(wanted), 0.3):
			best = own
	var hint: String = 'Did you mean "%s"?' % best if not best.is_empty() else "It has: %s." % ", ".join(names)
	return 'The content has no %s "%s". %s' % [what, wanted, hint]


func _add(file_path: String) -> void:
	if not _known.has(file_path):
		_known[file_path] = File.new(file_path)
	var file: File = _known[file_path]
	if file in files or files.size() >= MOST_FILES:
		return
	file.refresh()
	files.append(file)
	var included: Variant = file.value.get("include", [])
	for other: Variant in included if included is Array else [included]:
		_add(_beside(file_path, str(other)))


func _beside(file_path: String, other: String) -> String:
	if other.begins_with(File.BUILTIN) or other.is_absolute_path():
		return other
	var prefix: String = File.BUILTIN if file_path.begins_with(File.BUILTIN) else ""
	return prefix + file_path.trim_prefix(prefix).get_base_dir().path_join(other).simplify_path()
