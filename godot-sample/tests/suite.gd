extends SceneTree
## Runs a script's test_ functions in order. An error that no test expects fails the run.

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
		if method.name.begins_with("test_"):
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


## A paused world that runs this text.
func world_of(text: String, properties: Dictionary = {}) -> ThrongWorld:
	var file: FileAccess = FileAccess.open("user://tëst.toml", FileAccess.WRITE)
	file.store_string(text)
	file.close()
	return add(ThrongWorld.new(), properties.merged({name = "World", content = "user://tëst.toml", paused = true}))


func run(world: ThrongWorld, ticks: int) -> void:
	for _tick: int in ticks:
		world.step()
