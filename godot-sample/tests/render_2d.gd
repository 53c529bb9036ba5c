extends "suite.gd"
## What the 2D crowd looks like, beside Godot's own sprites. It needs a display.

const GAME: String = """characters.figure = {}
machines.m = { character = 'figure', states = [{ name = 'a', clip = 'walk' }] }
units.man = { machine = 'm', radius = 0.1 }
units.hut.footprint.radius = 1
"""
const ROWS: PackedStringArray = ["walk_down", "walk_right", "walk_up"]
const SIDE: int = 32


## Each frame has a colour of its own, a white mark on its right, and a clear edge.
func sheet() -> ImageTexture:
	var image: Image = Image.create_empty(4 * SIDE, 3 * SIDE, false, Image.FORMAT_RGBA8)
	for row: int in 3:
		for column: int in 4:
			var corner: Vector2i = Vector2i(column, row) * SIDE
			image.fill_rect(Rect2i(corner + Vector2i(3, 5), Vector2i(24, 27)), Color(column / 3.0, row / 2.0, 0.5))
			image.fill_rect(Rect2i(corner + Vector2i(20, 8), Vector2i(7, 4)), Color.WHITE)
	return ImageTexture.create_from_image(image)


func flat_world() -> ThrongWorld:
	var model: ThrongSpriteModel = ThrongSpriteModel.new()
	model.sheet_texture = sheet()
	model.sheet_columns = 4
	model.sheet_rows = ROWS
	var models: Array[ThrongModel] = [model]
	add(Camera2D.new(), {position = Vector2(20, -10), zoom = Vector2(2, 2)})
	return world_of(GAME, {models = models})


func add_sprite(parent: Node, feet: Vector2, cell: Vector2i, is_mirrored: bool = false) -> Sprite2D:
	var options: Dictionary = {texture = sheet(), hframes = 4, vframes = 3, frame_coords = cell, flip_h = is_mirrored}
	return add(Sprite2D.new(), options.merged({position = feet, offset = Vector2(0, -0.5 * SIDE)}), parent)


func check_same(title: String, ours: Image, theirs: Image) -> void:
	keep_picture(ours, title + "-throng")
	keep_picture(theirs, title + "-reference")
	var worst: float = ours.compute_image_metrics(theirs, false).max
	check(worst <= 2.0, "the frames of %s to agree, but a pixel differs by %d" % [title, worst])


func test_frames_directions_and_sorting_are_as_with_godots_own_sprites() -> void:
	var world: ThrongWorld = flat_world()
	var sorted: Node2D = add(
		Node2D.new(), {y_sort_enabled = true, texture_filter = CanvasItem.TEXTURE_FILTER_NEAREST}, world
	)
	var crowd: ThrongCrowd2D = add(ThrongCrowd2D.new(), {position = Vector2(50, 70)}, sorted)
	# Pixels, and quarters of a turn from down. They overlap each other and a sprite that is no agent.
	var men: Array = [[Vector2(0, 8), 0], [Vector2(12, -8), 1], [Vector2(-10, 9), 2], [Vector2(22, 18), 3]]
	for man: Array in men:
		world.simulation.spawn("man", 1, {position = world.to_metres(man[0]), yaw = man[1] * PI / 2.0})
	add_sprite(sorted, Vector2(8, 0), Vector2i(0, 0))
	# A quarter of a second into four frames at ten a second.
	run(world, 7)
	var ours: Image = await frame()
	same(crowd.drawn, 4)
	crowd.hide()
	for man: Array in men:
		add_sprite(sorted, man[0], Vector2i(2, [0, 1, 2, 1][man[1]]), man[1] == 3)
	check_same("sprites", ours, await frame())


func test_props_tints_rings_and_bars_show() -> void:
	var world: ThrongWorld = flat_world()
	var white: Image = Image.create_empty(40, 80, false, Image.FORMAT_RGB8)
	white.fill(Color.WHITE)
	var options: Dictionary = {
		props = {hut = ImageTexture.create_from_image(white)},
		health_bars = ThrongCrowd.HealthBars.SELECTED,
		selection_color = Color.MAGENTA,
	}
	var crowd: ThrongCrowd2D = add(ThrongCrowd2D.new(), options, world)
	var hut: PackedInt64Array = world.simulation.spawn("hut", 1, {})
	var state: PackedByteArray = world.save_state()
	var plain: Image = await frame()
	crowd.selection = hut
	crowd.set_tint(hut, Color.BLUE)
	var marked: Image = await frame()
	keep_picture(marked, "hut")
	var at: Callable = func(image: Image, x: float, y: float) -> Color:
		return image.get_pixelv(crowd.get_canvas_transform() * Vector2(x, y))
	# Its picture stands on the front of its footprint, 32 pixels down, and so reaches 48 up.
	same(
		[at.call(plain, 0, 30), at.call(marked, 0, 30), at.call(marked, 0, -46)], [Color.WHITE, Color.BLUE, Color.BLUE]
	)
	same(at.call(marked, 38, 0), Color.MAGENTA)
	check(at.call(marked, 0, -51).g > 0.8, "a full bar over it")
	world.load_state(state)
	check_same("loaded", await frame(), plain)
