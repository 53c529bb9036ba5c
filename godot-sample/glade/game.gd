extends Node2D
## A 2D game: outlast a swarm that grows. Tiles are its ground, and the mouse lays walls and mud on them.

const Arguments: GDScript = preload("../menu/arguments.gd")
const Land: GDScript = preload("land.gd")
const SECONDS_TO_WIN: int = 60
## Each wave is so many imps larger than the one before it.
const GROWTH: int = 40
const WAVE_SECONDS: int = 5
## Pixels a second.
const SPEED: float = 80.0
const BURST_SECONDS: float = 1.1
## Metres.
const BURST_REACH: float = 3.2
const BURST_DAMAGE: float = 20.0
## The bit of the team "swarm".
const ENEMIES: int = 1 << 1
const HELP: String = "Last a minute. WASD moves. The left button lays walls, and the right one mud."

var _burst_wait: float = 0.0

@onready var world: ThrongWorld = $World
@onready var land: Land = %Land
@onready var ranger: ThrongAgent2D = %Ranger


func _ready() -> void:
	world.ticked.connect(_send_waves)


func _process(delta: float) -> void:
	if world.simulation == null or ranger.agent == 0:
		return
	var is_over: bool = has_won() or not is_alive()
	%Status.text = (
		"Health %d    Imps %d    " % [ranger.get_state().get("health", 0.0), world.simulation.get_living()[1]]
	)
	%Status.text += "%d s to go\n%s" % [SECONDS_TO_WIN - get_seconds(), HELP]
	if is_over:
		%Status.text = "Dawn has come. You have won." if has_won() else "You have fallen."
		world.paused = has_won()
	else:
		_move(delta)
		_burst(delta)
	if is_over and Arguments.has("demo"):
		print("won" if has_won() else "lost", " after %d s" % get_seconds())
		get_tree().quit()
	queue_redraw()


func _draw() -> void:
	var spread: float = 4.0 * (1.0 - _burst_wait / BURST_SECONDS)
	if spread < 1.0 and is_alive():
		var radius: float = spread * BURST_REACH * world.pixels_per_metre
		draw_circle(ranger.position, radius, Color(1.0, 0.95, 0.6, 0.35))


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().change_scene_to_file("res://menu/menu.tscn")
	elif event is InputEventMouse and event.button_mask & (MOUSE_BUTTON_MASK_LEFT | MOUSE_BUTTON_MASK_RIGHT) != 0:
		var cell: Vector2i = land.local_to_map(land.make_input_local(event).position)
		if cell != land.local_to_map(ranger.position):
			land.lay(cell, Land.Tile.WALL if event.button_mask & MOUSE_BUTTON_MASK_LEFT != 0 else Land.Tile.MUD)


func get_seconds() -> int:
	var info: Dictionary = world.simulation.get_info()
	return floori(float(info.tick) / info.tick_rate)


func is_alive() -> bool:
	return not ranger.get_state().get("dying", true)


func has_won() -> bool:
	return is_alive() and get_seconds() >= SECONDS_TO_WIN


func _move(delta: float) -> void:
	var stick: Vector2 = Input.get_vector("left", "right", "forward", "back")
	if Arguments.has("demo"):
		stick = 0.4 * Vector2.from_angle(world.simulation.get_info().tick / 20.0)
	# Walls, water and the swarm hold her up.
	var wish: Vector3 = world.to_metres(ranger.position + SPEED * stick * delta)
	ranger.position = world.to_pixels(world.simulation.slide(ranger.agent, wish, ENEMIES))


func _burst(delta: float) -> void:
	_burst_wait -= delta
	if _burst_wait > 0.0:
		return
	var struck: PackedInt64Array = world.simulation.select_circle(
		world.to_metres(ranger.position), BURST_REACH, ENEMIES
	)
	if not struck.is_empty():
		_burst_wait = BURST_SECONDS
		world.simulation.damage(struck, BURST_DAMAGE, ranger.agent)


func _send_waves() -> void:
	var info: Dictionary = world.simulation.get_info()
	if info.tick % (WAVE_SECONDS * info.tick_rate) == 1:
		var wave: int = floori(float(get_seconds()) / WAVE_SECONDS)
		%Dens.get_child(wave % %Dens.get_child_count()).spawn(GROWTH * (wave + 2))
