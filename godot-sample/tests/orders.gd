extends "suite.gd"
## The orders of ThrongSimulation that calls.gd does not give.

var simulation: ThrongSimulation
var guards: PackedInt64Array


## Makes a simulation with two guards.
func set_up() -> void:
	var content: String = ProjectSettings.globalize_path("res://").path_join("../tests/c/guards.toml")
	simulation = ThrongSimulation.create(content.simplify_path(), {}, "guards")
	var fields: Dictionary = {count = 2, position = Vector3(10, 0, 10)}
	simulation.request(simulation.open_ticket("guard"), ThrongTicket.SPAWN_INDICES, fields)
	simulation.step()
	guards = simulation.get_agents()


func test_each_agent_takes_a_health_of_its_own() -> void:
	set_up()
	simulation.set_health(guards, [50.0, 60.0])
	simulation.step()
	same([simulation.get_agent(guards[0]).health, simulation.get_agent(guards[1]).health], [50.0, 60.0])
	simulation.set_layer_weight(guards, 7, 1.0)
	expect_error(["guards", "layer 7"])


func test_a_task_is_deferred_captured_and_rebuilt() -> void:
	set_up()
	simulation.set_task_counter(40)
	same([simulation.move_to(guards, [Vector3(50, 0, 50)], {deferred = true}), simulation.get_task_counter()], [41, 41])
	same(simulation.get_agent(guards[0]).task, 0)
	simulation.activate_task(41)
	same(simulation.get_agent(guards[0]).task, 41)
	var record: PackedByteArray = simulation.capture_task(41)
	simulation.terminate_task(41, false)
	same([simulation.get_tasks(), simulation.rebuild_task(record)], [[], 41])


func test_a_budget_slows_spawning_and_a_player_is_untied() -> void:
	set_up()
	var untied: String = simulation.get_checksum()
	simulation.tie_player(1, 2)
	check(simulation.get_checksum() != untied, "a tie to be state")
	simulation.untie_player(1)
	same(simulation.get_checksum(), untied)
	simulation.set_budgets(1, 0)
	simulation.request(1, ThrongTicket.SPAWN_INDICES, {count = 3, position = Vector3(30, 0, 30)})
	simulation.step()
	same(simulation.get_agents().size(), 3)
