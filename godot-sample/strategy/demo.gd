extends Node
## Plays the red army by itself, and quits when the siege is over.

const FIGHT: Dictionary = {interruptible = true, unreachable = ThrongTask.Unreachable.NEAREST}
const FOOT: PackedStringArray = ["swordsman", "spearman", "giant", "rider", "healer", "archer"]
const MOST_SECONDS: int = 600
## For the camera: a second, where it looks then, how far off it is, and its yaw.
const SHOTS: Array[Array] = [
	[0, Vector3(0, 0, -80), 60.0, 3.5],
	[16, Vector3(0, 0, -52), 42.0, 3.9],
	[36, Vector3(0, 0, -5), 46.0, 3.7],
	[62, Vector3(-12, 3, 36), 40.0, 3.5],
	[100, Vector3(0, 3, 48), 52.0, 2.9],
]

@onready var _game: Node3D = get_parent()
@onready var _world: ThrongWorld = _game.world


func _ready() -> void:
	_world.ticked.connect(_on_ticked)
	_game.said.emit.call_deferred("A script is playing.")


func _process(delta: float) -> void:
	var second: int = _get_second()
	var shot: Array = SHOTS.filter(func(own: Array) -> bool: return own[0] <= second)[-1]
	var camera: Camera3D = _game.camera
	camera.focus = camera.focus.lerp(shot[1], 0.6 * delta)
	camera.distance = lerpf(camera.distance, shot[2], 0.6 * delta)
	camera.yaw = lerpf(camera.yaw, shot[3], 0.3 * delta)


func _get_second() -> int:
	var info: Dictionary = _world.simulation.get_info()
	return floori(float(info.tick) / info.tick_rate)


func _on_ticked() -> void:
	var info: Dictionary = _world.simulation.get_info()
	var second: int = _get_second()
	if info.tick % info.tick_rate != 0:
		return
	if _game.get_winner() >= 0 or second == MOST_SECONDS:
		print("%s after %d s" % ["won" if _game.get_winner() == _game.RED else "lost", second])
		get_tree().quit()
	elif second == 1:
		_march()
	elif second == 45:
		_storm()
	elif second >= 90 and second % 10 == 0:
		_hunt()
		_game.treasury.order_recruits()


func _march() -> void:
	_game.treasury.order_wall(Vector3(-24, 0, -150), Vector3(24, 0, -150))
	_form(["swordsman", "healer"], Vector3(0, 0, -12), 70.0)
	_form(["archer"], Vector3(0, 0, -30), 70.0)
	_form(["catapult"], Vector3(0, 0, -66), 60.0)
	_world.form_up(_army(["rider"]), Vector3(-60, 0, -5), 0.0, ThrongTask.Formation.WEDGE, FIGHT)
	_world.move_to(_army(["giant"]), Vector3(0, 0, 0), FIGHT)
	_world.move_to(_army(["spearman"]), Vector3(55, 0, 5), FIGHT)
	_world.move_to(_army(["ram", "climber"]), Vector3(-35, 0, -10), FIGHT)


func _storm() -> void:
	for gate: int in _world.simulation.get_agents_of(_world.simulation.find_unit("gate")):
		_world.chase(_army(["ram"]), gate, {queued = true})
	_world.move_to(_army(["climber"]), Vector3(-40, 6, 43), FIGHT)
	_form(["swordsman", "healer"], Vector3(0, 0, 24), 70.0)
	_form(["archer"], Vector3(0, 0, 8), 70.0)
	_form(["catapult"], Vector3(0, 0, -30), 60.0)


## Everyone goes after an enemy that can be seen, or else looks in the castle's yard.
func _hunt() -> void:
	var seen: PackedInt64Array = _world.simulation.select_planes([], 1 << _game.BLUE, _game.RED)
	var places: PackedVector3Array = _world.simulation.read_agents(seen, ["position"]).position
	var who: PackedInt64Array = _army(Array(FOOT) + ["climber"])
	_world.move_to(who, places[-1] if not places.is_empty() else Vector3(0, 0, 90), FIGHT)


func _form(units: Array, point: Vector3, width: float) -> void:
	_world.form_up(_army(units), point, 0.0, ThrongTask.Formation.LINE, FIGHT.merged({width = width}))


func _army(units: Array) -> PackedInt64Array:
	var agents: PackedInt64Array = []
	for unit: String in units:
		agents += _world.simulation.get_agents_of(_world.simulation.find_unit(unit), 1 << _game.RED)
	return agents
