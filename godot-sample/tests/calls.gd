extends "suite.gd"
## The calls of ThrongSimulation and ThrongGround, and what they refuse.

const GAME: String = """
include = "builtin:figure.toml"
teams = { blue = {}, red = {} }
variables.alert = 0.0
ground.size = [60, 60]
effects.glow.seconds = 9
units.post = {}
units.guard = { tree = "guard", machine = "guard", health = 100, radius = 0.5, speed = 4, sight = 0 }
trees.guard.variables.morale = 1.0
trees.guard.states = [
  { name = "calm", tasks = [{ task = "wait" }], transitions = [{ event = "alarm", to = "work" }] },
  { name = "work", tasks = [{ task = "host", name = "lift" }], transitions = [{ on = "success", to = "calm" }] },
]
machines.guard.character = "figure"
machines.guard.parameters.mood.type = "float"
machines.guard.states = [{ name = "idle", clip = "idle" }, { name = "run", clip = "run" }]
"""

var world: ThrongWorld
var simulation: ThrongSimulation
var guards: PackedInt64Array


## Makes a world with two guards.
func set_up(properties: Dictionary = {}) -> void:
	world = world_of(GAME, properties)
	simulation = world.simulation
	guards = simulation.spawn("guard", 2, {position = Vector3(10, 0, 10)})
	world.step()


func test_orders_change_an_agent_and_queries_show_it() -> void:
	set_up()
	var guard: int = guards[0]
	var heard: Array = []
	world.agents_damaged.connect(
		func(_agents: PackedInt64Array, _attackers: PackedInt64Array, amounts: PackedFloat32Array) -> void:
			heard.append(amounts[0])
	)
	world.host_task_started.connect(func(task: ThrongHostTask) -> void: task.finish(true))
	simulation.damage([guard], 30.0)
	simulation.heal([guard], 5.0, 0)
	simulation.set_flag([guard], ThrongSimulation.HOST_MOVED, true)
	simulation.shove([guard], [Vector3.ZERO])
	simulation.set_positions([guard], [Vector3(20, 0, 20)], [])
	simulation.set_team([guard], 1)
	simulation.set_variable([guard], "morale", 0.5)
	simulation.set_world_variable("alert", 2.0)
	simulation.send_event([guard], "alarm")
	simulation.play([guard], "run")
	simulation.set_parameter([guard], "mood", 1.0)
	simulation.set_hostile(0, 1, true)
	simulation.tie_player(1, 2)
	world.step()
	same([heard, simulation.get_tree_states(guard)[1].name], [[30.0], "work"])
	world.step()
	var state: Dictionary = simulation.get_agent(guard)
	same([state.health, state.team, state.position, state.host_moved], [75.0, 1, Vector3(20, 0, 20), true])
	same([simulation.get_variable(guard, "morale"), simulation.get_world_variable("alert")], [0.5, 2.0])
	same([simulation.get_tree_states(guard)[1].name, simulation.get_animation(guard).state], ["calm", "run"])
	same([simulation.get_living(), simulation.select_circle(Vector3(20, 0, 20), 1.0)], [[1, 1], [guard]])
	same(simulation.select_planes([]).size(), simulation.get_agents().size())
	same([simulation.get_transforms([guard], 1.0)[3], simulation.get_pose(guard, 1.0).is_empty()], [20.0, false])
	same([simulation.get_units()[0].name, simulation.get_teams()[1].name], ["guard", "red"])
	same([simulation.find_unit("guard"), simulation.find_team("red"), simulation.get_info().tick], [0, 1, 3])
	same([ThrongWorld.Event.DEATH, ThrongWorld.Event.CREATED, ThrongWorld.Event.REFUSED], [11, 17, 18])


func test_a_task_reports_and_a_save_takes_it_back() -> void:
	set_up()
	world.chase([guards[1]], guards[0], {soft = true}).cancel()
	var saved: PackedByteArray = world.save_state()
	var checksum: String = world.simulation.get_checksum()
	var arrived: Array = []
	var walk: ThrongTask = world.move_to([guards[1]], Vector3(14, 0, 10), {interruptible = true})
	walk.succeeded.connect(arrived.append)
	for _tick: int in 120:
		world.step()
	same([arrived, walk.has_ended], [[[guards[1]]], true])
	same([world.load_state(saved), world.simulation.get_checksum()], [true, checksum])


func test_obstacles_and_tickets_go_by_id() -> void:
	set_up()
	var obstacle: int = simulation.add_obstacle(Vector3(40, 0, 40), Vector2(4, 4), 0.0, true)
	same(simulation.get_route(0, Vector3(30, 0, 40), Vector3(50, 0, 40)).size() > 2, true)
	simulation.remove_obstacle(obstacle)
	var ticket: int = simulation.open_ticket("guard")
	same(simulation.request(ticket, ThrongTicket.SPAWN_INDICES, {count = 3, position = Vector3(40, 0, 9)}), true)
	simulation.step()
	same(simulation.get_events().filter(func(event: Dictionary) -> bool: return event.id == ticket).is_empty(), false)
	simulation.remove(simulation.get_ticket_agents(ticket).slice(0, 1))
	simulation.step()
	same(simulation.get_ticket_agents(ticket).size(), 2)
	simulation.close_ticket(ticket)
	simulation.step()
	same(simulation.has_ticket(ticket), false)


func test_two_simulations_stay_in_step() -> void:
	set_up()
	var peers: Array[ThrongSimulation] = []
	for player: int in 2:
		peers.append(ThrongSimulation.create(world.content, {threads = 1}, "peer"))
		peers[player].start_session(player, 2, 3)
	same(peers[1].open_ticket("guard"), 0)
	for frame: int in 40:
		for player: int in 2:
			peers[player].update_session(frame / 30.0)
			if peers[player].get_info().tick < 20:
				peers[player].step()
			for packet: Dictionary in peers[player].take_packets():
				peers[packet.to].receive_packet(player, packet.data)
	same([peers[0].has_ticket(1), peers[0].get_session_info().players], [true, 3])
	same(peers[0].get_checksum(), peers[1].get_checksum())


func test_a_server_shows_its_client_where_that_looks_and_casts_its_rays() -> void:
	set_up()
	simulation.set_positions([guards[1]], [Vector3(50, 0, 50)], [])
	var client: ThrongSimulation = ThrongSimulation.create(world.content, {threads = 1}, "client")
	same([simulation.start_server({}), client.start_client({}), simulation.share("alert")], [true, true, true])
	var place: Vector3 = simulation.get_agent(guards[0]).position
	same([simulation.set_viewpoint(1, {radius = 3.0}), client.look_at(place)], [true, true])
	simulation.set_world_variable("alert", 2.0)
	for frame: int in 40:
		for peer: ThrongSimulation in [simulation, client]:
			peer.update_session(frame / 30.0)
			peer.step()
			for packet: Dictionary in peer.take_packets():
				(client if peer == simulation else simulation).receive_packet(int(peer == client), packet.data)
	same([client.get_agents(), client.get_world_variable("alert")], [[guards[0]], 2.0])
	var ends: Array[Vector3] = [place + Vector3(0, 1, -2), place + Vector3(0, 1, 2)]
	same(simulation.raycast_as_seen(1, client.get_info().tick, 1.0, ends[0], ends[1]).get("agent"), guards[0])
	same([simulation.dismiss(1), client.share("alert")], [true, false])
	expect_error(["client", "server"])


func test_an_unknown_key_or_a_wrong_type_is_refused_and_changes_nothing() -> void:
	set_up()
	var before: String = simulation.get_checksum()
	same(simulation.spawn("guard", 1, {pos = Vector3.ONE}), [])
	expect_error(['"pos"', 'did you mean "position"'])
	same(simulation.move_to(guards, [Vector3.ONE], {interuptible = true}), -1)
	expect_error(['did you mean "interruptible"'])
	same(simulation.spawn("guard", 1, {team = "read"}), [])
	expect_error(["`team`", 'did you mean "red"'])
	same(simulation.spawn("guard", 1, {position = Vector2.ONE}), [])
	expect_error(["`position`", "expected Vector3"])
	same(simulation.spawn("guard", 1, {columns = 2.5}), [])
	expect_error(["`columns`", "a whole number"])
	same(simulation.spawn("guard", 2, {positions = [Vector3.ONE, "there"]}), [])
	expect_error(["`positions`", "item 1"])
	same(simulation.hold(guards, {unreachable = "neerest"}), -1)
	expect_error(['did you mean "nearest"'])
	same(simulation.set_variable(guards, "morale", "high"), false)
	expect_error(["`value`", "String"])
	same(simulation.get_checksum(), before)
	same(ThrongSimulation.create(world.content, {thread = 1}, "other") == null, true)
	expect_error(["other", 'did you mean "threads"'])
	same(ThrongMask.create([{tasks = 1}, {task = 2}]) == null, true)
	expect_error(["item 1", 'did you mean "tasks"'])


func test_names_work_wherever_content_takes_them() -> void:
	set_up()
	var posts: PackedInt64Array = simulation.spawn("post", 1, {team = "red", position = Vector3(30, 0, 30)})
	same(simulation.get_agent(posts[0]).team, 1)
	for teams: Variant in ["red", &"red", ["red"], [1], 2, {unit = "post"}]:
		same(simulation.select_nearest(Vector3.ZERO, 99, 5, teams), posts)
	same([simulation.get_agents_of("post"), simulation.footprint_fits("post", Vector3(40, 0, 40), 0)], [posts, true])
	check(simulation.set_team(guards, "red") and simulation.set_flag(guards, "can_target", false), "orders by name")
	same(simulation.get_living(), [0, 3])
	var task: int = simulation.chase([guards[0]], posts[0], {lock = "soft", unreachable = "nearest", deferred = true})
	same(simulation.get_task_info(task).lock, 1)
	check(simulation.form_up(guards, Vector3(20, 0, 20), 0, "wedge", 0, 0, [], false, {}) > task, "a formation by name")


func test_many_agents_are_read_in_one_call() -> void:
	set_up()
	var all: PackedInt64Array = simulation.spawn("post", 1, {position = Vector3(30, 0, 30)}) + guards
	simulation.set_variables(guards, "morale", [0.25, 0.5])
	simulation.apply_effect([guards[1]], "glow", 0)
	simulation.send_event([guards[0]], "alarm")
	simulation.damage(guards, [10, 20])
	world.step()
	same(simulation.read_variables(all, "morale"), [false, 0.25, 0.5])
	same(simulation.read_agents(guards, ["health"]).health, [90.0, 80.0])
	var states: Dictionary = simulation.read_tree_states(all)
	same([states.lengths, states.name], [[0, 2, 2], ["root", "work", "root", "calm"]])
	same(simulation.read_tree_transitions(all).to, ["", "work", ""])
	same(simulation.read_layer_statuses(all, 0).state, ["", "idle", "idle"])
	var effects: Dictionary = simulation.read_effects(all)
	same([effects.lengths, effects.name], [[0, 0, 1], ["glow"]])


func test_a_snapshot_rolls_a_simulation_back() -> void:
	set_up()
	var snapshot: ThrongSnapshot = ThrongSnapshot.new()
	var before: String = simulation.get_checksum()
	simulation.snapshot(snapshot)
	simulation.remove(guards)
	simulation.step()
	same([simulation.restore(snapshot), simulation.get_checksum(), simulation.get_agents()], [true, before, guards])


func test_a_script_builds_ground_with_a_wall_a_deck_and_a_link() -> void:
	var ground: ThrongGround = ThrongGround.create({cell_size = 1, columns = 40, rows = 40}, [], [])
	ground.paint_wall({x = 20, z = 5, size_x = 2, size_z = 10}, 3)
	ground.add_floors([{shape = {x = 30, z = 30, size_x = 8, size_z = 8}, heights = [3, 3]}])
	ground.add_link({name = "ladder", from = Vector3(24, 0, 30), to = Vector3(28, 3, 30), motion = "climb"})
	same([ground.get_floors_at(Vector2(30, 30)), ground.get_grid().columns], [[0.0, 3.0], 40])
	same(ground.add_floors([{shape = {radios = 1}}]), false)
	expect_error(["ThrongGround", "`shape`", 'did you mean "radius"'])
	set_up({ground = ground})
	same([simulation.is_walkable(Vector3(20, 0, 5)), simulation.is_link_open("ladder")], [false, true])
	same(simulation.get_route("guard", Vector3(10, 0, 30), Vector3(31, 3, 30))[-1], Vector3(31, 3, 30))

	var file: FileAccess = FileAccess.open("user://yard.map", FileAccess.WRITE)
	file.store_string("type octile\nheight 1\nwidth 2\nmap\n.@\n")
	file.close()
	same(ThrongGround.load_map("user://yard.map", Vector2.ZERO, 1).get_cells(), [1, ThrongSimulation.WALL])
	same(ThrongGround.load_map("user://absent.map", Vector2.ZERO, 1) == null, true)
	expect_error(["absent.map"])
