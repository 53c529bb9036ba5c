extends SceneTree
## A program of the first release, for any project with today's add-on. It is never changed, and must always run.

const GAME: String = """
include = "builtin:figure.toml"
teams = { blue = {}, red = {} }
variables.alert = 0.0
ground.size = [60, 60]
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
const PATH: String = "user://first_release.toml"

var failures: int = 0


func _initialize() -> void:
	var file: FileAccess = FileAccess.open(PATH, FileAccess.WRITE)
	file.store_string(GAME)
	file.close()
	await process_frame
	_blocks()
	var world: ThrongWorld = ThrongWorld.new()
	world.content = PATH
	world.paused = true
	world.threads = 1
	root.add_child(world)
	var spawner: ThrongSpawner = ThrongSpawner.new()
	spawner.prefab = "guard"
	spawner.initial_count = 2
	spawner.position = Vector3(10, 0, 10)
	world.add_child(spawner)
	world.step()
	var guards: PackedInt64Array = spawner.get_agents()
	_agent_orders(world, guards[0])
	_queries(world.simulation, guards[0])
	_tasks(world, guards)
	_ground_and_tickets(world.simulation)
	_lockstep()
	world.free()
	print("failures: %d" % failures)
	quit(mini(failures, 1))


func _same(found: Variant, wanted: Variant) -> void:
	if str(found) != str(wanted):
		failures += 1
		print("  FAILED: expected %s, but got %s" % [wanted, found])


func _blocks() -> void:
	var mask: ThrongMask = ThrongMask.create([{tasks = 2}])
	mask.set_task(0, 1, ThrongMask.FAILED)
	_same(mask.copy().get_group(0), ThrongMask.FAILED)
	var latent: ThrongLatent = ThrongLatent.create([{value = 0.0, slot = 0, freeze = true}])
	latent.snapshot(true, func(_slot: int) -> float: return 1.5)
	_same([latent.read(0), latent.get_handle(0).index], [1.5, 0])
	var queue: ThrongTicketQueue = ThrongTicketQueue.new()
	var ticket: ThrongTicket = queue.create_ticket([{payload = "captain"}])
	ticket.request(ThrongTicket.SPAWN_ALL, {})
	_same(queue.get_entity(queue.process(0)[0].agents[0]).payload, "captain")


func _agent_orders(world: ThrongWorld, guard: int) -> void:
	var simulation: ThrongSimulation = world.simulation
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
	_same([heard, simulation.get_tree_states(guard)[1].name], [[30.0], "work"])
	world.step()
	var state: Dictionary = simulation.get_agent(guard)
	_same([state.health, state.team, state.position, state.host_moved], [75.0, 1, Vector3(20, 0, 20), true])
	_same([simulation.get_variable(guard, "morale"), simulation.get_world_variable("alert")], [0.5, 2.0])
	_same([simulation.get_tree_states(guard)[1].name, simulation.get_animation(guard).state], ["calm", "run"])


func _queries(simulation: ThrongSimulation, guard: int) -> void:
	_same([simulation.get_living(), simulation.select_circle(Vector3(20, 0, 20), 1.0)], [[1, 1], [guard]])
	_same(simulation.select_planes([]).size(), simulation.get_agents().size())
	_same([simulation.get_transforms([guard], 1.0)[3], simulation.get_pose(guard, 1.0).is_empty()], [20.0, false])
	_same([simulation.get_units()[0].name, simulation.get_teams()[1].name], ["guard", "red"])
	_same([simulation.find_unit("guard"), simulation.find_team("red"), simulation.get_info().tick], [0, 1, 3])
	_same([ThrongWorld.Event.DEATH, ThrongWorld.Event.CREATED, ThrongWorld.Event.REFUSED], [11, 17, 18])


func _tasks(world: ThrongWorld, guards: PackedInt64Array) -> void:
	world.chase([guards[1]], guards[0], {soft = true}).cancel()
	var saved: PackedByteArray = world.save_state()
	var checksum: String = world.simulation.get_checksum()
	var arrived: Array = []
	var walk: ThrongTask = world.move_to([guards[1]], Vector3(14, 0, 10), {interruptible = true})
	walk.succeeded.connect(arrived.append)
	for _tick: int in 120:
		world.step()
	_same([arrived, walk.has_ended], [[[guards[1]]], true])
	_same([world.load_state(saved), world.simulation.get_checksum()], [true, checksum])


func _ground_and_tickets(simulation: ThrongSimulation) -> void:
	var obstacle: int = simulation.add_obstacle(Vector3(40, 0, 40), Vector2(4, 4), 0.0, true)
	_same(simulation.get_route(0, Vector3(30, 0, 40), Vector3(50, 0, 40)).size() > 2, true)
	simulation.remove_obstacle(obstacle)
	var ticket: int = simulation.open_ticket("guard")
	_same(simulation.request(ticket, ThrongTicket.SPAWN_INDICES, {count = 3, position = Vector3(40, 0, 9)}), true)
	simulation.step()
	_same(simulation.get_events().filter(func(event: Dictionary) -> bool: return event.id == ticket).is_empty(), false)
	simulation.remove(simulation.get_ticket_agents(ticket).slice(0, 1))
	simulation.step()
	_same(simulation.get_ticket_agents(ticket).size(), 2)
	simulation.close_ticket(ticket)
	simulation.step()
	_same(simulation.has_ticket(ticket), false)


func _lockstep() -> void:
	var peers: Array[ThrongSimulation] = []
	for player: int in 2:
		peers.append(ThrongSimulation.create(PATH, {threads = 1}, "peer"))
		peers[player].start_session(player, 2, 3)
	_same(peers[1].open_ticket("guard"), 0)
	for frame: int in 40:
		for player: int in 2:
			peers[player].update_session(frame / 30.0)
			if peers[player].get_info().tick < 20:
				peers[player].step()
			for packet: Dictionary in peers[player].take_packets():
				peers[packet.to].receive_packet(player, packet.data)
	_same([peers[0].has_ticket(1), peers[0].get_session_info().players], [true, 3])
	_same(peers[0].get_checksum(), peers[1].get_checksum())
