@tool
extends RefCounted
## Reads the JSON Schema of content files, which the library generates from its own definitions.

static var _root: Dictionary = {}


## The schema of what lies at a path of keys and indices. It is empty if nothing may lie there.
static func find(keys: Array) -> Dictionary:
	if _root.is_empty():
		_root = JSON.parse_string(ThrongToml.get_schema())
	var found: Dictionary = _root
	for key: Variant in keys:
		var inner: Variant = found.get("items") if key is int else found.get("properties", {}).get(key)
		if inner == null and key is not int:
			inner = found.get("additionalProperties")
		found = _resolve(inner) if inner is Dictionary else {}
	return found


## The tables of named definitions, such as "units".
static func get_tables() -> PackedStringArray:
	var is_table: Callable = func(key: String) -> bool: return find([key, "any name"]).has("properties")
	return find([]).properties.keys().filter(is_table)


## The words that a value may be, or none if it is not such a choice.
static func get_choices(schema: Dictionary) -> PackedStringArray:
	var choices: PackedStringArray = schema.get("enum", []).filter(func(own: Variant) -> bool: return own is String)
	for option: Dictionary in schema.get("oneOf", []):
		if not option.has("const") and not option.has("enum"):
			return []
		choices.append_array(option.get("enum", [option.get("const")]))
	return choices


## The least that a table must have to be read.
static func make_blank(keys: Array) -> Dictionary:
	var blank: Dictionary = {}
	for key: String in find(keys).get("required", []):
		var own: Dictionary = find(keys + [key])
		var choices: PackedStringArray = get_choices(own)
		var blanks: Dictionary = {string = choices[0] if choices else "", array = [], object = {}, boolean = false}
		blank[key] = blanks.get(own.get("type"), 0)
	return blank


## Follows references, and leaves out that a value may be null.
static func _resolve(schema: Dictionary) -> Dictionary:
	var own: Dictionary = schema.duplicate()
	var options: Array = own.get("anyOf", []).filter(func(option: Dictionary) -> bool: return option != {type = "null"})
	if options.size() == 1:
		own.erase("anyOf")
		own.merge(_resolve(options[0]))
	if own.has("$ref"):
		var definition: Dictionary = _root["$defs"][own["$ref"].get_file()]
		own.erase("$ref")
		own.merge(_resolve(definition))
	if own.get("type") is Array and own.type.size() == 2 and own.type[1] == "null":
		own.type = own.type[0]
	return own
