extends "suite.gd"
## CPU time for each animated, avoiding character in a frame, beside Godot's AnimationTree with NavigationAgent3D.
##
## godot-sample/run --headless --fixed-fps 60 -s tests/bench.gd
##
## Two blocks of the built-in figure walk into each other, blending a walk and a run. Frames and Godot's physics run at
## 60 a second, and Throng's ticks at 30. Both use one thread. An empty frame's time is taken off both.

const FIGURE: PackedScene = preload("res://art/figure.glb")
const THEIRS: int = 400
const OURS: int = 20000


func test_speed() -> void:
	var empty: float = await _frame_time()
	var world: ThrongWorld = add(
		ThrongWorld.new(),
		{
			content = "builtin:clash.toml",
			agents = OURS,
			threads = 1,
			models = Array([model_of(FIGURE)], TYPE_OBJECT, "Resource", ThrongModel)
		}
	)
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {}, world)
	var ours: float = (await _frame_time() - empty) / OURS
	same(crowd.drawn, OURS)
	world.free()

	var mesh: NavigationMesh = NavigationMesh.new()
	mesh.vertices = [Vector3(-400, 0, -400), Vector3(400, 0, -400), Vector3(400, 0, 400), Vector3(-400, 0, 400)]
	mesh.add_polygon([0, 1, 2, 3])
	add(NavigationRegion3D.new(), {navigation_mesh = mesh})
	var walkers: Array = range(THEIRS).map(_add_walker)
	var start: Vector3 = walkers[-1].position
	var theirs: float = (await _frame_time() - empty) / THEIRS
	check(walkers[-1].position.distance_to(start) > 1.0, "Godot's agents to walk")
	print("  Throng %.3f us, Godot %.1f us: %.0f times as many characters" % [ours, theirs, theirs / ours])


func _frame_time() -> float:
	for _frame: int in 60:
		await process_frame
	var start: int = Time.get_ticks_usec()
	for _frame: int in 240:
		await process_frame
	return (Time.get_ticks_usec() - start) / 240.0


func _add_walker(index: int) -> Node3D:
	var side: float = 1.0 - 2.0 * (index % 2)
	var place: Vector3 = Vector3(1.2 * ((index >> 1) % 14), 0, side * (1.0 + 1.2 * floorf(index / 28.0)))
	var walker: Node3D = add(FIGURE.instantiate(), {position = place})
	var blend: AnimationNodeBlendSpace1D = AnimationNodeBlendSpace1D.new()
	for clip: String in ["walk", "run"]:
		var motion: AnimationNodeAnimation = AnimationNodeAnimation.new()
		motion.animation = clip
		walker.get_node("AnimationPlayer").get_animation(clip).loop_mode = Animation.LOOP_LINEAR
		blend.add_blend_point(motion, float(clip == "run"))
	add(AnimationTree.new(), {tree_root = blend, anim_player = ^"../AnimationPlayer"}, walker).set(
		"parameters/blend_position", 0.5
	)
	var agent: NavigationAgent3D = add(
		NavigationAgent3D.new(),
		{avoidance_enabled = true, radius = 0.4, max_speed = 3.0, neighbor_distance = 4.8},
		walker
	)
	agent.target_position = place - Vector3(0, 0, 300 * side)
	agent.velocity_computed.connect(
		func(velocity: Vector3) -> void:
			walker.position += velocity / 60.0
			agent.velocity = 3.0 * walker.position.direction_to(agent.get_next_path_position())
	)
	return walker
