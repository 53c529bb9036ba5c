extends "suite.gd"
## The server of the horde sample, or one of its two clients. A client's hero walks, fights, and waits for the end.

## The server leaves once each client's hero has killed so many.
const KILLS: int = 20
const MOST_SECONDS: float = 120.0

## By the killer.
var _kills: Dictionary = {}
var _reason: String = ""


func test_two_thin_clients_fight_the_horde_over_a_bad_line() -> void:
	var game: Node = add(load("res://horde/game.tscn").instantiate(), {name = "Game"}, root)
	game.world.agents_died.connect(_count)
	game.online.server.ended.connect(func(reason: String) -> void: _reason = reason)
	create_timer(MOST_SECONDS).timeout.connect(game.online.server.leave)
	if "--serve" in OS.get_cmdline_user_args():
		await _serve(game)
	else:
		await _play(game)
	same(_reason, "the server left")
	await process_frame
	game.free()


func _count(_agents: PackedInt64Array, killers: PackedInt64Array) -> void:
	for killer: int in killers:
		_kills[killer] = _kills.get(killer, 0) + 1


func _get_heroes(game: Node) -> PackedInt64Array:
	return game.world.simulation.get_agents_of(game.world.simulation.find_unit("hero"))


func _serve(game: Node) -> void:
	var has_killed: Callable = func(hero: int) -> bool: return _kills.get(hero, 0) >= KILLS
	var simulation: ThrongSimulation = game.world.simulation
	while _reason.is_empty() and Array(_get_heroes(game)).filter(has_killed).size() < 2:
		# However long the clients take to start, the heroes last.
		simulation.heal(_get_heroes(game), 1000.0)
		await process_frame
	check(_reason.is_empty(), "both clients to kill, but got %s" % _kills)
	await create_timer(1.0).timeout
	game.online.server.leave()
	await game.online.server.ended


func _play(game: Node) -> void:
	await game.online.server.player_joined
	var simulation: ThrongSimulation = game.world.simulation
	var player: CharacterBody3D = game.player
	var most_seen: int = 0
	var most_heroes: int = 0
	Input.action_press("left")
	create_timer(0.6).timeout.connect(Input.action_release.bind("left"))
	["swing", "stomp"].map(Input.action_press)
	var off: float = INF
	while not simulation.get_session_info().get("ended", true):
		most_seen = maxi(most_seen, simulation.get_living()[game.UNDEAD])
		most_heroes = maxi(most_heroes, _get_heroes(game).size())
		if player.is_alive():
			off = player.agent.get_state().position.distance_to(player.position)
		await process_frame
	check(
		most_seen > 100 and most_heroes == 3, "a horde and three heroes, but got %d and %d" % [most_seen, most_heroes]
	)
	check(off < 0.2 and absf(player.position.x - 2 * game.world.player) > 0.5, "the server to follow its walk")
	check(_kills.get(player.agent.agent, 0) >= KILLS and game.get_wave() > 0, "to see its kills: %s" % _kills)
	if _reason.is_empty():
		await game.online.server.ended
