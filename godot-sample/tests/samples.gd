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
