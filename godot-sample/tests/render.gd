extends "suite.gd"
## The crowd shader beside Godot's own skinning of the same character and pose. It needs a display.
## With THRONG_PICTURES set to a folder, both frames are saved there.


func test_the_figure() -> void:
	await _compare("figure", load("res://art/figure.glb"), "attack", 2.0)


func test_the_knight_and_the_fox() -> void:
	var assets: String = OS.get_environment("THRONG_TEST_ASSETS")
	if assets.is_empty():
		print("  skipped: needs THRONG_TEST_ASSETS")
		return
	for row: Array in [["Knight", "1H_Melee_Attack_Chop", 2.6], ["Fox", "Run", 110.0]]:
		var document: GLTFDocument = GLTFDocument.new()
		var state: GLTFState = GLTFState.new()
		document.append_from_file("%s/characters/%s.glb" % [assets, row[0]], state)
		var scene: PackedScene = PackedScene.new()
		var made: Node = document.generate_scene(state)
		scene.pack(made)
		made.free()
		# The fox has no normals. The add-on makes some and Godot does not, so it is compared unlit.
		root.debug_draw = Viewport.DEBUG_DRAW_UNSHADED if row[0] == "Fox" else Viewport.DEBUG_DRAW_DISABLED
		await _compare(row[0], scene, row[1], row[2])


func _frame() -> Image:
	for _wait: int in 3:
		await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


func _compare(title: String, scene: PackedScene, clip: String, size: float) -> void:
	var camera: Camera3D = add(Camera3D.new(), {current = true, fov = 50})
	camera.look_at_from_position(Vector3(1.0, 0.9, 1.2) * size, Vector3.UP * 0.4 * size)
	add(DirectionalLight3D.new(), {rotation = Vector3(-0.7, 0.5, 0), shadow_enabled = true})
	add(MeshInstance3D.new(), {mesh = PlaneMesh.new(), scale = Vector3.ONE * size})
	var empty: Image = await _frame()

	var text: String = "characters.figure = {}\nunits.u.machine = 'm'\n"
	text += "machines.m = { character = 'figure', states = [{ name = 'a', clip = '%s' }] }" % clip
	var world: ThrongWorld = world_of(text, {models = Array([model_of(scene)], TYPE_OBJECT, "Resource", ThrongModel)})
	add(ThrongCrowd.new(), {team_materials = [], cull_margin = size}, world)
	add(ThrongSpawner.new(), {prefab = "u", initial_count = 1, rotation = Vector3(0, -0.4, 0)}, world)
	run(world, 13)
	var ours: Image = await _frame()
	world.free()

	var player: AnimationPlayer = add(scene.instantiate(), {rotation = Vector3(0, -0.4, 0)}).get_node("AnimationPlayer")
	player.play(clip, 0, 0.0)
	player.seek(13.0 / 30.0, true)
	var theirs: Image = await _frame()
	var error: float = ours.compute_image_metrics(theirs, false).mean
	var character: float = empty.compute_image_metrics(theirs, false).mean
	print("  %s: the frames differ by %.1f%% of what the character adds" % [title, 100.0 * error / character])
	check(character > 0.5 and error < 0.05 * character, "the two frames of %s to agree" % title)
	if OS.has_environment("THRONG_PICTURES"):
		ours.save_png(OS.get_environment("THRONG_PICTURES").path_join(title + "-throng.png"))
		theirs.save_png(OS.get_environment("THRONG_PICTURES").path_join(title + "-godot.png"))
	for child: Node in stage.get_children():
		child.free()
