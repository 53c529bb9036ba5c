extends SceneTree
## A program of the second release, for any project with today's add-on. It is never changed, and must always run.

const GAME: String = """
include = 'builtin:figure.toml'
teams = { blue = {}, red = {} }
fog = {}
effects.slow = { seconds = 2, modifiers.speed.scale = 0.5 }
zones.mud = { radius = 3, effects = 'slow' }
units.gun = { sight = 0, attack = { range = 50, projectile_speed = 30, flight = 'straight' } }
units.man = { machine = 'figure', speed = 4, sight = 10 }
units.wall = { footprint.size = [4, 1], height = 3 }
ground.size = [60, 60]
ground.floors = [{ at = [40, 40], size = [10, 10], height = 4 }]
ground.links = [{ name = 'ladder', from = [34, 0, 40], to = [36, 4, 40] }]
"""
const PATH: String = "user://second_release.toml"

var failures: int = 0


func _initialize() -> void:
	var file: FileAccess = FileAccess.open(PATH, FileAccess.WRITE)
	file.store_string(GAME)
	file.close()
	await process_frame
	var world: ThrongWorld = ThrongWorld.new()
	world.content = PATH
	world.paused = true
	world.threads = 1
	root.add_child(world)
	var men: PackedInt64Array = world.simulation.spawn("man", 2, {position = Vector3(10, 0, 10)})
	_orders(world, men)
	_combat(world.simulation, men)
	_ground(world.simulation, men)
	_rules(world, men)
	world.free()
	print("failures: %d" % failures)
	quit(mini(failures, 1))


func _same(found: Variant, wanted: Variant) -> void:
	if str(found) != str(wanted):
		failures += 1
		print("  FAILED: expected %s, but got %s" % [wanted, found])


func _orders(world: ThrongWorld, men: PackedInt64Array) -> void:
	var later: Dictionary = {queued = true}
	var point: Vector3 = Vector3(20, 0, 20)
	world.hold(men)
	world.halt(men, later)
	world.patrol(men, [point, Vector3(30, 0, 20)], later)
	world.guard([men[0]], men[1], 2.0, later)
	world.attack([men[0]], men[1], "", later)
	world.bombard(men, point, later)
	world.step()
	_same(world.simulation.get_tasks().size(), 6)


func _combat(simulation: ThrongSimulation, men: PackedInt64Array) -> void:
	simulation.apply_effect([men[0]], "slow", men[1])
	simulation.modify_stat([men[1]], "speed", 2.0, 1.0)
	simulation.add_zones("mud", [Vector3(50, 0, 5)], 1, 0)
	simulation.fire("gun", "", [Vector3(5, 1, 20)], [Vector3(55, 1, 20)], 0, 0)
	simulation.step()
	_same([simulation.read_stat(men, "speed"), simulation.get_effects(men[0])[0].name], [[2.0, 6.0], "slow"])
	_same([simulation.get_zones()[0].centre, simulation.get_missiles(1.0).position.size()], [Vector3(50, 0, 5), 1])
	_same([simulation.get_fog(1).cells.count(255), simulation.select_planes([], -1, 1)], [0, []])


func _ground(simulation: ThrongSimulation, men: PackedInt64Array) -> void:
	_same(simulation.select_cone(Vector3(0, 1, 10), Vector3.RIGHT, 0.5, 20.0).size(), 2)
	_same(simulation.select_capsule(Vector3(5, 1, 30), Vector3(15, 1, 30), 1.0), [])
	_same(simulation.sweep_sphere(Vector3(1, 1, 10), Vector3(20, 1, 10), 1.0).agent in men, true)
	_same(simulation.footprint_fits(simulation.find_unit("wall"), Vector3(20, 0, 30), 0), true)
	simulation.set_links("ladder", false)
	_same(simulation.is_link_open("ladder"), false)


func _rules(world: ThrongWorld, men: PackedInt64Array) -> void:
	var simulation: ThrongSimulation = world.simulation
	var keep: Callable = func(events: Array[Dictionary]) -> void:
		for event: Dictionary in events:
			if event.kind == ThrongWorld.Event.CUSTOM:
				simulation.set_game_state("spent", event.data)
				simulation.set_agent_state(men, "price", 1, event.data)
	world.rules.connect(keep)
	simulation.send_custom(7, [], [42])
	world.step()
	_same([simulation.get_game_state("spent"), simulation.get_agent_states(men, "price", 1)], [[42], [42, 42]])
	world.rules.disconnect(keep)
