extends Node3D
## A small strategy game: its panel, its saves and its two-player mode.
##
## After [code]--[/code] it takes --agents=N, --character=FILE.glb, --hide=MESH,MESH, --host, --join=ADDRESS,
## --port=N and --bind=ADDRESS.

const PORT: int = 47800
const SAVE: String = "user://game.save"
const HELP: String = "Drag to select. Right-click to move or attack.\nWASD pans, Q and E turn, the wheel zooms."

var _panel: VBoxContainer = VBoxContainer.new()
var _figures: Label = Label.new()
var _message: Label = Label.new()
var _size: HSlider = HSlider.new()
var _address: LineEdit = LineEdit.new()
## What cannot be done in a match.
var _alone: Array[BaseButton] = []

@onready var world: ThrongWorld = $World
@onready var lockstep: ThrongLockstep = $Lockstep
@onready var commander: Control = $Commander


func _enter_tree() -> void:
	$World.agents = int(_argument("agents", str($World.agents)))
	if not _argument("character").is_empty():
		_use_character(_argument("character"))
	# Connected before the lockstep node is, so that a guest has the same content by the time that it is admitted.
	multiplayer.peer_connected.connect(_tell_size)


func _ready() -> void:
	_build_panel()
	lockstep.entered.connect(_on_entered)
	lockstep.player_joined.connect(func(player: int) -> void: _say("Player %d is in." % (player + 1)))
	lockstep.player_left.connect(func(player: int) -> void: _say("Player %d has left." % (player + 1)))
	lockstep.ended.connect(_on_ended)
	multiplayer.connection_failed.connect(_on_ended.bind("nobody answered"))
	if "--host" in OS.get_cmdline_user_args():
		host()
	elif not _argument("join").is_empty():
		join(_argument("join"))


func _process(_delta: float) -> void:
	$World/Scenery.selection = commander.selection
	if world.simulation == null:
		return
	var living: PackedInt32Array = world.simulation.get_living()
	var tick: float = world.simulation.get_stage_times().values().reduce(
		func(a: float, b: float) -> float: return a + b
	)
	var frame: float = 1000.0 / maxf(Engine.get_frames_per_second(), 1.0)
	_figures.text = "Blue %d   Red %d\nFrame %.1f ms   Tick %.1f ms" % [living[0], living[1], frame, tick]
	var winner: int = world.simulation.get_scenario_status().winner
	if winner >= 0 or lockstep.get_late_players() != 0:
		_figures.text += "\n" + ("Waiting for the other player" if winner < 0 else ["Blue", "Red"][winner] + " has won")


## Everyone on a team advances in line, and fights what it meets.
func charge(team: int) -> void:
	var army: PackedInt64Array = world.simulation.select_planes([], 1 << team)
	var places: PackedFloat32Array = world.simulation.get_transforms(army, 1.0)
	var goals: PackedVector3Array = []
	for at: int in army.size():
		goals.append(Vector3(places[12 * at + 3], 0, places[12 * at + 11] + (60.0 if team == 1 else -60.0)))
	if not goals.is_empty():
		world.move_each_to(army, goals, {interruptible = true})


func reinforce() -> void:
	var spawner: ThrongSpawner = $World/Reinforcements
	var edge: float = 0.4 * world.simulation.get_ground().area.size.y
	spawner.team = ["blue", "red"][commander.team]
	spawner.position.z = edge if commander.team == 0 else -edge
	spawner.rotation.y = PI if commander.team == 0 else 0.0
	spawner.spawn(400)


func restart(agents: int) -> void:
	world.agents = agents
	commander.selection = []
	world.start()
	_say("%d agents." % agents)


func save_game() -> void:
	var file: FileAccess = FileAccess.open(SAVE + ".new", FileAccess.WRITE)
	if file == null:
		_say("Cannot save: " + error_string(FileAccess.get_open_error()))
		return
	file.store_var([world.agents, $World/Reinforcements.ticket, world.save_state()])
	file.close()
	_say("Saved." if DirAccess.rename_absolute(SAVE + ".new", SAVE) == OK else "Cannot save.")


func load_game() -> void:
	var file: FileAccess = FileAccess.open(SAVE, FileAccess.READ)
	var saved: Variant = file.get_var() if file != null else null
	if saved is not Array:
		_say("There is no save.")
		return
	restart(saved[0])
	$World/Reinforcements.ticket = saved[1]
	_say("Loaded." if world.load_state(saved[2]) else "The save is from other content.")


func host() -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	peer.set_bind_ip(_argument("bind", "*"))
	if peer.create_server(int(_argument("port", str(PORT))), 1) != OK:
		_say("Cannot open the port.")
		return
	restart(world.agents)
	for player: int in 2:
		world.simulation.tie_player(player, 1 << player)
	multiplayer.multiplayer_peer = peer
	lockstep.host(2)


func join(address: String) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	if peer.create_client(address, int(_argument("port", str(PORT)))) == OK:
		multiplayer.multiplayer_peer = peer
	_say("Looking for %s..." % address)


func _tell_size(id: int) -> void:
	if multiplayer.is_server():
		_take_size.rpc_id(id, world.agents)


@rpc("authority", "reliable")
func _take_size(agents: int) -> void:
	restart(agents)


func _on_entered() -> void:
	commander.team = world.player
	$Camera.yaw += PI * world.player
	_set_alone(false)


func _on_ended(reason: String) -> void:
	multiplayer.multiplayer_peer = null
	_set_alone(true)
	_say("The match is over: %s." % reason)


func _set_alone(alone: bool) -> void:
	_size.editable = alone
	for button: BaseButton in _alone:
		button.disabled = not alone


func _use_character(path: String) -> void:
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	if document.append_from_file(path, state) != OK:
		push_error("Cannot read %s; using the built-in figure" % path)
		return
	var root: Node = document.generate_scene(state)
	var model: ThrongModel = $World.models[0]
	model.scene = PackedScene.new()
	model.scene.pack(root)
	model.hidden_meshes = _argument("hide").split(",")
	$World/Crowd.team_tint = 0.4
	root.free()


func _argument(key: String, otherwise: String = "") -> String:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % key):
			return argument.substr(key.length() + 3)
	return otherwise


func _say(text: String) -> void:
	_message.text = text


func _build_panel() -> void:
	var frame: PanelContainer = PanelContainer.new()
	frame.position = Vector2(12, 12)
	frame.theme = Theme.new()
	frame.theme.default_font_size = 13
	frame.add_child(_panel)
	frame.add_theme_stylebox_override("panel", StyleBoxFlat.new())
	frame.get_theme_stylebox("panel").bg_color = Color(0.07, 0.09, 0.12, 0.85)
	frame.get_theme_stylebox("panel").set_content_margin_all(10)
	add_child(frame)
	_message.text = HELP
	_size.min_value = 500
	_size.max_value = 100000
	_size.step = 100
	_size.exp_edit = true
	_size.value = world.agents
	_size.focus_mode = Control.FOCUS_NONE
	_size.tooltip_text = "Army size"
	_size.value_changed.connect(func(value: float) -> void: _say("Army size: %d" % value))
	_size.drag_ended.connect(func(_changed: bool) -> void: restart(int(_size.value)))
	_address.text = "127.0.0.1"
	_address.custom_minimum_size.x = 120
	var row: Array[BaseButton] = [
		_button("Enemy charges", charge.bind(1)), _button("Save", save_game), _button("Load", load_game)
	]
	var match_row: Array[BaseButton] = [_button("Host", host), _button("Join", func() -> void: join(_address.text))]
	_alone = row + match_row
	[_figures, _size].map(_panel.add_child)
	_row([_button("Charge", func() -> void: charge(commander.team)), _button("Reinforcements", reinforce)])
	_row([_switch("Soft lock", "soft_lock"), _switch("Task lines", "draw_lines")])
	_row(row)
	_row([match_row[0], match_row[1], _address])
	_panel.add_child(_message)


func _row(controls: Array) -> void:
	var row: HBoxContainer = HBoxContainer.new()
	controls.map(row.add_child)
	_panel.add_child(row)


func _button(text: String, action: Callable) -> Button:
	var button: Button = Button.new()
	button.text = text
	button.focus_mode = Control.FOCUS_NONE
	button.pressed.connect(action)
	return button


func _switch(text: String, property: String) -> CheckBox:
	var box: CheckBox = CheckBox.new()
	box.text = text
	box.focus_mode = Control.FOCUS_NONE
	box.button_pressed = commander.get(property)
	box.toggled.connect(func(on: bool) -> void: commander.set(property, on))
	return box
