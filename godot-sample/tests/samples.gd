extends "suite.gd"
## What the samples' demos do not do on their way to a win.


func press(action: String) -> void:
	var event: InputEventAction = InputEventAction.new()
	event.action = action
	event.pressed = true
	root.push_input(event)


func start(sample: String) -> Node:
	var game: Node = add(load("res://%s/game.tscn" % sample).instantiate(), {})
	game.world.paused = true
	run(game.world, 3)
	return game


func test_the_hordes_door_keeps_it_out_and_a_save_loads_into_a_fresh_game() -> void:
	var game: Node = start("horde")
	game.player.position = Vector3(0, 0, 25)
	press("use")
	run(game.world, 600)
	var simulation: ThrongSimulation = game.world.simulation
	same([game.door.is_closed(), simulation.select_circle(Vector3(0, 0, 26), 3.5, 2)], [true, []])
	press("save")
	var checksum: String = simulation.get_checksum()
	clear_stage()

	game = start("horde")
	press("load")
	simulation = game.world.simulation
	same([simulation.get_checksum(), game.door.is_closed(), game.player.position.z], [checksum, true, 25.0])
	press("use")
	run(game.world, 600)
	check(simulation.select_circle(Vector3(0, 0, 26), 3.5, 2).size() > 10, "the horde to come in by the open door")


## Drags the mouse between two points of the ground.
func drag(button: MouseButton, from: Vector3, to: Vector3, with_shift: bool = false) -> void:
	for is_down: bool in [true, false]:
		var event: InputEventMouseButton = InputEventMouseButton.new()
		event.button_index = button
		event.pressed = is_down
		event.shift_pressed = with_shift
		event.position = root.get_camera_3d().unproject_position(from if is_down else to)
		root.push_input(event, true)


func start_siege(focus: Vector3) -> Node:
	root.size = Vector2i(1280, 720)
	var game: Node = start("strategy")
	game.camera.focus = focus
	game.camera.yaw = PI
	game.camera.distance = 110.0
	game.camera._process(0.0)
	return game


func test_the_mouse_selects_drags_out_a_formation_and_queues_an_order() -> void:
	var game: Node = start_siege(Vector3(-100, 0, -100))
	var simulation: ThrongSimulation = game.world.simulation
	drag(MOUSE_BUTTON_LEFT, Vector3(-125, 0, -108), Vector3(-88, 0, -75))
	var riders: PackedInt64Array = simulation.get_agents_of(simulation.find_unit("rider"), 1 << game.RED)
	same(game.crowd.selection, riders)
	drag(MOUSE_BUTTON_RIGHT, Vector3(-85, 0, -120), Vector3(-125, 0, -120))
	run(game.world, 600)
	var box: AABB = AABB(simulation.get_agent(riders[0]).position, Vector3.ZERO)
	for place: Vector3 in simulation.read_agents(riders, ["position"]).position:
		box = box.expand(place)
	check(absf(box.size.x - 40.0) < 4.0 and absf(box.end.z + 120.0) < 2.0, "a front of 40 m there, but got %s" % box)
	check(absf(simulation.get_agent(riders[0]).yaw) < 0.3, "them to face away from the camera")
	drag(MOUSE_BUTTON_RIGHT, Vector3(-105, 0, -90), Vector3(-105, 0, -90))
	drag(MOUSE_BUTTON_RIGHT, Vector3(-105, 0, -130), Vector3(-105, 0, -130), true)
	run(game.world, 2)
	same(simulation.get_queue(riders[0]).size(), 1)


func test_walls_cost_gold_and_can_be_broken_and_a_save_has_both() -> void:
	var game: Node = start_siege(Vector3(0, 0, -150))
	var wall: int = game.world.simulation.find_unit("wall")
	game.commander.is_building = true
	for _twice: int in 2:
		drag(MOUSE_BUTTON_LEFT, Vector3(-10, 0, -160), Vector3(10, 0, -160))
		run(game.world, 2)
	game.save_game()
	game.restart(2000)
	game.load_game()
	var simulation: ThrongSimulation = game.world.simulation
	var walls: PackedInt64Array = simulation.get_agents_of(wall)
	same([walls.size(), game.treasury.get_gold()], [5, [300, 200]])
	game.world.chase(simulation.spawn("ram", 1, {team = game.BLUE, position = Vector3(0, 0, -170)}), walls[2])
	run(game.world, 900)
	same([simulation.get_agents_of(wall).size(), simulation.is_walkable(Vector3(0, 0, -160))], [4, true])


func test_the_siege_shows_its_size_and_its_gate_under_the_fog() -> void:
	var game: Node = start("strategy")
	game.restart(2000)
	run(game.world, 2)
	await process_frame
	var choices: Array[Node] = game.find_children("*", "OptionButton", true, false)
	check(choices.any(func(own: OptionButton) -> bool: return own.text == "2000 agents"), "the menu to show 2000")
	same(game.world.simulation.get_agents_of("gate", -1, game.RED), [])
	var counts: Array = game.crowd.find_children("*", "MultiMeshInstance3D", true, false).map(
		func(own: MultiMeshInstance3D) -> int:
			return own.multimesh.visible_instance_count if own.multimesh.mesh == game.crowd.props.gate else 0
	)
	same(counts.max(), 1)


func test_the_mouse_lays_a_wall_in_the_glade() -> void:
	var game: Node = start("glade")
	await process_frame
	var event: InputEventMouseMotion = InputEventMouseMotion.new()
	event.button_mask = MOUSE_BUTTON_MASK_LEFT
	event.position = game.get_canvas_transform() * Vector2(40, -40)
	var point: Vector3 = game.world.to_metres(Vector2(40, -40))
	check(game.world.simulation.is_walkable(point), "open ground")
	root.push_input(event, true)
	run(game.world, 2)
	check(not game.world.simulation.is_walkable(point), "a wall")


func test_a_click_follows_a_villager() -> void:
	var game: Node = start("village")
	var agent: int = game.world.simulation.get_agents_of("builder")[0]
	game.camera.focus = game.world.simulation.get_agent(agent).position + Vector3.UP
	await process_frame
	await process_frame
	var event: InputEventMouseButton = InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.pressed = true
	event.position = root.get_visible_rect().get_center()
	root.push_input(event, true)
	run(game.world, 10)
	same(game.crowd.selection, [agent])
	check("Builder, with" in game.get_node("%Status").text, "words about it, but got " + game.get_node("%Status").text)


func test_the_keys_steer_the_swarms_hero() -> void:
	var game: Node = start("swarm")
	Input.action_press("left")
	run(game.world, 45)
	Input.action_release("left")
	var place: Vector3 = game.world.simulation.get_agent(game.hero).position
	check(place.x < -3.0, "it to leave its ring, which starts to the right, but it is at %s" % place)


func test_the_menu_starts_each_game_and_each_goes_back_to_it() -> void:
	change_scene_to_file("res://menu/menu.tscn")
	for sample: String in ["Strategy", "Horde", "Village", "Glade", "Swarm"]:
		await scene_changed
		current_scene.get_node("%" + sample).pressed.emit()
		await scene_changed
		check(sample.to_lower() in current_scene.scene_file_path and current_scene.world.step(), sample + " to run")
		var escape: InputEventKey = InputEventKey.new()
		escape.keycode = KEY_ESCAPE
		escape.pressed = true
		root.push_input(escape)
	await scene_changed
	unload_current_scene()
