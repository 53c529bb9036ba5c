extends CharacterBody3D
## The hero. Godot's physics moves it, and its ThrongAgent shows it to the crowd.

signal struck(stomps: bool)

const SPEED: float = 7.0
## Seconds.
const LOOK_AHEAD: float = 0.1
const JUMP_SPEED: float = 6.5
const SWING_SECONDS: float = 0.45
const SWING_REACH: float = 3.4
## Radians to either side.
const SWING_ANGLE: float = 1.4
const STOMP_SECONDS: float = 4.0
const STOMP_REACH: float = 9.0
const DAMAGE: float = 40.0
## Health for each one that it kills.
const LEECH: float = 0.15
## The bit of the team "undead".
const ENEMIES: int = 1 << 1

## Seconds until it can do each again.
var swing_wait: float = 0.0
var stomp_wait: float = 0.0

@onready var agent: ThrongAgent = $Agent
@onready var arm: SpringArm3D = $Arm
@onready var _clips: AnimationPlayer = $Hero/AnimationPlayer


func _ready() -> void:
	agent.restored.connect(func() -> void: global_position = agent.get_state().position)
	agent.died.connect(_clips.play.bind("death"))
	agent.world.agents_died.connect(_on_died)
	arm.add_excluded_object(get_rid())


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		arm.rotation.y -= 0.003 * event.relative.x
		arm.rotation.x = clampf(arm.rotation.x - 0.003 * event.relative.y, -1.3, 0.1)


func _physics_process(delta: float) -> void:
	arm.position = position + Vector3.UP * 2.0
	if not is_alive():
		return
	swing_wait -= delta
	stomp_wait -= delta
	_move(delta)
	if Input.is_action_pressed("stomp") and stomp_wait <= 0.0:
		stomp_wait = STOMP_SECONDS
		_strike(true)
		_show_stomp()
	elif Input.is_action_pressed("swing") and swing_wait <= 0.0:
		_strike(false)
	if swing_wait <= 0.0:
		var is_moving: bool = Vector2(velocity.x, velocity.z).length() > 0.5
		_clips.play("run" if is_moving else "idle", 0.15, 1.8 if is_moving else 1.0)


## What any hero's swing or stomp does to the horde.
static func strike(simulation: ThrongSimulation, hero: int, place: Vector3, forward: Vector3, stomps: bool) -> void:
	var angle: float = PI if stomps else SWING_ANGLE
	var reach: float = STOMP_REACH if stomps else SWING_REACH
	var victims: PackedInt64Array = simulation.select_cone(place + Vector3.UP, forward, angle, reach, ENEMIES)
	var shoves: PackedVector3Array = []
	for other: Vector3 in simulation.read_agents(victims, ["position"]).position:
		shoves.append((8.0 if stomps else 3.0) * (place.direction_to(other) + 0.6 * Vector3.UP))
	if not victims.is_empty():
		simulation.toss(victims, shoves)
		simulation.damage(victims, DAMAGE, hero)


static func leech(simulation: ThrongSimulation, hero: int, killers: PackedInt64Array) -> void:
	if hero != 0 and hero in killers:
		simulation.heal([hero], LEECH * killers.count(hero))


func is_alive() -> bool:
	return not agent.get_state().get("dying", true)


func _move(delta: float) -> void:
	var stick: Vector2 = Input.get_vector("left", "right", "forward", "back")
	var wish: Vector3 = SPEED * Vector3(stick.x, 0, stick.y).rotated(Vector3.UP, arm.rotation.y)
	if not wish.is_zero_approx():
		rotation.y = lerp_angle(rotation.y, atan2(wish.x, wish.z), 14.0 * delta)
		# The crowd holds it up, as walls do.
		var end: Vector3 = agent.get_simulation().slide(agent.agent, position + wish * LOOK_AHEAD, ENEMIES)
		wish = ((end - position) / LOOK_AHEAD).limit_length(SPEED)
	var jumps: bool = is_on_floor() and Input.is_action_just_pressed("jump")
	velocity = Vector3(wish.x, JUMP_SPEED if jumps else velocity.y + get_gravity().y * delta, wish.z)
	move_and_slide()


func _strike(stomps: bool) -> void:
	swing_wait = SWING_SECONDS
	_clips.play("attack", 0.05, 1.6)
	_clips.seek(0.3)
	struck.emit(stomps)
	if not agent.get_simulation().is_client():
		strike(agent.get_simulation(), agent.agent, position, basis.z, stomps)


func _show_stomp() -> void:
	var ring: MeshInstance3D = $Ring
	var tween: Tween = create_tween()
	ring.show()
	tween.tween_property(ring, "scale", Vector3(STOMP_REACH, 2, STOMP_REACH), 0.25).from(Vector3.ONE)
	tween.tween_callback(ring.hide)


func _on_died(_agents: PackedInt64Array, killers: PackedInt64Array) -> void:
	if not agent.get_simulation().is_client():
		leech(agent.get_simulation(), agent.agent, killers)
