extends "suite.gd"
## The game's own commands, rules and state, the memory limit, and a save that survives a patch.

const GAME: String = """
units.ox = { tree = "ox" }
units.cart = {}
trees.ox = { variables = { load = 0.0 }, states = [{ name = "idle", tasks = [{ task = "wait" }] }] }
prefabs.wagon.members = [{ unit = "ox" }, { unit = "cart", at = [0, 2] }]
"""
const BUY: int = 7

## What each task that the rules ordered has reported.
var stories: Array[String] = []


## A purchase brings an ox, which keeps the command's bytes and walks off.
func buy(events: Array[Dictionary], world: ThrongWorld) -> void:
	for event: Dictionary in events:
		if event.kind != ThrongWorld.Event.CUSTOM or event.id != BUY:
			continue
		var simulation: ThrongSimulation = world.simulation
		var oxen: PackedInt64Array = simulation.spawn("ox", 1, {position = Vector3(simulation.random(0) % 3, 0, 0)})
		simulation.set_agent_state(oxen, "brand", event.data.size(), event.data)
		simulation.set_game_state("buyer", [event.request])
		var task: ThrongTask = world.move_to(oxen, Vector3(0, 0, 2))
		var at: int = stories.size()
		stories.append("")
		task.succeeded.connect(func(_agents: PackedInt64Array) -> void: stories[at] += "succeeded ")
		task.ended.connect(func(_failures: PackedInt64Array) -> void: stories[at] += "ended")


func test_one_call_spawns_and_each_agent_takes_its_own_value() -> void:
	var simulation: ThrongSimulation = world_of(GAME).simulation
	var oxen: PackedInt64Array = simulation.spawn("ox", 2, {positions = [Vector3(1, 0, 0), Vector3(5, 0, 0)]})
	simulation.set_variables(oxen, "load", [1.5, 2.5])
	same([simulation.get_agent(oxen[1]).position.x, simulation.get_variable(oxen[1], "load")], [5.0, 2.5])
	simulation.set_agent_state([oxen[1]], "brand", 2, [3, 4])
	same(
		[simulation.get_agent_state(oxen[0], "brand"), simulation.get_agent_states(oxen, "brand", 2)],
		[[], [0, 0, 3, 4]]
	)
	same([simulation.spawn("wagon", 0, {}).size(), simulation.spawn("oxx", 1, {})], [2, []])
	expect_error(["World", "did you mean"])


func test_a_guests_purchase_runs_on_both_peers_and_passes_the_sync_test() -> void:
	stories.clear()
	var worlds: Array[ThrongWorld] = [world_of(GAME), world_of(GAME, {sync_test = true})]
	for player: int in 2:
		worlds[player].player = player
		worlds[player].simulation.start_session(player, 2, 4)
		worlds[player].rules.connect(buy.bind(worlds[player]))
	worlds[1].simulation.send_custom(BUY, [], [42])
	for frame: int in 200:
		for player: int in 2:
			var simulation: ThrongSimulation = worlds[player].simulation
			simulation.update_session(frame / 30.0)
			if simulation.get_info().tick < 150:
				worlds[player].step()
			for packet: Dictionary in simulation.take_packets():
				worlds[packet.to].simulation.receive_packet(player, packet.data)
	var leader: ThrongSimulation = worlds[0].simulation
	same([leader.get_info().tick, leader.get_checksum()], [150, worlds[1].simulation.get_checksum()])
	same([leader.get_game_state("buyer"), leader.get_agent_state(leader.get_agents()[0], "brand")], [[1], [42]])
	stories.sort()
	# The task of the sync test's first run only ends.
	same(stories, ["ended", "succeeded ended", "succeeded ended"])


func test_the_sync_test_names_what_rules_with_a_memory_of_their_own_get_wrong() -> void:
	var world: ThrongWorld = world_of(GAME)
	var runs: Array[int] = [0]
	var forgetful: Callable = func(_events: Array[Dictionary]) -> void:
		runs[0] += 1
		world.simulation.set_game_state("runs", runs)
	world.rules.connect(forgetful)
	world.step()
	world.sync_test = true
	world.step()
	same(runs, [3])
	expect_error(["World", "sync test", "runs"])


func test_a_spawn_past_the_memory_limit_is_refused() -> void:
	var simulation: ThrongSimulation = world_of(GAME, {memory_limit = 1}).simulation
	same([simulation.spawn("ox", 100, {}).size(), simulation.spawn("ox", 100000, {}).size()], [100, 0])
	expect_error(["World", "limit"])


func test_a_save_loads_after_a_patch_and_reports_what_it_dropped() -> void:
	var before: ThrongWorld = world_of(GAME)
	before.simulation.spawn("cart", 3, {})
	var after: ThrongWorld = world_of("units.ox = {}")
	var report: Dictionary = after.load_state_migrating(before.save_state())
	same([report.loaded, report.changes[0].kind, report.changes[0].agents], [true, ThrongWorld.Change.DROPPED, 3])
	same(after.load_state_migrating([1, 2, 3]).loaded, false)
	expect_error(["not a Throng snapshot"])
