extends Node3D
## A third-person game against waves of thousands. All that it must remember is in the world, so a save is one call.

const Arguments: GDScript = preload("../menu/arguments.gd")
const Saves: GDScript = preload("../menu/saves.gd")
const Online: GDScript = preload("online.gd")
const SAVE: String = "user://horde.save"
## The ghouls of each wave. The last has the boss too.
const WAVES: PackedInt32Array = [1000, 2000, 4000]
const BOWMEN: int = 16
## The next wave comes when so few are left.
const STRAGGLERS: int = 40
const UNDEAD: int = 1
const HELP: String = "WASD moves, Space jumps, the mouse swings and stomps. E works the door. F5 saves, F9 loads."

## Null in a game for one.
var online: Online

@onready var world: ThrongWorld = $World
@onready var player: CharacterBody3D = $Player
@onready var door: AnimatableBody3D = $Door


func _ready() -> void:
	world.rules.connect(_send_waves.unbind(1))
	say(HELP)
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	if Arguments.has("demo"):
		add_child(preload("demo.gd").new())
	if Arguments.has("serve") or not Arguments.get_value("join").is_empty():
		online = Online.new()
		online.name = "Online"
		add_child(online)


func _exit_tree() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _process(_delta: float) -> void:
	if world.simulation == null:
		return
	%Health.value = player.agent.get_state().get("health", 0.0)
	%Stomp.value = 1.0 - player.stomp_wait / player.STOMP_SECONDS
	%Wave.text = "Wave %d of %d: %d left" % [get_wave(), WAVES.size(), count_left()[0]]
	if has_won():
		%Wave.text = "The courtyard is yours"
	elif player.agent.agent != 0 and not player.is_alive():
		%Wave.text = "You have fallen"


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().change_scene_to_file("res://menu/menu.tscn")
	elif event.is_action_pressed("use") and world.simulation.is_client():
		online.send(Online.Tag.DOOR)
	elif event.is_action_pressed("use") and door.is_within_reach(player.position):
		door.toggle()
	elif event.is_action_pressed("save") and online == null:
		var error: Error = Saves.write(SAVE, world.save_state())
		%Message.text = "Saved." if error == OK else "Cannot save: %s." % error_string(error)
	elif event.is_action_pressed("load") and online == null:
		var state: PackedByteArray = Saves.read(SAVE)
		%Message.text = "Loaded." if not state.is_empty() and world.load_state(state) else "There is no save that fits."


func say(text: String) -> void:
	%Message.text = text


## How many of the horde are left, and how many of those are bosses. A client sees only some, so it is told.
func count_left() -> PackedInt32Array:
	var simulation: ThrongSimulation = world.simulation
	if simulation.is_client():
		var told: PackedInt32Array = simulation.get_game_state("left").to_int32_array()
		return told if told.size() == 2 else PackedInt32Array([0, 0])
	return [simulation.get_living()[UNDEAD], simulation.get_agents_of(simulation.find_unit("boss")).size()]


## How many waves have come.
func get_wave() -> int:
	var state: PackedByteArray = world.simulation.get_game_state("wave")
	return state[0] if not state.is_empty() else 0


func has_won() -> bool:
	var left: PackedInt32Array = count_left()
	return get_wave() == WAVES.size() and left[1] == 0 and left[0] <= STRAGGLERS


func _send_waves() -> void:
	var simulation: ThrongSimulation = world.simulation
	var wave: int = get_wave()
	if wave == WAVES.size() or simulation.get_living()[UNDEAD] > STRAGGLERS:
		return
	simulation.set_game_state("wave", [wave + 1])
	for grave: Node3D in $Graves.get_children():
		_spawn("ghoul", roundi(float(WAVES[wave]) / $Graves.get_child_count()), grave, 45)
	var bowmen: int = simulation.get_agents_of(simulation.find_unit("bowman")).size()
	if bowmen < BOWMEN:
		_spawn("bowman", BOWMEN - bowmen, $Lookout, BOWMEN)
	if wave + 1 == WAVES.size():
		_spawn("boss", 1, $Lair, 1)


func _spawn(unit: String, count: int, at: Node3D, columns: int) -> void:
	var placement: Dictionary = {position = at.position, yaw = at.rotation.y, team = UNDEAD, columns = columns}
	world.simulation.spawn(unit, count, placement.merged({spacing = 0.9}))
