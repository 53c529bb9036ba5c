extends "suite.gd"
## Ground that comes from a scene, and what a world does about its files and its saves.

const GAME: String = "units.man = {}\nunits.hero = { host_moved = true }\n"


## A level with the default settings, baked from boxes. Each is a centre and a size.
func level_of(boxes: Array) -> NavigationRegion3D:
	var region: NavigationRegion3D = add(NavigationRegion3D.new(), {navigation_mesh = NavigationMesh.new()})
	var source: NavigationMeshSourceGeometryData3D = NavigationMeshSourceGeometryData3D.new()
	for box: Array in boxes:
		var mesh: BoxMesh = BoxMesh.new()
		mesh.size = box[1]
		var shown: MeshInstance3D = add(MeshInstance3D.new(), {mesh = mesh, position = box[0]}, region)
		shown.rotation.z = box[2] if box.size() > 2 else 0.0
		source.add_faces(mesh.get_faces(), shown.transform)
	NavigationServer3D.bake_from_source_geometry_data(region.navigation_mesh, source)
	return region


func test_feet_touch_the_visible_floor_at_any_height() -> void:
	for top: float in [0.0, 0.1, 1.37]:
		var world: ThrongWorld = world_of(GAME, {level = level_of([[Vector3(0, top - 0.5, 0), Vector3(20, 1, 20)]])})
		var man: int = world.simulation.spawn("man", 1, {})[0]
		world.step()
		var height: float = world.simulation.get_agent(man).position.y
		check(absf(height - top) < 0.01, "a height of %f, but got %f" % [top, height])
		clear_stage()


## A floor, and 4 m over it a deck.
func two_floors() -> NavigationRegion3D:
	return level_of([[Vector3(0, -0.5, 0), Vector3(40, 1, 40)], [Vector3(0, 3.9, 0), Vector3(20, 0.2, 8)]])


## Where one who is sent from a point to another is, when its task has ended.
func walk(world: ThrongWorld, from: Vector3, to: Vector3) -> Vector3:
	var man: PackedInt64Array = world.simulation.spawn("man", 1, {position = from})
	var task: ThrongTask = world.move_to(man, to)
	for _tick: int in 900:
		if not task.has_ended:
			world.step()
	var end: Vector3 = world.simulation.get_agent(man[0]).position
	world.simulation.remove(man)
	return end


func test_agents_pass_under_a_deck_and_climb_to_it_by_a_link_while_that_is_open() -> void:
	var level: NavigationRegion3D = two_floors()
	var ends: Dictionary = {start_position = Vector3(8, 0, 5), end_position = Vector3(8, 4, 3)}
	add(NavigationLink3D.new(), ends.merged({name = "Ladder", enabled = false}), level).set_meta("seconds", 2)
	var world: ThrongWorld = world_of(GAME, {level = level})
	var below: Vector3 = Vector3(0, 0, 10)
	var above: Vector3 = Vector3(0, 4, 0)
	check(walk(world, below, Vector3.ZERO).length() < 0.6, "a way under the deck")
	check(walk(world, below, above).y < 0.1, "no way up")
	world.simulation.set_links("Ladder", true)
	check(walk(world, below, above).distance_to(above) < 0.6, "a way up")
	same([world.simulation.is_link_open("Ladder"), world.simulation.get_link_ends()[1]], [true, ends.end_position])
	same(world.simulation.get_floor_at(Vector3(1, 3, 1)), Vector3(1, 4, 1))
	check(world.simulation.cast_ground(Vector3(0, 9, 0), Vector3(0, -1, 0)).distance_to(above) < 0.05, "a ray to stop")


func test_obstacles_block_the_ground_and_a_bad_link_is_named() -> void:
	var level: NavigationRegion3D = two_floors()
	add(NavigationObstacle3D.new(), {position = Vector3(-12, 0, 12), radius = 2.0}, level)
	var corners: PackedVector3Array = [Vector3(0, 0, -1), Vector3(6, 0, -1), Vector3(6, 0, 1), Vector3(0, 0, 1)]
	add(
		NavigationObstacle3D.new(),
		{position = Vector3(12, 0, 15), rotation = Vector3(0, PI / 2, 0), vertices = corners},
		level
	)
	var world: ThrongWorld = world_of(GAME, {level = level})
	var points: Array = [Vector3(-12, 0, 13.5), Vector3(-12, 0, 16), Vector3(12, 0, 10), Vector3(16, 0, 15)]
	same(points.map(world.simulation.is_walkable), [false, true, false, true])
	add(NavigationLink3D.new(), {name = "Rope"}, level).set_meta("motion", "swing")
	check('Rope: `motion`: the choice "swing"' in world.check().errors[0], "the link's name in %s" % world.check())


func test_an_obstacle_gives_its_height_to_a_wall_that_is_only_a_gap_in_the_mesh() -> void:
	var level: NavigationRegion3D = level_of(
		[[Vector3(0, -0.5, 0), Vector3(40, 1, 40)], [Vector3(0, 1, 0), Vector3(1, 2, 30)]]
	)
	var is_stopped: Callable = func(height: float) -> bool:
		var simulation: ThrongSimulation = world_of(GAME, {level = level}).simulation
		return simulation.cast_ground(Vector3(-8, height, 0), Vector3(8, height, 0)) != null
	same([1.0, 3.0].map(is_stopped), [true, true])
	var corners: PackedVector3Array = [Vector3(-1, 0, -15), Vector3(1, 0, -15), Vector3(1, 0, 15), Vector3(-1, 0, 15)]
	add(NavigationObstacle3D.new(), {vertices = corners, height = 2.0}, level)
	same([1.0, 3.0].map(is_stopped), [true, false])


func test_a_wall_with_a_baked_top_is_as_high_as_that() -> void:
	var level: NavigationRegion3D = level_of(
		[[Vector3(0, -0.5, 0), Vector3(40, 1, 40)], [Vector3(0, 1, 0), Vector3(2, 2, 30)]]
	)
	var simulation: ThrongSimulation = world_of(GAME, {level = level}).simulation
	var is_stopped: Callable = func(height: float) -> bool:
		return simulation.cast_ground(Vector3(-8, height, 0), Vector3(8, height, 0)) != null
	same([1.0, 3.0].map(is_stopped), [true, false])


func test_a_level_that_is_not_baked_is_named() -> void:
	world_of(GAME, {level = add(NavigationRegion3D.new(), {name = "Yard"})})
	expect_error(["/World", "Yard", "not been baked"])


func test_an_agent_node_finds_its_agent_after_a_load_into_a_fresh_scene() -> void:
	var saved: PackedByteArray = []
	for is_fresh: bool in [false, true]:
		var world: ThrongWorld = world_of(GAME)
		if not is_fresh:
			# So that its ticket and its id are not those that a fresh scene would give it.
			add(ThrongSpawner.new(), {prefab = "man", initial_count = 3}, world)
		var node: ThrongAgent = add(ThrongAgent.new(), {name = "Hero", prefab = "hero"}, world)
		if is_fresh:
			world.load_state(saved)
		node.position.x = 7.0 if is_fresh else 3.0
		run(world, 3)
		same([world.simulation.get_agents().size(), node.get_state().position.x], [4, node.position.x])
		saved = world.save_state()
		clear_stage()


func test_saving_a_content_file_reloads_the_world_unless_it_is_broken() -> void:
	var world: ThrongWorld = world_of(GAME)
	for text: String in ["units.man.health = 7", "units.man.health = ["]:
		var file: FileAccess = FileAccess.open(world.content, FileAccess.WRITE)
		file.store_string(text)
		file.close()
		await create_timer(1.2).timeout
		same(world.simulation.get_units()[0].max_health, 7.0)
	expect_error(["tëst.toml:1"])


func test_an_edit_keeps_comments_line_endings_and_the_byte_order_mark() -> void:
	var text: String = "\ufeff# Öl\r\n[units.ritter]\r\nspeed = 2 # langsam\r\n"
	var edited: Dictionary = ThrongToml.edit(text.to_utf8_buffer(), ["units", "ritter", "speed"], 2.5)
	same(edited.text, text.replace("2 #", "2.5 #").to_utf8_buffer())
	check(ThrongToml.edit("\n[".to_utf8_buffer(), ["a"], 1).error.begins_with("2:"), "the line of the fault")
