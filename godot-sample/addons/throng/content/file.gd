@tool
extends RefCounted
## One content file. The disk has the truth: each edit is made to what is there now, and is written at once.
##
## While the file is broken or gone, edits wait, and a copy with them lies beside it. They are made when it is mended.

const BUILTIN: String = "builtin:"
const UNSAVED: String = ".unsaved"

var path: String
## What it last said while it could be read, with all edits.
var value: Dictionary = {}
## The text of that.
var text: PackedByteArray = []
## Why it cannot be read or written now, with its path and line. Empty if it can.
var problem: String = ""

## What was last seen on the disk: bytes, or false for no file.
var _seen: Variant = null
## Each a path and a value.
var _waiting: Array[Array] = []


func _init(file_path: String) -> void:
	path = file_path
	refresh()


## The path that a text stands for, which may be a uid.
static func resolve(file: String) -> String:
	var id: int = ResourceUID.text_to_id(file) if file.begins_with("uid://") else ResourceUID.INVALID_ID
	return ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else file


func is_editable() -> bool:
	return not path.begins_with(BUILTIN) and not _is_json(text)


func is_gone() -> bool:
	return _seen is bool


func count_waiting() -> int:
	return _waiting.size()


## Looks at the disk again, and says whether the file has changed there.
func refresh() -> bool:
	var found: Variant = _read()
	if typeof(found) == typeof(_seen) and found == _seen:
		return false
	_seen = found
	var parsed: Dictionary = _parse(found) if found is PackedByteArray else {error = " the file does not exist"}
	problem = "%s:%s" % [path, parsed.error] if parsed.has("error") else ""
	if problem.is_empty():
		text = found
		value = parsed.value
		_make_waiting_edits()
	return true


## What lies at a path of keys and indices, or null.
func get_at(keys: Array) -> Variant:
	var found: Variant = value
	for key: Variant in keys:
		if found is Dictionary:
			found = found.get(key)
		elif found is Array and key is int and key < found.size():
			found = found[key]
		else:
			return null
	return found


## Sets what lies at a path, or with null removes it. Returns whether the edit was taken.
func edit(keys: Array, new_value: Variant) -> bool:
	refresh()
	if not is_editable():
		push_error("%s: only a TOML file of the project's own can be edited" % path)
		return false
	if not _apply(keys, new_value):
		return false
	_waiting.append([keys, new_value])
	_save()
	return true


## Puts other text in, unless the file no longer has the [param expected] text.
func replace(expected: PackedByteArray, new_text: PackedByteArray) -> bool:
	refresh()
	if text != expected or not problem.is_empty():
		return false
	_take(new_text)
	_save()
	return true


## Writes a file that is gone again, as it was last known.
func restore() -> void:
	refresh()
	if is_gone():
		problem = ""
		DirAccess.make_dir_recursive_absolute(path.get_base_dir())
		_save()


func _read() -> Variant:
	if path.begins_with(BUILTIN):
		var bytes: PackedByteArray = _seen if _seen is PackedByteArray else ThrongToml.read_builtin(path)
		if not bytes.is_empty():
			return bytes
	elif FileAccess.file_exists(path):
		return FileAccess.get_file_as_bytes(path)
	return false


func _is_json(bytes: PackedByteArray) -> bool:
	return path.get_extension().to_lower() == "json" or bytes.get_string_from_utf8().strip_edges().begins_with("{")


func _parse(bytes: PackedByteArray) -> Dictionary:
	if not _is_json(bytes):
		return ThrongToml.parse(bytes)
	var json: JSON = JSON.new()
	if json.parse(bytes.get_string_from_utf8()) != OK or json.data is not Dictionary:
		return {error = "%d: %s" % [json.get_error_line() + 1, json.get_error_message()]}
	return {value = json.data}


func _take(new_text: PackedByteArray) -> void:
	text = new_text
	value = _parse(text).get("value", {})


func _apply(keys: Array, new_value: Variant) -> bool:
	var edited: Dictionary = ThrongToml.edit(text, keys, new_value)
	if edited.has("error"):
		push_error("%s: %s was not changed: %s" % [path, ".".join(keys), edited.error])
		return false
	_take(edited.text)
	return true


func _make_waiting_edits() -> void:
	if _waiting.is_empty():
		return
	var all_fit: bool = true
	for waiting: Array in _waiting:
		all_fit = _apply(waiting[0], waiting[1]) and all_fit
	_save()
	if all_fit and _waiting.is_empty():
		DirAccess.remove_absolute(path + UNSAVED)


func _save() -> void:
	if problem.is_empty() and _write(path):
		_seen = text
		_waiting.clear()
		return
	if problem.is_empty():
		problem = "%s: the file cannot be written" % path
		# So that the next look tries again.
		_seen = null
	_write(path + UNSAVED)


## It is written beside its place and then moved there, so that nobody reads half of it.
func _write(to: String) -> bool:
	var folder: DirAccess = DirAccess.open(to.get_base_dir())
	var temporary: String = to if folder != null and folder.is_link(to) else to + ".new"
	var file: FileAccess = FileAccess.open(temporary, FileAccess.WRITE)
	if file == null:
		return false
	file.store_buffer(text)
	file.flush()
	var is_written: bool = file.get_error() == OK
	file.close()
	return is_written and (temporary == to or DirAccess.rename_absolute(temporary, to) == OK)
