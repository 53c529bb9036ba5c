extends "suite.gd"
## Processor time that a ThrongCrowd2D takes in a frame, for 50,000 walking sprites that are all in view.
##
## godot-sample/run --headless -s tests/bench_sprites.gd
##
## It is the time of `refresh` on one thread, without the tick. Only with a display does it include the upload.

const AGENTS: int = 50000
const FRAMES: int = 200


func test_speed() -> void:
	var model: ThrongSpriteModel = ThrongSpriteModel.new()
	model.sheet_texture = preload("res://art/imp.res")
	model.sheet_columns = 4
	model.sheet_rows = preload("res://workshop/pixels.gd").ROWS
	var models: Array[ThrongModel] = [model]
	var text: String = "include = 'builtin:figure.toml'\nunits.imp = { machine = 'figure', radius = 0.3 }"
	var world: ThrongWorld = world_of(text, {models = models, threads = 1, pixels_per_metre = 16.0})
	var sorted: Node2D = add(Node2D.new(), {}, world)
	var crowd: ThrongCrowd2D = add(ThrongCrowd2D.new(), {}, sorted)
	crowd.set_process(false)
	add(Camera2D.new(), {zoom = Vector2.ONE * root.get_visible_rect().size.y / 6000.0})
	world.move_to(world.simulation.spawn("imp", AGENTS, {position = Vector3(0, 0, 100)}), Vector3(2000, 0, 0))
	run(world, 30)
	await process_frame
	for among_nodes: bool in [false, true]:
		sorted.y_sort_enabled = among_nodes
		var times: Array[float] = []
		for frame_index: int in FRAMES:
			if frame_index % 2 == 0:
				world.step()
			world.alpha = 0.25 + 0.5 * (frame_index % 2)
			var start: int = Time.get_ticks_usec()
			crowd.refresh()
			times.append((Time.get_ticks_usec() - start) / 1e3)
		times.sort()
		same(crowd.drawn, AGENTS)
		print(
			(
				"  Sorted among other nodes: %s. Median %.2f ms, least %.2f ms"
				% [among_nodes, times[FRAMES >> 1], times[0]]
			)
		)
