@tool
extends HSplitContainer
## The Throng panel: the definitions of the edited scene's world, their graphs and their problems.

const Changes: GDScript = preload("changes.gd")
const Entry: GDScript = preload("entry.gd")
const File: GDScript = preload("../content/file.gd")
const Graph: GDScript = preload("graph.gd")
const NewUnit: GDScript = preload("new_unit.gd")
const Outline: GDScript = preload("../content/outline.gd")
const Schema: GDScript = preload("../content/schema.gd")
const FIRST_TABLES: PackedStringArray = ["units", "effects", "teams"]
const HELP: String = "Drop a character on New Unit. Select a definition to edit it in the inspector."

var new_unit: Button = Button.new()
var definitions: Tree = Tree.new()
var problems: ItemList = ItemList.new()
var graph: Graph = Graph.new()
var message: Label = Label.new()

var _history: EditorUndoRedoManager
var _world: ThrongWorld
var _outline: Outline = Outline.new("")
var _revision: int = 0
var _listed: Array = []
## By path of keys. They are kept, as the history refers to them.
var _entries: Dictionary = {}
## A table, and a name in it if one is selected.
var _selected: Array = []
var _new_name: LineEdit = LineEdit.new()
var _restore: Button = Button.new()


func _init(history: EditorUndoRedoManager = null) -> void:
	_history = history
	custom_minimum_size.y = 240 * EditorInterface.get_editor_scale()
	add_child(_make_left())
	add_child(_make_right())
	EditorInterface.get_inspector().property_selected.connect(_describe)


## Shows a world's content, if that has changed. [param world] may be null.
func update(world: ThrongWorld) -> void:
	_world = world
	var outline: Outline = world.get_outline() if world != null else Outline.new("")
	if outline != _outline:
		_outline = outline
		_entries = {}
	var revision: int = hash([_outline.get_revision(), [world.problems, world.notes] if world != null else []])
	if revision != _revision:
		_revision = revision
		for entry: Entry in _entries.values():
			entry.refresh()
		_list_definitions()
		_list_problems()
		_show_graph()


func add_unit(path: String) -> void:
	var source: Resource = load(path)
	if source is not PackedScene and source is not SpriteFrames:
		message.text = "No unit was made: %s is not a scene or a SpriteFrames." % path
		return
	var maker: NewUnit = NewUnit.new(_history, EditorInterface.get_edited_scene_root())
	maker.world = _world if is_instance_valid(_world) else null
	if maker.add(source):
		_world = maker.world
		EditorInterface.inspect_object(maker.model)
	message.text = maker.report


## Shows a definition in the inspector, and returns what stands for it there.
func inspect(table: String, definition: String) -> Entry:
	_selected = [table, definition]
	if not _entries.has(_selected):
		_entries[_selected] = Entry.new(_outline, _selected)
	_show_graph()
	var file: File = _outline.find_file(_selected)
	message.text = HELP if file == null or file.is_editable() else "It is in %s, which is read-only here." % file.path
	EditorInterface.inspect_object(_entries[_selected])
	return _entries[_selected]


func _make_left() -> Control:
	new_unit.text = "New Unit"
	new_unit.tooltip_text = "Drop a scene or a SpriteFrames here, or select one under FileSystem and press this."
	new_unit.set_drag_forwarding(Callable(), _can_take, _take)
	new_unit.pressed.connect(func() -> void: _take(Vector2.ZERO, {files = EditorInterface.get_selected_paths()}))
	_new_name.placeholder_text = "Add a name"
	_new_name.tooltip_text = "Adds a definition to the selected table. It is a copy of the selected one."
	_new_name.size_flags_horizontal = SIZE_EXPAND_FILL
	_new_name.text_submitted.connect(_add_definition)
	var remove: Button = Button.new()
	remove.text = "Remove"
	remove.pressed.connect(_remove_definition)
	var row: HBoxContainer = HBoxContainer.new()
	[new_unit, _new_name, remove].map(row.add_child)
	definitions.hide_root = true
	definitions.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	definitions.size_flags_vertical = SIZE_EXPAND_FILL
	definitions.item_selected.connect(_on_selected)
	var left: VBoxContainer = VBoxContainer.new()
	left.custom_minimum_size.x = 300 * EditorInterface.get_editor_scale()
	[row, definitions].map(left.add_child)
	return left


func _make_right() -> Control:
	message.text = HELP
	message.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	problems.custom_minimum_size.y = 70 * EditorInterface.get_editor_scale()
	problems.hide()
	_restore.text = "Write the deleted file again"
	_restore.hide()
	_restore.pressed.connect(func() -> void: _outline.files.map(func(file: File) -> void: file.restore()))
	var right: VBoxContainer = VBoxContainer.new()
	[message, graph, problems, _restore].map(right.add_child)
	return right


func _can_take(_at: Vector2, data: Variant) -> bool:
	return data is Dictionary and data.has("files")


func _take(_at: Vector2, data: Variant) -> void:
	message.text = HELP
	for path: String in data.files:
		if FileAccess.file_exists(path):
			add_unit(path)


func _list_definitions() -> void:
	var tables: Array = Array(FIRST_TABLES).filter(Schema.get_tables().has)
	tables += Array(Schema.get_tables()).filter(func(table: String) -> bool: return table not in FIRST_TABLES)
	var listed: Array = tables.map(_outline.get_names)
	if listed == _listed:
		return
	_listed = listed
	definitions.clear()
	var root: TreeItem = definitions.create_item()
	for table: String in tables:
		var heading: TreeItem = _add_item(root, table.capitalize(), [table])
		for definition: String in _outline.get_names(table):
			var item: TreeItem = _add_item(heading, definition, [table, definition])
			if not _outline.find_file([table, definition]).is_editable():
				item.set_custom_color(0, get_theme_color(&"font_disabled_color", &"Editor"))


func _add_item(parent: TreeItem, text: String, keys: Array) -> TreeItem:
	var item: TreeItem = parent.create_child()
	item.set_text(0, text)
	item.set_metadata(0, keys)
	return item


func _list_problems() -> void:
	problems.clear()
	_restore.hide()
	for problem: String in _world.problems if _world != null else PackedStringArray():
		problems.add_item(problem, get_theme_icon(&"StatusError", &"EditorIcons"))
	for note: String in _world.notes if _world != null else PackedStringArray():
		problems.add_item(note, get_theme_icon(&"StatusWarning", &"EditorIcons"))
	for file: File in _outline.files:
		_restore.visible = _restore.visible or (file.is_gone() and not file.text.is_empty())
		if file.count_waiting() > 0:
			var copy: String = file.path + File.UNSAVED
			problems.add_item("%s. Your edits wait until it is mended, and are kept in %s." % [file.problem, copy])
	problems.visible = problems.item_count > 0


## A unit type shows its tree.
func _show_graph() -> void:
	var keys: Array = _selected
	if keys.size() == 2 and keys[0] == "units":
		keys = ["trees", str(_outline.get_at(keys + ["tree"]))]
	graph.clear()
	if keys.size() == 2 and _outline.find_file(keys) != null:
		if keys[0] == "trees":
			graph.show_tree(_outline.get_table(keys))
		elif keys[0] == "machines":
			graph.show_machine(_outline.get_table(keys))


func _on_selected() -> void:
	_selected = definitions.get_selected().get_metadata(0)
	if _selected.size() == 2:
		inspect(_selected[0], _selected[1])


func _describe(property: String) -> void:
	var entry: Object = EditorInterface.get_inspector().get_edited_object()
	if entry is Entry and entry.fields.has(property):
		message.text = "%s: %s" % [property, entry.fields[property].schema.get("description", "")]


func _add_definition(definition: String) -> void:
	if _outline.files.is_empty() or _selected.is_empty():
		message.text = "Select a table first, in a world that has a content file."
	elif definition.is_empty() or definition in _outline.get_names(_selected[0]):
		message.text = "Give it a name that no other has."
	else:
		var keys: Array = [_selected[0], definition]
		var value: Dictionary = _outline.get_table(_selected) if _selected.size() == 2 else Schema.make_blank(keys)
		_change("Add " + definition, _outline.files[0], keys, value)
		_new_name.clear()
		inspect(keys[0], definition)


func _remove_definition() -> void:
	if _selected.size() == 2 and _outline.find_file(_selected) != null:
		_change("Remove " + _selected[1], _outline.find_file(_selected), _selected, null)


func _change(action: String, file: File, keys: Array, value: Variant) -> void:
	var changes: Changes = Changes.new(file)
	changes.add(keys, value)
	_history.create_action(action)
	changes.join(_history)
	_history.commit_action()
