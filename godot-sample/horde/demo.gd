extends Node
## Plays the horde game by itself, with the player's own controls, and quits when it is over.

## It fights its way round these, up the stairs, over the bridge and back under it, and makes its stand at the last.
const ROUTE: PackedVector3Array = [
	Vector3(-14, 0, 10),
	Vector3(-31, 0, 6),
	Vector3(-30, 0, 0),
	Vector3(30, 0, 0),
	Vector3(30, 0, -8),
	Vector3(0, 0, -8),
	Vector3(0, 0, 12),
]
## It slows down to fight when so many are in reach.
const PRESS: int = 6

var _next: int = 0
var _least_health: float = INF

@onready var _game: Node3D = get_parent()


func _physics_process(delta: float) -> void:
	var player: CharacterBody3D = _game.player
	_least_health = minf(_least_health, player.agent.get_state().get("health", INF))
	if _game.has_won() or (player.agent.agent != 0 and not player.is_alive()):
		var end: String = "won" if _game.has_won() else "lost"
		print("%s in wave %d, and was down to %d health" % [end, _game.get_wave(), _least_health])
		get_tree().quit()
	var way: Vector3 = (ROUTE[_next] - player.position) * Vector3(1, 0, 1)
	var stands: bool = _next == ROUTE.size() - 1 and way.length() < 3.0
	if way.length() < 1.0:
		_next = mini(_next + 1, ROUTE.size() - 1)
	var simulation: ThrongSimulation = _game.world.simulation
	var near: int = simulation.select_circle(player.position, player.SWING_REACH, player.ENEMIES).size()
	if stands:
		# It turns on the spot, so that its swings reach all round.
		way = -player.arm.basis.z.rotated(Vector3.UP, 0.3)
	player.arm.rotation.y = lerp_angle(player.arm.rotation.y, atan2(-way.x, -way.z), 5.0 * delta)
	Input.action_press("forward", 0.35 if stands or near >= PRESS else 1.0)
	_hold("swing", near > 0)
	_hold("stomp", near >= 2 * PRESS)


func _exit_tree() -> void:
	["forward", "swing", "stomp"].map(Input.action_release)


func _hold(action: String, is_down: bool) -> void:
	if is_down:
		Input.action_press(action)
	else:
		Input.action_release(action)
