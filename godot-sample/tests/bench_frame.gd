extends "suite.gd"
## What a frame of the built-in battle's 10,000 costs in Godot, each beside a peer in the same run, on one thread.
##
## godot-sample/run --headless -s tests/bench_frame.gd

const FIGURE: PackedScene = preload("res://art/figure.glb")
const ROUNDS: int = 300


func test_speed() -> void:
	var options: Dictionary = {content = "builtin:battle.toml", threads = 1, paused = true, models = models_of(FIGURE)}
	var world: ThrongWorld = add(ThrongWorld.new(), options)
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {}, world)
	var camera: Camera3D = add(Camera3D.new(), {current = true, fov = 50})
	var simulation: ThrongSimulation = world.simulation
	run(world, 300)
	world.alpha = 0.5
	var times: Dictionary = {}
	for index: int in ROUNDS:
		camera.look_at_from_position(Vector3(0.01 * index, 220, 200), Vector3.ZERO)
		var stepping: int = _time(times, "step", world.step)
		var tick: float = simulation.get_stage_times().values().reduce(func(a: float, b: float) -> float: return a + b)
		times.get_or_add("tick", []).append(1000.0 * tick)
		times.get_or_add("scripts", []).append(stepping - 1000.0 * tick)
		_time(times, "refresh", crowd.refresh)
		_time(times, "read", simulation.read_agents.bind(simulation.get_agents(), ["position", "health"]))
	for key: String in times:
		times[key].sort()
		times[key] = float(times[key][ROUNDS >> 1])
	print("  Medians in microseconds, with %d drawn: %s" % [crowd.drawn, times])
	print("  A refresh takes %.2f of a tick" % (times.refresh / times.tick))
	print("  Scripts and signals take %.3f of a tick" % (times.scripts / times.tick))
	print("  Reading two fields of all takes %.2f of a tick" % (times.read / times.tick))


func _time(times: Dictionary, key: String, work: Callable) -> int:
	var start: int = Time.get_ticks_usec()
	work.call()
	times.get_or_add(key, []).append(Time.get_ticks_usec() - start)
	return times[key][-1]
