extends "suite.gd"
## One of two players of the sample. Each charges and calls reinforcements, and prints the checksum of a late tick.

const LAST_TICK: int = 330


func test_a_match_stays_in_step() -> void:
	var game: Node = add(load("res://strategy/game.tscn").instantiate(), {name = "Game"}, root)
	var world: ThrongWorld = game.world
	world.paused = true
	game.lockstep.diverged.connect(
		func(player: int, tick: int) -> void: check(false, "player %d in step at %d" % [player, tick])
	)
	if not multiplayer_is_server():
		await game.lockstep.entered
	world.paused = false
	world.ticked.connect(_on_tick.bind(game))
	await game.lockstep.ended
	check(world.simulation.get_info().tick >= LAST_TICK, "the match to be played out")
	await process_frame
	game.free()


func multiplayer_is_server() -> bool:
	return "--host" in OS.get_cmdline_user_args()


func _on_tick(game: Node) -> void:
	var simulation: ThrongSimulation = game.world.simulation
	var tick: int = simulation.get_info().tick
	if tick == 10 + game.world.player:
		game.charge(game.commander.team)
	elif tick == 30:
		game.reinforce()
	elif tick == LAST_TICK:
		var living: PackedInt32Array = simulation.get_living()
		check(
			mini(living[0], living[1]) > 500 and living[0] + living[1] < 1300, "reinforcements and deaths: %s" % living
		)
		print("checksum " + simulation.get_checksum())
	elif tick == LAST_TICK + 20 and multiplayer_is_server():
		game.lockstep.leave()
