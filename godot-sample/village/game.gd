extends Node3D
## Shows the built-in village, which runs from content alone. A click follows one of its people.

const Arguments: GDScript = preload("../menu/arguments.gd")
const HELP: String = "Click someone to see what they do. WASD pans, Q and E turn, the wheel zooms."
## Metres from the pointer within which a click picks.
const PICK_REACH: float = 2.0
## Where --demo looks, from these seconds on: a hamlet, the forest, the ferries and the towers.
const TOUR: Dictionary = {
	0: Vector3(0, 0, 24), 20: Vector3(-46, 0, 62), 35: Vector3(212, 0, 15), 52: Vector3(-215, 0, 0)
}
const TOUR_SECONDS: int = 80

@onready var world: ThrongWorld = $World
@onready var crowd: ThrongCrowd = $World/Crowd
@onready var camera: Camera3D = $Camera


func _ready() -> void:
	world.ticked.connect(_show_status)
	if Arguments.has("demo"):
		world.ticked.connect(_tour)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().change_scene_to_file("res://menu/menu.tscn")
	elif event is InputEventMouseButton and event.pressed and event.button_index == MOUSE_BUTTON_LEFT:
		var chest_high: Plane = Plane(Vector3.UP, 1.0)
		var point: Variant = chest_high.intersects_ray(camera.position, camera.project_ray_normal(event.position))
		if point != null:
			crowd.selection = world.simulation.select_nearest(point, PICK_REACH, 1)


func _show_status() -> void:
	var simulation: ThrongSimulation = world.simulation
	if simulation.get_info().tick % 10 != 1:
		return
	var counts: Array = ["pine", "house", "planks", "archer", "raider"].map(
		func(unit: String) -> int: return simulation.get_agents_of(unit).size()
	)
	%Status.text = "Trees %d    Houses %d    Road %d    Archers %d    Raiders %d\n" % counts
	%Status.text += _describe(crowd.selection[0]) if not crowd.selection.is_empty() else HELP


func _describe(agent: int) -> String:
	var simulation: ThrongSimulation = world.simulation
	var own: Dictionary = simulation.get_agent(agent)
	if own.is_empty():
		return HELP
	var unit: Dictionary = simulation.get_units()[own.unit]
	var states: Array = simulation.get_tree_states(agent) if unit.animated else []
	var words: String = "%s, with %d wood" % [unit.name.capitalize(), simulation.read_stat([agent], "wood")[0]]
	# The last state is the innermost. One of a tree that another uses is named such as "sleep.go".
	return words + ": " + states[-1].name.replace(".", " > ") if not states.is_empty() else words


func _tour() -> void:
	var info: Dictionary = world.simulation.get_info()
	var seconds: int = floori(float(info.tick) / info.tick_rate)
	camera.focus = TOUR.get(seconds, camera.focus)
	if seconds == TOUR_SECONDS:
		get_tree().quit()
