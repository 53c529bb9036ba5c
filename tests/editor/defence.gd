extends Node3D
## The rules of the tower defence that driver.gd makes. It buys towers by itself, and says how the game ended.

const WAVES: PackedInt32Array = [20, 40, 80]
const PRICE: int = 15
const BASE: Vector3 = Vector3(0, 0, 40)

var _gold: int = 2 * PRICE
var _lives: int = 10
var _wave: int = 0
var _towers: PackedInt64Array = []
## The most that a turret has been seen to turn, in radians.
var _turn: float = 0.0

@onready var _world: ThrongWorld = $ThrongWorld
@onready var _crowd: ThrongCrowd = $ThrongWorld/ThrongCrowd
@onready var _creeps: ThrongSpawner = $ThrongWorld/CreepSpawner


func _ready() -> void:
	_creeps.spawned.connect(_march)
	_world.agents_died.connect(func(agents: PackedInt64Array, _by: PackedInt64Array) -> void: _gold += agents.size())
	_world.ticked.connect(_play)


func _march(agents: PackedInt64Array) -> void:
	_world.move_to(agents, BASE)


func _play() -> void:
	var simulation: ThrongSimulation = _world.simulation
	var through: PackedInt64Array = simulation.select_circle(BASE, 6.0, "red")
	_lives -= through.size()
	simulation.remove(through)
	if _gold >= PRICE:
		_gold -= PRICE
		var place: Vector3 = Vector3(12 * (_towers.size() % 2) - 6, 0, 5 * (_towers.size() >> 1) - 6)
		_towers += simulation.spawn("tower", 1, {position = place, team = "blue"})
		_crowd.selection = _towers.slice(-1)
	var scene: Node = _crowd.get_scene_of(_towers[0])
	if scene != null:
		_turn = maxf(_turn, absf(scene.get_node("Turret").rotation.y))
	if simulation.get_agents_of("creep").is_empty() and simulation.get_info().tick % 30 == 1:
		_send_a_wave()


func _send_a_wave() -> void:
	if _wave < WAVES.size() and _lives > 0:
		_creeps.spawn(WAVES[_wave])
		_wave += 1
	else:
		print(
			"won" if _lives > 0 and _turn > 1.0 else "lost", " with %d lives and %d towers" % [_lives, _towers.size()]
		)
		get_tree().quit()
