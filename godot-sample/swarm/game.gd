extends Node2D
## The built-in swarm, in 2D. The hero's weapons work by themselves, and it runs in a ring unless you steer it.

const Arguments: GDScript = preload("../menu/arguments.gd")
const SECONDS_TO_WIN: int = 90
const HELP: String = "Last until dawn. WASD steers. Each hundred gems make your weapons stronger."
const HERO_SCALE: float = 1.7
## The content's hero is made to last through a benchmark. Here it has so much health, and does not heal.
const HEALTH: float = 150.0
## Metres ahead of the hero to which it is sent while it is steered, and the ticks between those orders.
const STRIDE: float = 4.0
const ORDER_TICKS: int = 5
## Metres, as in the content.
const AURA: float = 4.0
const LIGHTNING_TICKS: int = 6
## Pixels from an agent's feet up to its chest.
const CHEST: Vector2 = Vector2(0, -7)

var hero: int = 0

var _lightning: PackedVector2Array = []
var _lightning_ticks: int = 0

@onready var world: ThrongWorld = $World
@onready var crowd: ThrongCrowd2D = $World/Crowd
@onready var camera: Camera2D = $Camera


func _ready() -> void:
	world.ticked.connect(_on_ticked)
	world.event_received.connect(_on_event)
	$Aura.draw.connect(_draw_aura)
	$Lightning.draw.connect(_draw_lightning)


func _process(_delta: float) -> void:
	if is_alive():
		var place: PackedFloat32Array = world.simulation.get_transforms([hero], clampf(world.alpha, 0.0, 1.0))
		camera.position = world.to_pixels(Vector3(place[3], place[7], place[11]))
	$Aura.queue_redraw()
	$Lightning.queue_redraw()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().change_scene_to_file("res://menu/menu.tscn")


func is_alive() -> bool:
	return hero != 0 and not world.simulation.get_agent(hero).get("dying", true)


func _on_ticked() -> void:
	var simulation: ThrongSimulation = world.simulation
	var info: Dictionary = simulation.get_info()
	var seconds_left: int = SECONDS_TO_WIN - floori(float(info.tick) / info.tick_rate)
	_lightning_ticks -= 1
	if hero == 0:
		hero = simulation.get_agents_of("hero")[0]
		crowd.set_agent_scale([hero], HERO_SCALE)
		simulation.remove_effect([hero], "vigour")
		simulation.set_health([hero], [HEALTH])
	if not is_alive() or seconds_left <= 0:
		_end()
	elif info.tick % ORDER_TICKS == 1:
		var own: Dictionary = simulation.get_agent(hero)
		var gems: float = simulation.read_stat([hero], "gems")[0]
		var imps: int = simulation.get_living()[simulation.find_team("swarm")]
		%Status.text = (
			"Health %d    Gems %d    Swarm %d    %d s to go\n%s" % [own.health, gems, imps, seconds_left, HELP]
		)
		var stick: Vector2 = Input.get_vector("left", "right", "forward", "back")
		if stick != Vector2.ZERO:
			world.move_to([hero], own.position + STRIDE * Vector3(stick.x, 0, stick.y))


func _end() -> void:
	%Status.text = "Dawn has come. You have won." if is_alive() else "You have fallen."
	world.paused = true
	if Arguments.has("demo"):
		print("won with %d health" % world.simulation.get_agent(hero).health if is_alive() else "lost")
		get_tree().quit()


func _on_event(event: Dictionary) -> void:
	if event.kind != ThrongWorld.Event.DAMAGE or not is_alive():
		return
	# The hero's second attack.
	var lightning: int = world.simulation.find_unit("hero") << 16 | 2
	var points: PackedVector2Array = [camera.position + CHEST]
	for at: int in event.agents.size():
		if event.details[at] == lightning:
			points.append(world.to_pixels(event.positions[at]) + CHEST)
	if points.size() > 1:
		_lightning = points
		_lightning_ticks = LIGHTNING_TICKS


func _draw_aura() -> void:
	if is_alive():
		var radius: float = AURA * world.pixels_per_metre
		$Aura.draw_circle(camera.position, radius, Color(1.0, 0.6, 0.2, 0.2))
		$Aura.draw_circle(camera.position, radius, Color(1.0, 0.7, 0.3), false, 1.5)


func _draw_lightning() -> void:
	if _lightning_ticks > 0:
		$Lightning.draw_polyline(_lightning, Color(0.8, 0.95, 1.0), 1.5)
