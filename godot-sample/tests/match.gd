extends "suite.gd"
## One of two players of the sample. Each forms up, builds and recruits, and prints the checksum of a late tick.

const LAST_TICK: int = 330


func test_a_match_stays_in_step() -> void:
	var game: Node = add(load("res://strategy/game.tscn").instantiate(), {name = "Game"}, root)
	var lockstep: ThrongLockstep = game.get_node("Match").lockstep
	var world: ThrongWorld = game.world
	world.paused = true
	lockstep.diverged.connect(
		func(player: int, tick: int) -> void: check(false, "player %d in step at %d" % [player, tick])
	)
	if not is_host():
		await lockstep.entered
	world.paused = false
	world.ticked.connect(_on_tick.bind(game, lockstep))
	await lockstep.ended
	check(world.simulation.get_info().tick >= LAST_TICK, "the match to be played out")
	await process_frame
	game.free()


func is_host() -> bool:
	return "--host" in OS.get_cmdline_user_args()


func _on_tick(game: Node, lockstep: ThrongLockstep) -> void:
	var simulation: ThrongSimulation = game.world.simulation
	var tick: int = simulation.get_info().tick
	var team: int = game.commander.team
	if tick == 10 + game.world.player:
		var swordsmen: PackedInt64Array = simulation.get_agents_of(simulation.find_unit("swordsman"), 1 << team)
		game.world.form_up(swordsmen, Vector3(0, 0, -30), PI * (1 - team), ThrongTask.Formation.LINE)
		game.treasury.order_wall(Vector3(100, 0, 10 * team), Vector3(108, 0, 10 * team))
		game.treasury.order_recruits()
	elif tick == LAST_TICK:
		same(simulation.get_agents_of(simulation.find_unit("wall")).size(), 4)
		check(Array(game.treasury.get_gold()).max() < 100, "both to have paid: %s" % game.treasury.get_gold())
		print("checksum " + simulation.get_checksum())
	elif tick == LAST_TICK + 20:
		lockstep.leave()
