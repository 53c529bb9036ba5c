extends "suite.gd"
## Buildings and vehicles as scenes, and what a crowd does in a pause, in the fog and after a load. It needs no display.

const GAME: String = """teams = { a = {}, b = {} }
fog = { size = [200, 200], origin = [-100, -100] }
units.hut = { footprint.radius = 1, dying_seconds = 0.1 }
units.cart = { speed = 4, sight = 10 }
"""


func crowd_of(world: ThrongWorld, options: Dictionary = {}) -> ThrongCrowd:
	var shown: MeshInstance3D = MeshInstance3D.new()
	shown.mesh = BoxMesh.new()
	shown.position.y = 0.5
	var scene: PackedScene = pack(shown)
	return add(ThrongCrowd.new(), options.merged({props = {hut = scene, cart = scene}}), world)


func frames() -> void:
	for _frame: int in 2:
		await process_frame


func test_each_prop_has_a_scene_that_follows_it_until_it_dies() -> void:
	var world: ThrongWorld = world_of(GAME)
	var crowd: ThrongCrowd = crowd_of(world)
	var heard: Array = []
	crowd.prop_added.connect(func(agent: int, _scene: Node) -> void: heard.append(agent))
	crowd.prop_removed.connect(func(agent: int, _scene: Node) -> void: heard.append(-agent))
	var cart: PackedInt64Array = world.simulation.spawn("cart", 1, {})
	crowd.refresh()
	world.move_to(cart, Vector3(50, 0, 0))
	run(world, 60)
	crowd.refresh()
	var scene: Node3D = crowd.get_scene_of(cart[0])
	var wanted: Vector3 = world.simulation.get_agent(cart[0]).position + Vector3(0, 0.5, 0)
	check(wanted.x > 4.0 and scene.global_position.is_equal_approx(wanted), "it at %s" % wanted)
	check(scene.global_basis.z.distance_to(Vector3.RIGHT) < 0.01, "it to face its way")
	world.simulation.damage(cart, 1e4)
	world.step()
	await frames()
	same([heard, is_instance_valid(scene), crowd.get_scene_of(cart[0])], [[cart[0], -cart[0]], false, null])


func test_what_is_spawned_or_loaded_in_a_pause_shows() -> void:
	for pauses_tree: bool in [false, true]:
		var world: ThrongWorld = world_of(GAME, {paused = not pauses_tree})
		var crowd: ThrongCrowd = crowd_of(world)
		paused = pauses_tree
		await frames()
		var hut: PackedInt64Array = world.simulation.spawn("hut", 1, {})
		var state: PackedByteArray = world.save_state()
		await frames()
		check(crowd.get_scene_of(hut[0]) != null, "what was spawned")
		world.simulation.remove(hut)
		await frames()
		same(crowd.get_scene_of(hut[0]), null)
		world.load_state(state)
		await frames()
		check(crowd.get_scene_of(hut[0]) != null, "what was loaded")
		paused = false
		clear_stage()


func test_a_tint_does_not_outlive_a_load_and_one_set_after_it_stays() -> void:
	var world: ThrongWorld = world_of(GAME)
	var huts: PackedInt64Array = world.simulation.spawn("hut", 2, {})
	var crowds: Array = []
	world.restored.connect(func() -> void: crowds[0].set_tint(huts.slice(1), Color.BLUE))
	crowds.append(crowd_of(world))
	var tinted: Callable = func() -> Array:
		crowds[0].refresh()
		return Array(huts).map(func(hut: int) -> bool: return crowds[0].get_scene_of(hut).material_overlay != null)
	crowds[0].set_tint(huts.slice(0, 1), Color.RED)
	crowds[0].selection = huts
	world.reload()
	same(tinted.call(), [true, false])
	world.load_state(world.save_state())
	same([tinted.call(), crowds[0].selection], [[false, true], []])


func test_a_building_that_was_seen_stays_in_the_fog_and_a_cart_does_not() -> void:
	var world: ThrongWorld = world_of(GAME)
	var crowd: ThrongCrowd = crowd_of(world, {seen_by = 0})
	var scout: PackedInt64Array = world.simulation.spawn("cart", 1, {})
	var others: PackedInt64Array = world.simulation.spawn(
		"hut", 2, {team = 1, positions = [Vector3(5, 0, 0), Vector3(80, 0, 0)]}
	)
	others += world.simulation.spawn("cart", 1, {team = 1, position = Vector3(0, 0, 5)})
	var shown: Callable = func() -> Array:
		run(world, 30)
		crowd.refresh()
		return Array(others).map(func(agent: int) -> bool: return crowd.get_scene_of(agent) != null)
	same(shown.call(), [true, false, true])
	world.simulation.remove(scout)
	world.move_to(others.slice(2), Vector3(0, 0, 90))
	run(world, 30)
	same(shown.call(), [true, false, false])
	run(world, 200)
	world.load_state(world.save_state())
	crowd.reveal(others.slice(1, 2))
	same(shown.call(), [true, true, false])


func test_a_turret_node_points_at_its_target_whichever_way_its_carrier_faces() -> void:
	var text: String = """teams = { a = {}, b = {} }
units.post = { speed = 0, health = 1e6 }
units.tank = { sight = 20, attack = { name = 'gun', range = 15, turret = { turn_speed = 3 } } }"""
	var world: ThrongWorld = world_of(text)
	var body: Node3D = Node3D.new()
	for part: String in ["Turret", "Turret_gun", "Turret_gnu", "Turrets"]:
		add(Node3D.new(), {name = part}, body)
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {props = {tank = pack(body)}}, world)
	var tank: int = world.simulation.spawn("tank", 1, {yaw = -1.0})[0]
	world.simulation.spawn("post", 1, {team = 1, position = Vector3(6, 0, -8)})
	run(world, 60)
	crowd.refresh()
	expect_error(["gnu"])
	crowd.refresh()
	for part: String in ["Turret", "Turret_gun"]:
		var aim: Vector3 = crowd.get_scene_of(tank).get_node(part).global_basis.z
		check(aim.distance_to(Vector3(0.6, 0, -0.8)) < 0.01, "%s to aim, but it points along %s" % [part, aim])
	same(crowd.get_scene_of(tank).get_node("Turrets").rotation, Vector3.ZERO)


func test_one_who_is_hidden_inside_another_is_not_drawn() -> void:
	var world: ThrongWorld = world_of(GAME + "units.barn = { footprint.radius = 2, places.bay.carry.hidden = true }")
	var crowd: ThrongCrowd = crowd_of(world)
	var flat: ThrongCrowd2D = add(ThrongCrowd2D.new(), {props = {cart = preload("res://art/gem.res")}}, world)
	world.simulation.spawn("barn", 1, {position = Vector3(5, 0, 5)})
	var cart: PackedInt64Array = world.simulation.spawn("cart", 1, {position = Vector3(1, 0, 1)})
	var shown: Callable = func() -> Array:
		run(world, 90)
		crowd.refresh()
		flat.refresh()
		return [crowd.get_scene_of(cart[0]) != null, flat.drawn]
	same(shown.call(), [true, 1])
	world.claim(cart, "bay")
	same(shown.call(), [false, 0])
	world.simulation.leave_places(cart)
	same(shown.call(), [true, 1])
