extends Node
## Gold, and what it buys. These are the game's own rules: they run on every peer, from the tick's events alone.

enum Purchase { WALL, RECRUITS }

const FIRST_GOLD: int = 300
const GOLD_PER_SECOND: int = 2
const WALL_PRICE: int = 20
const RECRUITS_PRICE: int = 200
const RECRUITS: int = 100
## In one drag.
const MOST_WALLS: int = 20

@export var world: ThrongWorld
## Where each team's recruits appear.
@export var musters: Array[Node3D] = []


func _ready() -> void:
	world.rules.connect(_apply_rules)


## The first player is red, whose index is 1.
func get_team_of(player: int) -> int:
	return 1 - player


## By team. It is the game's own state, so saves and lockstep have it.
func get_gold() -> PackedInt32Array:
	var state: PackedByteArray = world.simulation.get_game_state("gold")
	return state.to_int32_array() if not state.is_empty() else PackedInt32Array([FIRST_GOLD, FIRST_GOLD])


## The places are worked out here and sent, so that no peer's arithmetic can differ.
func order_wall(from: Vector3, to: Vector3) -> void:
	var length: float = world.simulation.get_units()[world.simulation.find_unit("wall")].size.x
	var along: Vector3 = ((to - from) * Vector3(1, 0, 1)).normalized()
	for piece: int in clampi(roundi(from.distance_to(to) / length), 1, MOST_WALLS):
		# A hand apart, as footprints that touch would not fit.
		var place: Vector3 = from + along * (length + 0.1) * (piece + 0.5)
		var numbers: PackedFloat32Array = [place.x, place.y, place.z, atan2(-along.z, along.x)]
		world.simulation.send_custom(Purchase.WALL, [], numbers.to_byte_array())


func order_recruits() -> void:
	world.simulation.send_custom(Purchase.RECRUITS, [], [])


func _apply_rules(events: Array[Dictionary]) -> void:
	var simulation: ThrongSimulation = world.simulation
	var info: Dictionary = simulation.get_info()
	var gold: PackedInt32Array = get_gold()
	for team: int in gold.size() if info.tick % info.tick_rate == 0 else 0:
		gold[team] += GOLD_PER_SECOND
	for event: Dictionary in events:
		if event.kind == ThrongWorld.Event.DEATH:
			for team: int in simulation.read_agents(event.agents, ["team"]).team:
				gold[1 - team] += 1
		elif event.kind == ThrongWorld.Event.CUSTOM and event.request < gold.size():
			var team: int = get_team_of(event.request)
			gold[team] -= _buy(event, team, gold[team])
	simulation.set_game_state("gold", gold.to_byte_array())


## Returns what it cost.
func _buy(event: Dictionary, team: int, gold: int) -> int:
	var simulation: ThrongSimulation = world.simulation
	if event.id == Purchase.RECRUITS and gold >= RECRUITS_PRICE:
		var placement: Dictionary = {team = team, position = musters[team].position, yaw = musters[team].rotation.y}
		return RECRUITS_PRICE if simulation.spawn("swordsman", RECRUITS, placement) else 0
	if event.id == Purchase.WALL and gold >= WALL_PRICE and event.data.size() == 16:
		var numbers: PackedFloat32Array = event.data.to_float32_array()
		var place: Vector3 = Vector3(numbers[0], numbers[1], numbers[2])
		if simulation.footprint_fits(simulation.find_unit("wall"), place, numbers[3]):
			return WALL_PRICE if simulation.spawn("wall", 1, {team = team, position = place, yaw = numbers[3]}) else 0
	return 0
