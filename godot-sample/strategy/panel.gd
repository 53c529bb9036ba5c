extends PanelContainer
## The figures and the buttons.

const HELP: String = """Win by outnumbering the other army eight to one.
Drag to select. Right-click to move or attack.
Drag with the right button to form up, and hold Shift to queue.
H holds and X stops. WASD pans, Q and E turn, the wheel zooms."""
## 0 is the content's own size.
const SIZES: PackedInt32Array = [2000, 0, 10000, 20000]
const OWN_SIZE: int = 5000

var _column: VBoxContainer = VBoxContainer.new()
var _figures: Label = Label.new()
var _message: Label = Label.new()
## What cannot be done in a match.
var _alone: Array = []

@onready var _game: Node3D = get_parent()
@onready var _match: Node = $"../Match"


func _ready() -> void:
	await _game.ready
	add_child(_column)
	_column.add_child(_figures)
	var commander: Control = _game.commander
	var treasury: Node = _game.treasury
	var shapes: OptionButton = _choice(["Line", "Column", "Wedge", "Square", "Ring"])
	shapes.item_selected.connect(func(shape: int) -> void: commander.shape = shape as ThrongTask.Formation)
	var walls: Button = _button("Walls (%d)" % treasury.WALL_PRICE, func() -> void: _say("Drag to lay a wall."))
	walls.toggle_mode = true
	walls.toggled.connect(func(is_on: bool) -> void: commander.is_building = is_on)
	_row([shapes, walls, _button("Recruits (%d)" % treasury.RECRUITS_PRICE, treasury.order_recruits)])
	var sizes: OptionButton = _choice([])
	sizes.item_selected.connect(func(index: int) -> void: _game.restart(sizes.get_item_id(index)))
	_game.world.started.connect(_list_sizes.bind(sizes))
	_list_sizes(sizes)
	var address: LineEdit = LineEdit.new()
	address.text = "127.0.0.1"
	address.custom_minimum_size.x = 90
	_alone = [sizes, _button("Save", _game.save_game), _button("Load", _game.load_game), _button("Host", _match.host)]
	_alone.append(_button("Join", func() -> void: _match.join(address.text)))
	_row(_alone + [address])
	_column.add_child(_message)
	_game.said.connect(_say)
	_say(HELP)


func _process(_delta: float) -> void:
	var simulation: ThrongSimulation = _game.world.simulation
	if simulation == null:
		return
	for control: BaseButton in _alone:
		control.disabled = _game.world.is_in_session()
	var living: PackedInt32Array = simulation.get_living()
	var gold: int = _game.treasury.get_gold()[_game.commander.team]
	_figures.text = "Red %d    Blue %d    Gold %d" % [living[_game.RED], living[_game.BLUE], gold]
	if _game.get_winner() >= 0:
		_figures.text += "\n%s has won" % ["Blue", "Red"][_game.get_winner()]
	elif _match.lockstep.get_late_players() != 0:
		_figures.text += "\nWaiting for the other player"


## The size that is being played is selected, whether it came from here, the command line, a save or the host.
func _list_sizes(choice: OptionButton) -> void:
	var agents: int = _game.world.agents
	choice.clear()
	for count: int in SIZES + PackedInt32Array([] if agents in SIZES else [agents]):
		choice.add_item("%d agents" % (count if count > 0 else OWN_SIZE), count)
	choice.select(choice.get_item_index(agents))


func _say(text: String) -> void:
	_message.text = text


func _row(controls: Array) -> void:
	var row: HBoxContainer = HBoxContainer.new()
	controls.map(row.add_child)
	_column.add_child(row)


func _button(text: String, action: Callable) -> Button:
	var button: Button = Button.new()
	button.text = text
	button.focus_mode = FOCUS_NONE
	button.pressed.connect(action)
	return button


func _choice(items: Array) -> OptionButton:
	var choice: OptionButton = OptionButton.new()
	choice.focus_mode = FOCUS_NONE
	items.map(choice.add_item)
	return choice
