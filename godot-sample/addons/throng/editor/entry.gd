@tool
extends RefCounted
## One definition of the content, such as a unit type, for the inspector. Its properties come from the schema.
##
## It holds no values: each is read from the file and written to it. The inspector undoes an edit by setting the old
## value, and the old text is then put back whole, with its comments.

signal edited

const Field: GDScript = preload("field.gd")
const File: GDScript = preload("../content/file.gd")
const Outline: GDScript = preload("../content/outline.gd")
const Schema: GDScript = preload("../content/schema.gd")
## A longer list is shown as text.
const MOST_ITEMS: int = 64

var keys: Array
## By property.
var fields: Dictionary = {}

var _outline: Outline
var _file: File
## For each run of edits to one property: the property, what it showed, and the file's text before and after.
var _steps: Array[Dictionary] = []
## The tables that were switched off, by property.
var _removed: Dictionary = {}


func _init(outline: Outline, at: Array) -> void:
	_outline = outline
	keys = at
	refresh()


func _get_property_list() -> Array[Dictionary]:
	var usage: int = PROPERTY_USAGE_EDITOR | (0 if _file != null and _file.is_editable() else PROPERTY_USAGE_READ_ONLY)
	# A category that names a class takes the place of the script's own. Any other is shown under that.
	var properties: Array[Dictionary] = [
		{name = _get_editor_name(), type = TYPE_NIL, usage = PROPERTY_USAGE_CATEGORY, hint_string = get_class()}
	]
	for property: String in fields:
		properties.append(fields[property].property.merged({name = property, usage = usage}))
	return properties


func _get(property: StringName) -> Variant:
	var field: Field = fields.get(str(property))
	return field.to_shown(_file.get_at(field.keys)) if field != null else null


func _set(property: StringName, shown: Variant) -> bool:
	if not fields.has(str(property)):
		return false
	_file.refresh()
	if not _undo(property, shown) and not is_same(shown, _get(property)):
		_edit(property, shown)
	refresh()
	edited.emit()
	return true


func _property_can_revert(property: StringName) -> bool:
	return fields.has(str(property)) and _file.is_editable()


func _property_get_revert(property: StringName) -> Variant:
	return fields[str(property)].to_shown(null) if fields.has(str(property)) else null


## Finds its properties again, after the content has changed.
func refresh() -> void:
	var before: Array = _get_property_list()
	fields = {}
	_file = _outline.find_file(keys)
	if _file != null:
		_add_table(keys, "")
	if before != _get_property_list():
		notify_property_list_changed()


func _get_editor_name() -> String:
	return "%s %s" % [keys[0].trim_suffix("s").capitalize(), keys[1]]


func _hide_script_from_inspector() -> bool:
	return true


func _hide_metadata_from_inspector() -> bool:
	return true


func _add_table(at: Array, prefix: String) -> void:
	for key: String in Schema.find(at).get("properties", {}):
		_add(at + [key], prefix + key)


func _add(at: Array, property: String) -> void:
	var schema: Dictionary = Schema.find(at)
	var stored: Variant = _file.get_at(at)
	var is_short: bool = stored == null or ((stored is Array or stored is Dictionary) and stored.size() <= MOST_ITEMS)
	if schema.has("properties"):
		fields[property + "/enabled"] = Field.new(at, _outline, Field.Kind.PRESENT)
		if stored is Dictionary:
			_add_table(at, property + "/")
	elif is_short and stored is not Array and schema.get("additionalProperties") is Dictionary:
		for key: String in stored if stored != null else {}:
			_add(at + [key], "%s/%s" % [property, key.replace("/", "∕")])
		fields[property + "/add_a_name"] = Field.new(at, _outline, Field.Kind.NEW_NAME)
	elif is_short and stored is not Dictionary and Schema.find(at + [0]).has("properties"):
		fields[property + "/count"] = Field.new(at, _outline, Field.Kind.COUNT)
		for index: int in stored.size() if stored != null else 0:
			_add_table(at + [index], "%s/%d/" % [property, index + 1])
	else:
		fields[property] = Field.new(at, _outline)


func _undo(property: String, shown: Variant) -> bool:
	if _steps.is_empty() or _steps[-1].property != property or not is_same(_steps[-1].shown, shown):
		return false
	var step: Dictionary = _steps.pop_back()
	return _file.replace(step.after, step.before)


func _edit(property: String, shown: Variant) -> void:
	var field: Field = fields[property]
	var stored: Variant = _file.get_at(field.keys)
	var goes_on: bool = not _steps.is_empty() and _steps[-1].property == property and _steps[-1].after == _file.text
	if not goes_on or field.kind in [Field.Kind.COUNT, Field.Kind.NEW_NAME]:
		_steps.append({property = property, shown = _get(property), before = _file.text})
	for edit: Array in field.to_edits(shown, stored, _removed.get(property)):
		_file.edit(edit[0], edit[1])
	_steps[-1].after = _file.text
	if field.kind == Field.Kind.PRESENT:
		_removed[property] = stored
