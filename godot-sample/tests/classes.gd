extends "suite.gd"
## Every class of the add-on, with no display.

const FIGURE: PackedScene = preload("res://art/figure.glb")
const GAME: String = """
include = "builtin:soldiers.toml"
units.dummy = { sight = 0, machine = "figure" }
units.porter = { tree = "porter" }
trees.porter.states = [
  { name = "carry", tasks = [{ task = "host", name = "lift", value = 7 }], transitions = [
    { on = "success", to = "rest" },
  ] },
  { name = "rest", tasks = [{ task = "wait" }] },
]
"""


func spawn(world: ThrongWorld, prefab: String, count: int, more: Dictionary = {}) -> ThrongSpawner:
	var spawner: ThrongSpawner = add(ThrongSpawner.new(), more.merged({prefab = prefab, initial_count = count}), world)
	world.step()
	return spawner


func test_a_mask_follows_its_rule() -> void:
	var mask: ThrongMask = ThrongMask.create([{tasks = 2}, {tasks = 2, all = true}])
	mask.set_task(1, 0, ThrongMask.SUCCEEDED)
	var before: ThrongMask = mask.copy()
	mask.set_task(1, 1, ThrongMask.STOPPED)
	same([before.get_group(1), mask.get_group(1), mask.get_words()], [ThrongMask.RUNNING, ThrongMask.SUCCEEDED, [4, 8]])
	same([mask.reset_group(1), mask.set_task(0, 1, "failed")], [true, true])
	same([mask.get_group(1), mask.get_group(0)], [ThrongMask.RUNNING, ThrongMask.FAILED])
	check(not mask.set_group(7, ThrongMask.FAILED), "a refusal")
	expect_error(["ThrongMask", "group 7"])
	check(ThrongMask.create([{tasks = 33}]) == null, "no mask")
	expect_error(["ThrongMask", "33 tasks"])


func test_a_latent_property_freezes() -> void:
	var latent: ThrongLatent = ThrongLatent.create(
		[{value = 0.0, slot = 0, freeze = true}, {value = 0.0, slot = 1}, {value = Vector3.UP}]
	)
	latent.snapshot(true, func(_slot: int) -> float: return 1.0)
	latent.snapshot(true, func(_slot: int) -> float: return 2.0)
	same([latent.read(0), latent.read(1), latent.read(2), latent.get_handle(2).index], [1.0, 2.0, Vector3.UP, -1])


func test_a_ticket_fixes_references_up_and_despawns_when_freed() -> void:
	var queue: ThrongTicketQueue = ThrongTicketQueue.new()
	var ticket: ThrongTicket = queue.create_ticket([{payload = "soldier", references = [1]}, {payload = {rank = 2}}])
	same(ticket.request(ThrongTicket.SPAWN_ALL, {}), 0)
	var spawned: PackedInt64Array = queue.process(0)[0].agents
	same(queue.get_entity(queue.get_entity(spawned[0]).references[0]).payload.rank, 2)
	var id: int = ticket.get_id()
	same([queue.find_ticket(id).get_count(), queue.get_ticket_info(id).entities], [2, 2])
	ticket = null
	same(queue.process(0)[0].despawned, 2)


func test_an_animator_poses_a_skeleton_as_godots_own_player_does() -> void:
	var figures: Array[Node] = [add(FIGURE.instantiate(), {}), add(FIGURE.instantiate(), {})]
	var skeletons: Array = figures.map(func(own: Node) -> Node: return own.find_children("*", "Skeleton3D")[0])
	var definition: String = "states = [{ name = 'a', clip = 'idle' }, { name = 'b', clip = 'attack' }]\n"
	definition += "clips.attack.events = [{ name = 'blow', at = 0.3 }]"
	var animator: ThrongAnimator = add(
		ThrongAnimator.new(), {model = model_of(FIGURE), skeleton = skeletons[0], definition = definition}
	)
	var heard: Array = []
	animator.animation_event.connect(func(event: String, _weight: float) -> void: heard.append(event))
	animator.machine.play("b")
	animator._process(0.4)
	figures[1].get_node("AnimationPlayer").play("attack")
	figures[1].get_node("AnimationPlayer").seek(0.4, true)
	for bone: int in skeletons[0].get_bone_count():
		var apart: Vector3 = (
			skeletons[0].get_bone_global_pose(bone).origin - skeletons[1].get_bone_global_pose(bone).origin
		)
		check(apart.length() < 0.002, "bone %d to agree" % bone)
	var copy: ThrongMachine = ThrongMachine.create(animator.model.get_character(), definition, "copy")
	copy.apply(animator.machine.capture())
	same([heard, copy.get_status().state, copy.get_entries().size()], [["blow"], "b", 1])


func test_a_machine_gives_a_parameter_by_its_name() -> void:
	var definition: String = "parameters.pace = { type = 'float' }\nstates = [{ name = 'a', clip = 'idle' }]"
	var machine: ThrongMachine = ThrongMachine.create(model_of(FIGURE).get_character(), definition, "hero")
	var before: float = machine.get_parameter("pace")
	machine.set_parameter("pace", 2.0)
	same([before, machine.get_parameter("pace"), machine.get_parameter("pase")], [0.0, 2.0, null])
	expect_error(["hero", "pace"])


func test_the_battle_has_the_checksum_of_throng_run() -> void:
	var world: ThrongWorld = add(ThrongWorld.new(), {content = "builtin:battle.toml", paused = true})
	run(world, 400)
	same(world.simulation.get_checksum(), OS.get_environment("THRONG_BATTLE_CHECKSUM"))


func test_a_world_steps_at_its_rate_pauses_and_has_monitors() -> void:
	var world: ThrongWorld = world_of(GAME, {paused = false})
	for _frame: int in 144:
		world._process(1.0 / 144.1)
	same(world.simulation.get_info().tick, 30)
	check(
		world.alpha > 0.9 and Performance.get_custom_monitor("Throng World/index (ms)") > 0.0, "an alpha and a monitor"
	)
	world.paused = true
	world._process(1.0)
	same(world.simulation.get_info().tick, 30)


func test_a_task_sends_each_signal_and_can_be_awaited() -> void:
	var world: ThrongWorld = world_of(GAME)
	var prey: int = spawn(world, "dummy", 1, {team = "red", position = Vector3(0, 0, 20)}).get_agents()[0]
	var pack: PackedInt64Array = spawn(world, "swordsman", 3).get_agents()
	var task: ThrongTask = world.chase(pack, prey, {soft = true})
	var heard: Array = []
	for kind: String in ["started", "transferred", "succeeded", "ended"]:
		task.connect(kind, func(_agents: PackedInt64Array) -> void: heard.append(kind))
	for kind: String in ["failed", "interrupted"]:
		task.connect(kind, func(_agents: PackedInt64Array, _more: Variant) -> void: heard.append(kind))
	world.simulation.damage([pack[0]], 999.0)
	world.move_to([pack[1]], Vector3(0, 0, -9))
	spawn(world, "dummy", 1, {team = "red", position = Vector3(3, 0, 8)})
	world.ticked.connect(func() -> void: world.alpha += 1.0)
	world.paused = false
	same(await task.ended, [pack[0]])
	same(heard, ["started", "failed", "transferred", "interrupted", "succeeded", "ended"])


func test_a_script_carries_out_a_host_task_and_the_debug_node_shows_it() -> void:
	var world: ThrongWorld = world_of(GAME)
	var tasks: Array[ThrongHostTask] = []
	world.host_task_started.connect(tasks.append)
	var debug: ThrongDebug = add(
		ThrongDebug.new(), {selected = spawn(world, "porter", 1).get_agents()[0], goal = Vector3.ONE}, world
	)
	world.move_to([debug.selected], Vector3(9, 0, 9), {draw_seconds = 9})
	world.step()
	debug._process(0.0)
	same(
		[tasks[0].name, tasks[0].values[0], debug.label.text, debug.lines.get_surface_count()],
		["lift", 7.0, "carry: host running\n", 2]
	)
	tasks[0].finish(true)
	world.step()
	same(world.simulation.get_tree_states(debug.selected)[1].name, "rest")


func test_a_players_character_is_an_agent_that_is_chased_and_hurt() -> void:
	var world: ThrongWorld = world_of(GAME)
	var body: Node3D = add(Node3D.new(), {})
	var player: ThrongAgent = add(ThrongAgent.new(), {world = world, prefab = "dummy", team = "red"}, body)
	var heard: Array = []
	player.damaged.connect(func(_amount: float, _attacker: int) -> void: heard.append("hurt"))
	player.died.connect(heard.append.bind("died"))
	spawn(world, "swordsman", 1, {position = Vector3(30, 0, 0)})
	body.position = Vector3(25, 0, 0)
	world.step()
	same(player.get_state().position, body.position)
	run(world, 200)
	check("hurt" in heard and heard.count("died") == 1, "blows and a death, but got %s" % [heard])


func test_ground_comes_from_a_navigation_region() -> void:
	var mesh: NavigationMesh = NavigationMesh.new()
	mesh.vertices = [
		Vector3(0, 0, 0), Vector3(20, 0, 0), Vector3(20, 0, 4), Vector3(4, 0, 4), Vector3(0, 0, 20), Vector3(4, 0, 20)
	]
	mesh.add_polygon([0, 1, 2, 3])
	mesh.add_polygon([0, 3, 5, 4])
	var region: NavigationRegion3D = add(
		NavigationRegion3D.new(), {navigation_mesh = mesh, position = Vector3(100, 2, 0)}
	)
	var route: PackedVector3Array = world_of(GAME, {navigation_region = region}).simulation.get_route(
		0, Vector3(118, 2, 2), Vector3(102, 2, 18)
	)
	check(
		route.size() > 2 and route[1].distance_to(Vector3(104, 2, 4)) < 2.0,
		"a route round the corner, but got %s" % route
	)


func test_a_load_brings_tasks_back_and_a_crowd_draws_what_is_in_view() -> void:
	var world: ThrongWorld = world_of(GAME, {models = Array([model_of(FIGURE)], TYPE_OBJECT, "Resource", ThrongModel)})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {}, world)
	var agents: PackedInt64Array = spawn(world, "swordsman", 300, {position = Vector3(0, 0, -40)}).get_agents()
	var first: ThrongTask = world.move_to(agents, Vector3.ZERO, {template = "advance"})
	var saved: PackedByteArray = world.save_state()
	first.cancel()
	var later: ThrongTask = world.move_to(agents, Vector3.ONE)
	spawn(world, "archer", 50, {position = Vector3(0, 0, 60)})
	crowd.refresh()
	same(crowd.drawn, 350)
	add(Camera3D.new(), {current = true})
	crowd.refresh()
	same(crowd.drawn, 300)
	var restored: Array[ThrongTask] = []
	world.task_restored.connect(restored.append)
	world.load_state(saved)
	same(
		[later.has_ended, restored[0].id, restored[0].template, world.simulation.get_pose(agents[0], 1.0).size() > 15],
		[true, first.id, "advance", true]
	)


func test_errors_name_the_node_and_the_cause() -> void:
	add(ThrongWorld.new(), {name = "Lost", content = "res://missing.toml"})
	expect_error(["/Lost", "missing.toml"])
	add(ThrongWorld.new(), {name = "Bare", models = Array([ThrongModel.new()], TYPE_OBJECT, "Resource", ThrongModel)})
	expect_error(["/Bare", "no scene"])
	world_of(GAME + "[machines.m]\ncharacter = 'figure'\nstates = [{ name = 'a', clip = 'rnu' }]").free()
	expect_error(["/World", 'did you mean "run"'])
	var world: ThrongWorld = world_of(GAME)
	var spawner: ThrongSpawner = add(
		ThrongSpawner.new(), {name = "Gate", world = world, prefab = "knigt", initial_count = 1}
	)
	expect_error(["/Gate", "knigt"])
	world.free()
	spawner.spawn(1)
	expect_error(["/Gate", "gone"])


func test_nodes_can_be_freed_in_any_order() -> void:
	for first: int in 5:
		var world: ThrongWorld = world_of(
			GAME, {paused = false, models = Array([model_of(FIGURE)], TYPE_OBJECT, "Resource", ThrongModel)}
		)
		var nodes: Array[Node] = [
			world, add(ThrongCrowd.new(), {world = world}), add(ThrongDebug.new(), {world = world})
		]
		nodes.append(add(ThrongSpawner.new(), {world = world, prefab = "squad", initial_count = 9}))
		nodes.append(add(ThrongAgent.new(), {world = world, prefab = "dummy"}))
		world.step()
		var task: ThrongTask = world.move_to(world.simulation.get_agents(), Vector3.ONE * 99)
		for at: int in 5:
			nodes[(first + 2 * at) % 5].free()
			await process_frame
		check(task.has_ended, "the task to end with its world")
