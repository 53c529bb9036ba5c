@tool
extends RefCounted
## One key of the content as the inspector shows it, with its conversions both ways.

enum Kind {
	PLAIN,
	## One of some words, or of a table's names. The first choice leaves the key out.
	CHOICE,
	COLOR,
	VECTOR,
	## Anything else, written as in the file.
	TOML,
	## Whether a table is there.
	PRESENT,
	## The length of a list of tables.
	COUNT,
	## A name that is typed here becomes a new entry of a table.
	NEW_NAME,
}

const Outline: GDScript = preload("../content/outline.gd")
const Schema: GDScript = preload("../content/schema.gd")
const TYPES: Dictionary = {boolean = TYPE_BOOL, integer = TYPE_INT, number = TYPE_FLOAT, string = TYPE_STRING}
const LEFT_OUT: String = "(none)"

var keys: Array
var schema: Dictionary
var kind: Kind
## As [method Object._get_property_list] gives it, but for its name.
var property: Dictionary = {type = TYPE_STRING}


func _init(at: Array, outline: Outline, special: Kind = Kind.PLAIN) -> void:
	keys = at
	schema = Schema.find(at)
	kind = special
	match special:
		Kind.PRESENT:
			property.type = TYPE_BOOL
		Kind.COUNT:
			property = {type = TYPE_INT, hint = PROPERTY_HINT_RANGE, hint_string = "0,%d" % schema.get("maxItems", 64)}
		Kind.PLAIN:
			_choose_kind(outline)


## Whether it is typed, so that it is worth taking only once Enter is pressed.
func is_text() -> bool:
	return property.type == TYPE_STRING and kind != Kind.CHOICE


## What the inspector shows for a value of the file, which may be null.
func to_shown(stored: Variant) -> Variant:
	var value: Variant = stored if stored != null else schema.get("default")
	var numbers: PackedFloat32Array = value if value is Array and kind in [Kind.COLOR, Kind.VECTOR] else []
	numbers.resize(3)
	var shown: Variant = ""
	match kind:
		Kind.PLAIN:
			shown = type_convert(value if value != null else _described_default(), property.type)
		Kind.CHOICE:
			shown = str(value) if value != null else LEFT_OUT
		Kind.COLOR:
			shown = Color8(int(numbers[0]), int(numbers[1]), int(numbers[2]))
		Kind.VECTOR:
			shown = Vector3(numbers[0], numbers[1], numbers[2])
			if property.type == TYPE_VECTOR2:
				shown = Vector2(numbers[0], numbers[1])
		Kind.TOML:
			shown = ThrongToml.format(stored) if stored != null else ""
		Kind.PRESENT:
			shown = stored != null
		Kind.COUNT:
			shown = stored.size() if stored is Array else 0
	return shown


## The edits that make the file show this, each a path and a value. [param removed] is what the key last had.
func to_edits(shown: Variant, stored: Variant, removed: Variant) -> Array[Array]:
	var edits: Array[Array] = []
	if kind == Kind.NEW_NAME:
		if not shown.is_empty() and not (stored is Dictionary and stored.has(shown)):
			var is_table: bool = Schema.find(keys + [shown]).has("properties")
			edits.append([keys + [shown], Schema.make_blank(keys + [shown]) if is_table else type_convert(0, TYPE_INT)])
	elif kind == Kind.COUNT:
		if stored == null:
			edits.append([keys, []])
		for index: int in range(to_shown(stored), shown):
			edits.append([keys + [index], Schema.make_blank(keys + [index])])
		for index: int in range(to_shown(stored) - 1, shown - 1, -1):
			edits.append([keys + [index], null])
	elif kind == Kind.PRESENT and shown:
		edits.append([keys, removed if removed != null else Schema.make_blank(keys)])
	else:
		edits.append([keys, _to_stored(shown)])
	return edits


func _to_stored(shown: Variant) -> Variant:
	if kind == Kind.PRESENT or (shown is String and shown in ["", LEFT_OUT]):
		return null
	if kind == Kind.COLOR:
		return [shown.r8, shown.g8, shown.b8]
	if kind == Kind.VECTOR:
		return [shown.x, shown.y, shown.z] if shown is Vector3 else [shown.x, shown.y]
	if kind == Kind.TOML:
		# What is not TOML is text, such as an expression.
		return ThrongToml.parse(("value = " + shown).to_utf8_buffer()).get("value", {value = shown}).value
	return shown


## Where leaving a key out differs from giving it, the schema has its default only in words.
func _described_default() -> String:
	var found: RegExMatch = RegEx.create_from_string(r"([\d.]+), if left out").search(schema.get("description", ""))
	return found.get_string(1) if found != null and property.type != TYPE_STRING else ""


func _choose_kind(outline: Outline) -> void:
	var type: String = str(schema.get("type"))
	var choices: PackedStringArray = Schema.get_choices(schema)
	var table: String = str(keys[-1]) + "s"
	var is_name: bool = type == "string" and table in Schema.get_tables()
	if is_name:
		choices = outline.get_prefabs() if table == "prefabs" else outline.get_names(table)
	var length: int = schema.get("maxItems", 0) if schema.get("minItems") == schema.get("maxItems") else 0
	if is_name or not choices.is_empty():
		kind = Kind.CHOICE
		# A comma would split a name in two, so those are typed.
		var hint: PropertyHint = PROPERTY_HINT_ENUM_SUGGESTION if "," in "".join(choices) else PROPERTY_HINT_ENUM
		property.merge({hint = hint, hint_string = ",".join(PackedStringArray([LEFT_OUT]) + choices)})
	elif TYPES.has(type):
		property.type = TYPES[type]
		if schema.has("minimum"):
			property.merge({hint = PROPERTY_HINT_RANGE, hint_string = _range()})
	elif length == 3 and keys[-1] is String and keys[-1] == "color":
		kind = Kind.COLOR
		property = {type = TYPE_COLOR, hint = PROPERTY_HINT_COLOR_NO_ALPHA}
	elif length in [2, 3] and Schema.find(keys + [0]).get("type") == "number":
		kind = Kind.VECTOR
		property.type = TYPE_VECTOR2 if length == 2 else TYPE_VECTOR3
	else:
		kind = Kind.TOML


func _range() -> String:
	var step: float = 1.0 if property.type == TYPE_INT else 0.001
	var least: float = ceilf(schema.minimum / step - 0.01) * step
	if schema.minimum > 0.0:
		least = maxf(least, step)
	var most: float = schema.get("maximum", 1e9)
	return "%s,%s,%s%s" % [least, most, step, ",hide_slider" if most > 1.0 else ""]
