extends "suite.gd"
## Stats, effects, zones, missiles, fog and buildings, as GDScript sees them.

const FIGURE: PackedScene = preload("res://art/figure.glb")
const GAME: String = """
include = "builtin:figure.toml"
teams = { a = {}, b = {} }
ground.size = [100, 100]
fog = {}
effects.slow = { seconds = 2, modifiers.speed.scale = 0.5 }
zones.mud = { radius = 3, effects = "slow" }
units.man = { machine = "figure", speed = 4, sight = 10 }
units.wall = { footprint.size = [4, 1], height = 3 }
units.gun = { sight = 0, attack = { range = 50, projectile_speed = 30, flight = "straight" } }
"""

var world: ThrongWorld
var simulation: ThrongSimulation


func set_up() -> void:
	world = world_of(GAME, {models = models_of(FIGURE)})
	simulation = world.simulation


func spawn(unit: String, team: int, x: float, z: float) -> int:
	return simulation.spawn(unit, 1, {team = team, position = Vector3(x, 0, z)})[0]


func test_an_effect_changes_a_stat_and_is_listed() -> void:
	set_up()
	var men: PackedInt64Array = [spawn("man", 0, 10, 10), spawn("man", 0, 20, 10)]
	simulation.apply_effect([men[0]], "slow", men[1])
	simulation.add_zones("mud", [Vector3(50, 0, 50)], 1, 0)
	run(world, 30)
	same([simulation.read_stat(men, "speed"), simulation.get_effect_names()], [[2.0, 4.0], ["slow"]])
	var effect: Dictionary = simulation.get_effects(men[0])[0]
	same([effect.name, effect.source, absf(effect.seconds_left - 1.0) < 0.05], ["slow", men[1], true])
	same([simulation.get_zones()[0].centre, "speed" in simulation.get_stat_names()], [Vector3(50, 0, 50), true])
	simulation.read_stat(men, "sped")
	expect_error(["/World", "did you mean"])


func test_the_referee_names_one_who_shakes() -> void:
	set_up()
	world.referee = true
	var man: int = spawn("man", 0, 10, 10)
	simulation.shove([man], [Vector3(-10, 0, 0)])
	for tick: int in 300:
		simulation.shove([man], [Vector3(20 if tick % 2 == 0 else -20, 0, 0)])
		run(world, 1)
	expect_error(["/World", "the referee has a finding in tick", "man", "shakes"])


func test_fog_hides_an_enemy_from_queries_and_from_the_crowd() -> void:
	set_up()
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {seen_by = 0}, world)
	var seen: PackedInt64Array = [spawn("man", 0, 10, 10), spawn("man", 1, 15, 10)]
	spawn("man", 1, 80, 80)
	run(world, 20)
	crowd.refresh()
	same([crowd.drawn, simulation.select_planes([], -1, 0)], [2, seen])
	var fog: Dictionary = simulation.get_fog(0)
	var cell: Vector2i = Vector2i((Vector2(10, 10) - fog.area.position) / fog.area.size.x * fog.columns)
	same([fog.cells[cell.y * fog.columns + cell.x], fog.cells[-1]], [255, 0])
	crowd.seen_by = -1
	crowd.refresh()
	same(crowd.drawn, 3)


func test_a_missile_is_where_its_speed_has_taken_it() -> void:
	set_up()
	simulation.fire("gun", "", [Vector3(10, 1, 10)], [Vector3(60, 1, 10)], 0, 0)
	run(world, 10)
	var missiles: Dictionary = simulation.get_missiles(1.0)
	check(missiles.position[0].distance_to(Vector3(20, 1, 10)) < 1.01, "10 m of flight, but got %s" % missiles)
	var rows: PackedFloat32Array = simulation.get_missile_transforms(1.0)[simulation.find_unit("gun")]
	same([rows[2], rows[3]], [-1.0, missiles.position[0].x])


func test_buildings_take_room_and_shapes_find_agents() -> void:
	set_up()
	var wall: int = simulation.find_unit("wall")
	spawn("wall", 0, 50, 50)
	var men: PackedInt64Array = [spawn("man", 0, 10, 10), spawn("man", 1, 12, 10)]
	world.step()
	same(
		[
			simulation.footprint_fits(wall, Vector3(52, 0, 50), 0),
			simulation.footprint_fits(wall, Vector3(52, 0, 55), 0)
		],
		[false, true]
	)
	same(simulation.get_units()[wall].size, Vector3(4, 3, 1))
	same(simulation.select_cone(Vector3(11, 1, 10), Vector3.RIGHT, 0.5, 5.0), [men[1]])
	same(simulation.select_capsule(Vector3(10, 1, 5), Vector3(10, 1, 15), 0.5), [men[0]])
	same(simulation.sweep_sphere(Vector3(20, 1, 10.6), Vector3(0, 1, 10.6), 0.5).agent, men[1])
	check(simulation.slide(men[0], Vector3(11.9, 0, 10)).x < 11.3, "to be held up a man's width away")
