extends Node
## Plays the tower defence of docs/tutorial-godot.md with the mouse, and says how it ended. It is an autoload.
##
## With --idle it builds nothing.

## Where it builds, in this order. The first is in a wall, where the game must refuse.
const SITES: PackedVector3Array = [
	Vector3(-12, 0, 0),
	Vector3(-20, 0, 14),
	Vector3(-6, 0, 16),
	Vector3(4, 0, -2),
	Vector3(4, 0, -15),
	Vector3(-7, 0, 2),
	Vector3(20, 0, -14),
	Vector3(7, 0, 4),
]
const MOST_SECONDS: int = 400

var _clicks: int = 0
## The most that a turret has been seen to turn, in radians.
var _turn: float = 0.0


func _ready() -> void:
	# With no display, the window is tiny.
	get_window().size = Vector2i(1152, 648)


func _process(_delta: float) -> void:
	var game: Node3D = get_tree().current_scene
	var simulation: ThrongSimulation = game.world.simulation
	for turret: Node3D in game.find_children("Turret", "Node3D", true, false):
		_turn = maxf(_turn, absf(turret.rotation.y))
	if game.world.paused or simulation.get_info().tick > MOST_SECONDS * simulation.get_info().tick_rate:
		var towers: int = simulation.get_agents_of("tower").size()
		var is_right: bool = _turn > 1.0 and towers == maxi(_clicks, 1)
		var status: String = game.get_node("Status").text.replace("\n", "    ")
		print("%s: %s    Towers %d" % ["played" if is_right else "went wrong", status, towers])
		get_tree().quit()
	elif game.gold >= game.TOWER_PRICE and _clicks < SITES.size() and "--idle" not in OS.get_cmdline_user_args():
		_click(get_viewport().get_camera_3d().unproject_position(SITES[_clicks]))
		_clicks += 1


func _click(pixel: Vector2) -> void:
	var event: InputEventMouseButton = InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.pressed = true
	event.position = pixel
	get_viewport().push_input(event, true)
