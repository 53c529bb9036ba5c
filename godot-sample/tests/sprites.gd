extends "suite.gd"
## The 2D nodes and tile map ground, with no display.

const GAME: String = """include = 'builtin:figure.toml'
ground_kinds = { swamp.speed = 0.25, bog = { speed = 0.5, cell = 253 }, road.speed = 2 }
teams = { a = {}, b = {} }
units.man = { machine = 'figure', speed = 2 }
units.hero = { host_moved = true }
"""
## The columns of the tile set. The second collides.
const KINDS: Array = ["", "", "swamp", "water", "open", "road", "bog", "swmap"]


func sheet_model(rows: PackedStringArray = ["idle", "walk_down", "walk_side", "death:2"]) -> ThrongSpriteModel:
	var model: ThrongSpriteModel = ThrongSpriteModel.new()
	model.sheet_texture = ImageTexture.create_from_image(Image.create_empty(64, 64, false, Image.FORMAT_RGB8))
	model.sheet_columns = 4
	model.sheet_rows = rows
	return model


func flat_world(properties: Dictionary = {}) -> ThrongWorld:
	var models: Array[ThrongModel] = [sheet_model()]
	return world_of(GAME, properties.merged({models = models, pixels_per_metre = 16.0}))


## Open tiles from (-2, -2) to (17, 7), of a metre each.
func open_layer(parent: Node = null) -> TileMapLayer:
	var source: TileSetAtlasSource = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(Image.create_empty(128, 16, false, Image.FORMAT_RGB8))
	var tiles: TileSet = TileSet.new()
	tiles.add_physics_layer()
	tiles.add_custom_data_layer()
	tiles.set_custom_data_layer_name(0, "ground")
	tiles.set_custom_data_layer_type(0, TYPE_STRING)
	tiles.add_source(source, 0)
	for column: int in KINDS.size():
		source.create_tile(Vector2i(column, 0))
		source.get_tile_data(Vector2i(column, 0), 0).set_custom_data("ground", KINDS[column])
	source.get_tile_data(Vector2i(1, 0), 0).add_collision_polygon(0)
	var layer: TileMapLayer = add(
		TileMapLayer.new(), {name = "Land", tile_set = tiles, collision_enabled = true}, parent
	)
	lay(layer, Rect2i(-2, -2, 20, 10), 0)
	return layer


func lay(layer: TileMapLayer, cells: Rect2i, column: int) -> void:
	for y: int in range(cells.position.y, cells.end.y):
		for x: int in range(cells.position.x, cells.end.x):
			layer.set_cell(Vector2i(x, y), 0, Vector2i(column, 0))


func test_animations_that_differ_in_direction_are_one_clip_of_their_length() -> void:
	same(sheet_model().get_character().get_clips(), ["idle", "walk", "death"])
	var model: ThrongSpriteModel = ThrongSpriteModel.new()
	model.frames = SpriteFrames.new()
	model.frames.add_animation("Idle_up_left")
	model.frames.set_animation_speed("Idle_up_left", 4.0)
	for duration: float in [1.0, 3.0]:
		model.frames.add_frame("Idle_up_left", sheet_model().sheet_texture, duration)
	var machine: String = "machines.m = { character = 'figure', states = [{ name = 'a', clip = 'Idle' }] }\n"
	var models: Array[ThrongModel] = [model]
	var world: ThrongWorld = world_of(machine + "characters.figure = {}\nunits.u.machine = 'm'", {models = models})
	var agent: int = world.simulation.spawn("u", 1, {})[0]
	run(world, 15)
	var time: float = world.simulation.get_animation_stacks(agent)[0].entries[0].time
	check(absf(time - 0.5) < 0.04, "half of a clip of a second, but got %f" % time)


func test_a_model_and_a_crowd_say_what_is_wrong() -> void:
	for row: Array in [[["a", "b", "c"], "does not divide"], [["idle:5"], "from 1 to 4 frames"], [[], "needs frames"]]:
		var models: Array[ThrongModel] = [sheet_model(row[0])]
		world_of(GAME, {models = models}).free()
		expect_error(["/World", '"figure"', row[1]])
	add(ThrongCrowd2D.new(), {name = "Flat", props = {hero = 3}}, world_of(GAME))
	expect_error(["/Flat", '"man"', "no ThrongSpriteModel", "not a Texture2D"])
	clear_stage()
	add(ThrongCrowd.new(), {name = "Deep"}, flat_world())
	expect_error(["/Deep", "no mesh"])


func test_a_spawner_and_an_agent_work_in_pixels() -> void:
	var world: ThrongWorld = flat_world()
	var goal: Node2D = add(Node2D.new(), {position = Vector2(160, 320)}, world)
	var options: Dictionary = {prefab = "man", team = "b", initial_count = 2, spacing = 32.0, columns = 2}
	var spawner: ThrongSpawner2D = add(ThrongSpawner2D.new(), options.merged({position = Vector2(160, 80)}), world)
	var hero: ThrongAgent2D = add(ThrongAgent2D.new(), {prefab = "hero"}, goal)
	world.step()
	var found: Dictionary = world.simulation.read_agents(spawner.get_agents(), ["position", "yaw", "team"])
	var places: Array = Array(found.position).map(func(own: Vector3) -> Vector2: return world.to_pixels(own).round())
	places.sort()
	same([places, found.team, snappedf(found.yaw[0] / PI, 0.01)], [[Vector2(160, 64), Vector2(160, 96)], [1, 1], 0.5])
	spawner.despawn_all()
	spawner.march_to = goal
	spawner.spawn(1)
	goal.position.x = 240.0
	run(world, 300)
	same(hero.get_state().position, Vector2(240, 320))
	var end: Vector2 = world.to_pixels(world.simulation.get_agent(spawner.get_agents()[0]).position)
	check(end.distance_to(goal.position) < 32.0, "it to march to the goal, but got %s" % end)
	spawner.march_to = null
	spawner.spawn_at([Vector2(-48, 16)])
	world.step()
	same(world.simulation.get_agent(spawner.get_agents()[1]).position, Vector3(-3, 0, 1))
	spawner.free()
	world.step()
	same(world.simulation.get_agents(), [hero.agent])


func test_a_crowd_draws_what_its_camera_sees_also_in_a_pause() -> void:
	var world: ThrongWorld = flat_world()
	var crowd: ThrongCrowd2D = add(ThrongCrowd2D.new(), {}, world)
	add(Camera2D.new(), {position = Vector2(16000, 0)})
	paused = true
	world.simulation.spawn("man", 3, {position = Vector3(1000, 0, 0)})
	world.simulation.spawn("man", 5, {})
	for _frame: int in 2:
		await process_frame
	paused = false
	same(crowd.drawn, 3)


func test_tiles_are_the_ground_and_a_painted_kind_is_the_one_that_was_laid() -> void:
	var layer: TileMapLayer = open_layer()
	for column: int in 7:
		lay(layer, Rect2i(column, 0, 1, 1), column)
	layer.erase_cell(Vector2i(7, 0))
	var world: ThrongWorld = flat_world({tiles = layer})
	for column: int in 7:
		lay(layer, Rect2i(column, 1, 1, 1), column)
	layer.erase_cell(Vector2i(7, 1))
	world.step()
	check(world.reload(), "a reload")
	var ground: Dictionary = world.simulation.get_ground()
	same(ground.area, Rect2(-2, -2, 20, 10))
	for row: int in [2, 3]:
		same(ground.cells.slice(20 * row + 2, 20 * row + 11), [1, 255, 251, 254, 1, 252, 253, 255, 1])


func test_agents_go_round_dear_tiles_and_through_a_wall_that_an_upper_layer_opens() -> void:
	var level: Node2D = add(Node2D.new(), {})
	var layer: TileMapLayer = open_layer(level)
	var upper: TileMapLayer = add(TileMapLayer.new(), {tile_set = layer.tile_set}, level)
	lay(layer, Rect2i(2, -2, 6, 6), KINDS.find("swamp"))
	lay(layer, Rect2i(12, -2, 1, 10), 1)
	var world: ThrongWorld = flat_world({tiles = level})
	var man: PackedInt64Array = world.simulation.spawn("man", 1, {position = Vector3(0.5, 0, 0.5)})
	var route: Array = world.simulation.get_route("man", Vector3(0.5, 0, 0.5), Vector3(10, 0, 0.5))
	check(route.any(func(point: Vector3) -> bool: return point.z >= 4.0), "a way round the swamp, but got %s" % [route])
	for is_open: bool in [false, true]:
		if is_open:
			lay(upper, Rect2i(12, 5, 1, 2), KINDS.find("open"))
		world.move_to(man, Vector3(17, 0, 6))
		run(world, 500)
		same(world.simulation.get_agent(man[0]).position.x > 13.0, is_open)


func test_tiles_that_cannot_be_ground_are_named() -> void:
	var layer: TileMapLayer = open_layer()
	var world: ThrongWorld = flat_world({tiles = layer})
	lay(layer, Rect2i(30, 0, 1, 1), 0)
	world.step()
	expect_error(["/World", "(30, 0)", "outside the ground"])
	lay(layer, Rect2i(3, 4, 1, 1), KINDS.find("swmap"))
	check(not world.start(), "no start")
	expect_error(["/World", "(3, 4)", '"swmap"', "swamp"])
	layer.rotation = 0.3
	world.start()
	expect_error(["/World", "Land", "turned"])
	layer.clear()
	world.start()
	expect_error(["/World", "no TileMapLayer with a tile"])
