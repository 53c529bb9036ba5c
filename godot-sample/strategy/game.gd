extends Node3D
## A siege. The first player commands the red army, and a second can take the blue one, which holds the castle.
##
## After [code]--[/code] it takes --agents=N, --character=FILE.glb, --hide=MESH,MESH and --demo, and match.gd takes
## more.

## Something for the player to read.
signal said(text: String)

const Arguments: GDScript = preload("../menu/arguments.gd")
const Saves: GDScript = preload("../menu/saves.gd")
const SAVE: String = "user://siege.save"
const BLUE: int = 0
const RED: int = 1
## An army has won when it is so many times as large as the other.
const ODDS_TO_WIN: int = 8
const CHARACTER_HEIGHT: float = 1.8

@onready var world: ThrongWorld = $World
@onready var crowd: ThrongCrowd = $World/Crowd
@onready var camera: Camera3D = $Camera
@onready var commander: Control = $Commander
@onready var treasury: Node = $Treasury


func _enter_tree() -> void:
	$World.agents = int(Arguments.get_value("agents", "0"))
	if not Arguments.get_value("character").is_empty():
		_use_character(Arguments.get_value("character"))


func _ready() -> void:
	take_side(0)
	if Arguments.has("demo"):
		add_child(preload("demo.gd").new())


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().change_scene_to_file("res://menu/menu.tscn")


func take_side(player: int) -> void:
	commander.team = treasury.get_team_of(player)
	crowd.seen_by = commander.team
	camera.yaw = PI + 0.3 if commander.team == RED else 0.3
	camera.focus = Vector3(0, 0, -80 if commander.team == RED else 30)


## The team that has won, or -1.
func get_winner() -> int:
	var living: PackedInt32Array = world.simulation.get_living()
	for team: int in [BLUE, RED]:
		if living[team] > ODDS_TO_WIN * living[1 - team]:
			return team
	return -1


## With 0, the armies are as large as the content has them.
func restart(agents: int) -> void:
	world.agents = agents
	world.start()


func save_game() -> void:
	var error: Error = Saves.write(SAVE, PackedInt32Array([world.agents]).to_byte_array() + world.save_state())
	said.emit("Saved." if error == OK else "Cannot save: %s." % error_string(error))


func load_game() -> void:
	var saved: PackedByteArray = Saves.read(SAVE)
	if saved.size() <= 4:
		said.emit("There is no save.")
		return
	restart(saved.decode_s32(0))
	said.emit("Loaded." if world.load_state(saved.slice(4)) else "The save is from other content.")


## The swordsmen become that character, at a man's height.
func _use_character(path: String) -> void:
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	if document.append_from_file(path, state) != OK:
		push_error("Cannot read %s; using the built-in figure" % path)
		return
	var root: Node = document.generate_scene(state)
	var model: ThrongModel = $World.find_model("figure")
	model.scene = PackedScene.new()
	model.scene.pack(root)
	model.hidden_meshes = Arguments.get_value("hide").split(",")
	model.height = CHARACTER_HEIGHT
	$World/Crowd.team_tint = 0.3
	root.free()
