@tool
extends VBoxContainer
## Shows what one agent of the running game thinks and plays.

## For the game's probe.
signal requested(request: String, data: Array)

const Graph: GDScript = preload("../editor/graph.gd")

var pick: Button = Button.new()
var next: Button = Button.new()
var pause: Button = Button.new()
var step: Button = Button.new()
var tree_graph: Graph = Graph.new()
var machine_graph: Graph = Graph.new()
var facts: Tree = Tree.new()
## What the probe last sent.
var state: Dictionary = {}

var _title: Label = Label.new()
## By heading. They are kept, so that each stays folded or open.
var _sections: Dictionary = {}


func _init() -> void:
	name = "Throng"
	var row: HBoxContainer = HBoxContainer.new()
	_add_button(row, pick, "Pick", "Then click an agent in the game.")
	_add_button(row, next, "Next", "Takes another agent.")
	_add_button(row, pause, "Pause", "Stops the world's clock. The rest of the game runs on.")
	_add_button(row, step, "Step", "Runs one tick.")
	pick.toggle_mode = true
	pause.toggle_mode = true
	row.add_child(_title)
	facts.columns = 2
	facts.hide_root = true
	facts.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	facts.size_flags_horizontal = SIZE_EXPAND_FILL
	facts.create_item()
	var columns: HBoxContainer = HBoxContainer.new()
	columns.size_flags_vertical = SIZE_EXPAND_FILL
	[facts, tree_graph, machine_graph].map(columns.add_child)
	[row, columns].map(add_child)
	show_state({})


func show_state(new_state: Dictionary) -> void:
	state = new_state
	pick.set_pressed_no_signal(state.get("picking", false))
	pause.set_pressed_no_signal(state.get("paused", false))
	_title.text = state.get("title", "Run a game that has a ThrongWorld.")
	if state.has("tree"):
		tree_graph.show_tree(state.tree)
		machine_graph.show_machine(state.machine)
	else:
		tree_graph.clear()
		machine_graph.clear()
	tree_graph.active = state.get("tree_states", {})
	machine_graph.active = state.get("machine_states", {})
	var sections: Dictionary = state.get("sections", {})
	for heading: String in _sections.merged(sections):
		_show_section(heading, sections.get(heading, []))


func _add_button(row: Control, button: Button, text: String, tooltip: String) -> void:
	button.text = text
	button.tooltip_text = tooltip
	button.pressed.connect(func() -> void: requested.emit(text.to_lower(), [button.button_pressed]))
	row.add_child(button)


## Each row is a name and a value.
func _show_section(heading: String, rows: Array) -> void:
	if not _sections.has(heading):
		_sections[heading] = facts.get_root().create_child()
		_sections[heading].set_text(0, heading)
	var section: TreeItem = _sections[heading]
	section.visible = not rows.is_empty()
	while section.get_child_count() > rows.size():
		section.get_child(-1).free()
	for index: int in rows.size():
		var item: TreeItem = section.get_child(index) if index < section.get_child_count() else section.create_child()
		item.set_text(0, str(rows[index][0]))
		item.set_text(1, str(rows[index][1]))
