extends SceneTree
## Runs a script's test_ functions in order. An error that no test expects fails the run.
## With THRONG_TEST set, it runs only those whose names have that in them.

var failures: int = 0
var log: ErrorLog = ErrorLog.new()
## Is freed after each test.
var stage: Node3D


class ErrorLog:
	extends Logger

	var errors: PackedStringArray = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		why: String,
		_notify: bool,
		_kind: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		errors.append(code + why)


func _initialize() -> void:
	OS.add_logger(log)
	await process_frame
	for method: Dictionary in get_script().get_script_method_list():
		if method.name.begins_with("test_") and method.name.match("*%s*" % OS.get_environment("THRONG_TEST")):
			print(method.name)
			stage = add(Node3D.new(), {}, root)
			await call(method.name)
			await process_frame
			stage.free()
			check(log.errors.is_empty(), "no errors, but got %s" % log.errors)
			log.errors.clear()
	OS.remove_logger(log)
	print("failures: %d" % failures)
	quit(mini(failures, 1))


func check(holds: bool, what: String) -> void:
	if not holds:
		failures += 1
		print("  FAILED: expected " + what)


func same(found: Variant, wanted: Variant) -> void:
	check(str(found) == str(wanted), "%s, but got %s" % [wanted, found])


## The errors since the last call have all these words.
func expect_error(words: PackedStringArray) -> void:
	for word: String in words:
		check(word in "\n".join(log.errors), 'an error with "%s", but got %s' % [word, log.errors])
	log.errors.clear()


func add(node: Node, properties: Dictionary, parent: Node = null) -> Node:
	for property: String in properties:
		node.set(property, properties[property])
	(parent if parent != null else stage).add_child(node)
	return node


func model_of(scene: PackedScene) -> ThrongModel:
	var model: ThrongModel = ThrongModel.new()
	model.scene = scene
	return model


func models_of(scene: PackedScene) -> Array[ThrongModel]:
	return [model_of(scene)]


func pack(made: Node) -> PackedScene:
	var scene: PackedScene = PackedScene.new()
	for node: Node in made.find_children("*", "", true, false):
		node.owner = made
	scene.pack(made)
	made.free()
	return scene


## One of the public test characters, or null if the test must be skipped.
func public_character(character: String) -> PackedScene:
	var assets: String = OS.get_environment("THRONG_TEST_ASSETS")
	if assets.is_empty():
		print("  skipped: needs THRONG_TEST_ASSETS")
		return null
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	document.append_from_file("%s/characters/%s.glb" % [assets, character], state)
	# Kenney's files name a texture that the folder lacks.
	log.errors = Array(log.errors).filter(func(error: String) -> bool: return "colormap.png" not in error)
	return pack(document.generate_scene(state))


func frame() -> Image:
	for _wait: int in 2:
		await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


## Saves a frame in the folder that THRONG_PICTURES names, if it is set.
func keep_picture(image: Image, title: String) -> void:
	if OS.has_environment("THRONG_PICTURES"):
		image.save_png(OS.get_environment("THRONG_PICTURES").path_join(title + ".png"))


func clear_stage() -> void:
	for child: Node in stage.get_children():
		child.free()


## A paused world that runs this text.
func world_of(text: String, properties: Dictionary = {}) -> ThrongWorld:
	var file: FileAccess = FileAccess.open("user://tëst.toml", FileAccess.WRITE)
	file.store_string(text)
	file.close()
	return add(ThrongWorld.new(), properties.merged({name = "World", content = "user://tëst.toml", paused = true}))


func run(world: ThrongWorld, ticks: int) -> void:
	for _tick: int in ticks:
		world.step()
