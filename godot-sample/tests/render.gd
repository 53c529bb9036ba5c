extends "suite.gd"
## What the crowd looks like, beside Godot's own skinning and beside its own finest level. It needs a display.

const FIGURE: PackedScene = preload("res://art/figure.glb")
const SPARE_WEAPONS: PackedStringArray = [
	"1H_Sword_Offhand", "Badge_Shield", "Rectangle_Shield", "Spike_Shield", "2H_Sword"
]
const MOST_TRIANGLES: int = 3_000_000


func test_the_figure() -> void:
	await _compare("figure", FIGURE, "attack", 2.0)


func test_the_public_characters() -> void:
	for row: Array in [
		["Knight", "1H_Melee_Attack_Chop", 2.6],
		["KenneyPlatformer", "walk", 1.4],
		["Fox", "Run", 110.0],
		["RobotExpressive", "Idle", 5.0],
		["KenneySoldier", "walk", 1.2],
		["Alpaca", "AnimalArmature|Gallop", 6.0],
		["Mannequiny", "run_root_001", 2.0]
	]:
		var scene: PackedScene = public_character(row[0])
		if scene == null:
			return
		# The fox has no normals. The add-on makes some and Godot does not, so it is compared unlit. So is the
		# platformer, whose flat faces Godot lights more brightly than their angle to the sun gives.
		var is_unlit: bool = row[0] in ["Fox", "KenneyPlatformer"]
		root.debug_draw = Viewport.DEBUG_DRAW_UNSHADED if is_unlit else Viewport.DEBUG_DRAW_DISABLED
		await _compare(row[0], scene, row[1], row[2])
	root.debug_draw = Viewport.DEBUG_DRAW_DISABLED


func test_a_real_skeleton_takes_over_with_no_jump_and_a_baked_layer_matches_it() -> void:
	_light(2.0)
	var empty: Image = await frame()
	var text: String = """
		characters.figure.facing = '-x'
		units.u.machine = 'm'
		machines.m.character = 'figure'
		machines.m.states = [{ name = 'run', clip = 'run' }]
		machines.m.layers = [{ name = 'arms', mask = { spine = 1 }, states = [{ name = 'a', clip = 'attack' }] }]"""
	var world: ThrongWorld = world_of(text, {models = models_of(FIGURE)})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {cast_shadows = false}, world)
	var agents: PackedInt64Array = world.simulation.spawn("u", 1, {yaw = -1.0})
	crowd.set_tint(agents, Color.ORANGE)
	run(world, 13)
	var baked: Image = await frame()
	crowd.skeletons = 1
	crowd.rebuild()
	var real: Image = await frame()
	check(crowd.get_scene_of(agents[0]) != null, "a real skeleton")
	_check_alike("layer", baked, real, empty, 0.05)


## Temporal anti-aliasing blends each pixel with where it was, so a runner with no motion vectors is smeared. Godot's
## own skinning has them.
func test_a_runner_is_as_sharp_under_temporal_antialiasing_as_a_real_skeleton() -> void:
	if RenderingServer.get_rendering_device() == null:
		print("  skipped: needs Forward+")
		return
	_light(2.5)
	var world: ThrongWorld = world_of("include = 'builtin:soldiers.toml'", {models = models_of(FIGURE)})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {cast_shadows = false}, world)
	world.move_to(world.simulation.spawn("swordsman", 1, {position = Vector3(-3.2, 0, 0)}), Vector3(99, 0, 0))
	run(world, 25)
	var state: PackedByteArray = world.save_state()
	var smears: Array[float] = []
	for skeletons: int in 2:
		crowd.skeletons = skeletons
		crowd.rebuild()
		world.load_state(state)
		root.use_taa = true
		for _tick: int in 12:
			world.step()
			await RenderingServer.frame_post_draw
		var blended: Image = root.get_texture().get_image()
		keep_picture(blended, "taa-%d" % skeletons)
		root.use_taa = false
		smears.append(_difference(blended, await frame()))
	print("  Anti-aliasing changes a baked runner by %.3f, and a real one by %.3f" % smears)
	check(smears[0] < 1.1 * smears[1], "no more smear than a real skeleton has")


func test_flashes_bars_rings_parts_and_missiles_show() -> void:
	_light(2.4)
	var world: ThrongWorld = world_of("include = 'builtin:soldiers.toml'", {models = models_of(FIGURE)})
	var options: Dictionary = {
		flash_seconds = 0.2,
		flash_color = Color.RED,
		health_bars = ThrongCrowd.HealthBars.SELECTED_OR_HURT,
		selection_color = Color.MAGENTA,
		missiles = true,
		missile_mesh = BoxMesh.new(),
	}
	options.missile_mesh.material = StandardMaterial3D.new()
	options.missile_mesh.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	options.missile_mesh.material.albedo_color = Color.YELLOW
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), options, world)
	var man: PackedInt64Array = world.simulation.spawn("archer", 1, {})
	world.step()
	same(_marks_in(await frame()), [])
	crowd.selection = man
	same(_marks_in(await frame()), ["ring", "bar"])
	crowd.selection = []
	world.simulation.damage(man, 1.0)
	world.step()
	world.alpha = 0.0
	same(_marks_in(await frame()), ["bar", "flash"])
	world.simulation.heal(man, 1.0)
	world.simulation.spawn("swordsman", 1, {team = 1, position = Vector3(-9, 0, -20)})
	for _tick: int in 90:
		if world.simulation.get_missiles(1.0).position.is_empty():
			world.step()
	var shooting: Image = await frame()
	same(_marks_in(shooting), ["missile"])
	crowd.set_hidden_parts(man, world.models[0], world.models[0].get_parts())
	check(shooting.compute_image_metrics(await frame(), false).mean > 0.1, "its parts to be hidden")


func test_a_prop_has_a_ring_a_bar_and_a_tint_as_a_mesh_and_as_a_scene() -> void:
	_light(4.0)
	var mesh: BoxMesh = BoxMesh.new()
	mesh.material = StandardMaterial3D.new()
	mesh.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	var shown: MeshInstance3D = MeshInstance3D.new()
	shown.mesh = mesh
	for shape: Resource in [mesh, pack(shown)]:
		var world: ThrongWorld = world_of("units.hut = { height = 1.8, footprint.radius = 1 }")
		var options: Dictionary = {
			props = {hut = shape}, health_bars = ThrongCrowd.HealthBars.SELECTED, selection_color = Color.MAGENTA
		}
		var crowd: ThrongCrowd = add(ThrongCrowd.new(), options, world)
		var huts: PackedInt64Array = world.simulation.spawn("hut", 2, {positions = [Vector3(0, 0, 99), Vector3.ZERO]})
		var state: PackedByteArray = world.save_state()
		same(_marks_in(await frame()), [])
		crowd.selection = huts.slice(1)
		crowd.set_tint(huts.slice(1), Color.RED)
		same(_marks_in(await frame()), ["ring", "bar", "flash"])
		world.load_state(state)
		same(_marks_in(await frame()), [])
		world.free()


func test_physics_interpolation_changes_no_frame() -> void:
	var camera: Camera3D = _light(4.0)
	camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	var frames: Array[Image] = []
	for is_on: bool in [false, true]:
		physics_interpolation = is_on
		var text: String = "include = 'builtin:soldiers.toml'\nunits.hut = {}"
		var world: ThrongWorld = world_of(text, {models = models_of(FIGURE)})
		add(ThrongCrowd.new(), {props = {hut = BoxMesh.new()}, motion_vectors = true, skeletons = 1}, world)
		var agents: PackedInt64Array = world.simulation.spawn("swordsman", 2, {})
		agents += world.simulation.spawn("hut", 1, {position = Vector3(9, 0, 0)})
		await frame()
		# With next to no physics ticks, whatever is interpolated between them stays behind.
		Engine.physics_ticks_per_second = 1
		world.simulation.set_positions(
			agents, [Vector3(1, 0, 1), Vector3(-2, 0, 1), Vector3(1, 0.5, -1)], [0.0, 1.0, 2.0]
		)
		frames.append(await frame())
		Engine.physics_ticks_per_second = 60
		world.free()
	physics_interpolation = false
	_check_alike("interpolation", frames[1], frames[0], await frame(), 0.05)


func test_the_dead_lie_each_their_own_way_and_darken_and_sink() -> void:
	_light(9.0)
	var empty: Image = await frame()
	var world: ThrongWorld = world_of("include = 'builtin:soldiers.toml'", {models = models_of(FIGURE)})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {corpses = 9, corpse_seconds = 6.0, corpse_brightness = 1.0}, world)
	var pictures: Array[Image] = []
	for _man: int in 2:
		world.simulation.damage(world.simulation.spawn("swordsman", 1, {}), 999.0)
		for _tick: int in 120:
			world.step()
			crowd.refresh()
		pictures.append(await frame())
		keep_picture(pictures[-1], "dead-%d" % pictures.size())
		run(world, 270)
		same([_difference(await frame(), empty), crowd.drawn], [0.0, pictures.size()])
	check(_difference(pictures[0], pictures[1]) > 0.5 * _difference(pictures[0], empty), "two in one place to differ")
	world.simulation.damage(world.simulation.spawn("swordsman", 1, {}), 999.0)
	run(world, 50)
	var bright: Image = await frame()
	crowd.corpse_brightness = 0.0
	crowd.rebuild()
	var dark: Image = await frame()
	for image: Image in [bright, dark]:
		image.convert(Image.FORMAT_L8)
	var sum: Callable = func(image: Image) -> int:
		return Array(image.get_data()).reduce(func(all: int, own: int) -> int: return all + own, 0)
	check(sum.call(dark) < sum.call(bright), "a corpse to darken")


func test_ten_thousand_knights_take_three_million_triangles_and_look_whole() -> void:
	var scene: PackedScene = public_character("Knight")
	if scene == null:
		return
	var models: Array[ThrongModel] = models_of(scene)
	models[0].hidden_meshes = SPARE_WEAPONS
	var camera: Camera3D = _light(400.0)
	var world: ThrongWorld = world_of("include = 'builtin:soldiers.toml'", {models = models})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {team_tint = 0.3}, world)
	var army: PackedInt64Array = world.simulation.spawn("swordsman", 10000, {position = Vector3(0, 0, 60)})
	run(world, 2)
	for view: Array in [["high", Vector3(0, 130, 105)], ["low", Vector3(0, 50, 135)], ["near", Vector3(0, 22, 80)]]:
		camera.look_at_from_position(view[1], Vector3(0, 0, 45 if view[0] == "near" else 12))
		keep_picture(await frame(), "knights-" + view[0])
		var seen: int = root.get_render_info(
			Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
		)
		var shadows: int = root.get_render_info(
			Viewport.RENDER_INFO_TYPE_SHADOW, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
		)
		print("  From %s, %d Knights take %d triangles, and their shadows %d" % [view[0], crowd.drawn, seen, shadows])
		if view[0] != "near":
			check(crowd.drawn == 10000 and seen > 10000 and seen + shadows <= MOST_TRIANGLES, "all, within the bound")
	# A software renderer takes minutes over all of them at full detail, so a strip from front to back is compared.
	crowd.set_agent_scale(army, 0.0)
	camera.look_at_from_position(Vector3(0, 50, 135), Vector3(0, 0, 12))
	var empty: Image = await frame()
	for rank: int in 100:
		crowd.set_agent_scale(army.slice(100 * rank + 47, 100 * rank + 53), 1.0)
	var simple: Image = await frame()
	crowd.level_sizes = [0.0]
	crowd.rebuild()
	var whole: Image = await frame()
	# "Hard to tell apart" is taken to mean closer than the full frame is to itself, one pixel to the side.
	var shifted: Image = whole.duplicate()
	shifted.blit_rect(whole, Rect2i(Vector2i.ZERO, whole.get_size()), Vector2i(1, 0))
	var one_pixel: float = _difference(shifted, whole) / _difference(empty, whole)
	print("  A shift by one pixel changes %.1f%% of what the characters add" % (100.0 * one_pixel))
	_check_alike("levels", simple, whole, empty, one_pixel)


func _marks_in(image: Image) -> Array:
	var found: Dictionary = {ring = false, bar = false, flash = false, missile = false}
	for y: int in range(0, image.get_height(), 3):
		for x: int in range(0, image.get_width(), 3):
			var color: Color = image.get_pixel(x, y)
			found.ring = found.ring or minf(color.r, color.b) - color.g > 0.8
			found.bar = found.bar or color.g - maxf(color.r, color.b) > 0.4
			found.flash = found.flash or color.r - maxf(color.g, color.b) > 0.5
			found.missile = found.missile or minf(color.r, color.g) - color.b > 0.8
	return (
		found
		. keys()
		. map(func(mark: StringName) -> String: return mark)
		. filter(func(mark: String) -> bool: return found[mark])
	)


func _light(size: float) -> Camera3D:
	var camera: Camera3D = add(Camera3D.new(), {current = true, fov = 50})
	camera.look_at_from_position(Vector3(1.0, 0.9, 1.2) * size, Vector3.UP * 0.4 * size)
	add(DirectionalLight3D.new(), {rotation = Vector3(-0.7, 0.5, 0), shadow_enabled = true, light_energy = 0.7})
	var sky: Environment = add(WorldEnvironment.new(), {environment = Environment.new()}).environment
	sky.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	sky.ambient_light_color = Color(0.4, 0.4, 0.4)
	var grey: StandardMaterial3D = StandardMaterial3D.new()
	grey.albedo_color = Color(0.35, 0.4, 0.3)
	add(MeshInstance3D.new(), {mesh = PlaneMesh.new(), scale = Vector3.ONE * size, material_override = grey})
	return camera


func _difference(one: Image, other: Image) -> float:
	return one.compute_image_metrics(other, false).mean


func _check_alike(title: String, ours: Image, theirs: Image, empty: Image, share: float) -> void:
	var error: float = _difference(ours, theirs)
	var character: float = _difference(empty, theirs)
	print("  %s: the frames differ by %.1f%% of what the characters add" % [title, 100.0 * error / character])
	check(character > 0.1 and error < share * character, "the two frames of %s to agree" % title)
	keep_picture(ours, title + "-throng")
	keep_picture(theirs, title + "-reference")


func _compare(title: String, scene: PackedScene, clip: String, size: float) -> void:
	_light(size)
	# The crowd's shadows take a coarser mesh. That of the figure is the same.
	stage.find_children("*", "DirectionalLight3D", false, false)[0].shadow_enabled = scene == FIGURE
	var empty: Image = await frame()

	var text: String = "characters.figure = {}\nunits.u.machine = 'm'\n"
	text += "machines.m = { character = 'figure', states = [{ name = 'a', clip = '%s' }] }" % clip
	var world: ThrongWorld = world_of(text, {models = models_of(scene)})
	add(ThrongCrowd.new(), {team_materials = [], frames_per_second = 120}, world)
	add(ThrongSpawner.new(), {prefab = "u", initial_count = 1, rotation = Vector3(0, -0.4, 0)}, world)
	run(world, 13)
	var ours: Image = await frame()
	world.free()

	var player: AnimationPlayer = add(scene.instantiate(), {rotation = Vector3(0, -0.4, 0)}).get_node("AnimationPlayer")
	player.play(clip, 0, 0.0)
	player.seek(13.0 / 30.0, true)
	_check_alike(title, ours, await frame(), empty, 0.05)
	clear_stage()
