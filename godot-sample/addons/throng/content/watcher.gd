extends Timer
## Reloads its parent world when one of the content's files is saved.

const SECONDS: float = 0.5

var _world: ThrongWorld
## The hash of each file, by its path.
var _hashes: Dictionary = {}


func _init(world: ThrongWorld) -> void:
	_world = world
	wait_time = SECONDS
	autostart = true
	process_mode = PROCESS_MODE_ALWAYS
	timeout.connect(look)
	world.started.connect(func() -> void: _hashes = _read())


func look() -> void:
	if _world.simulation == null or not _world.reload_on_save or _world.is_in_session():
		return
	var hashes: Dictionary = _read()
	if hashes != _hashes:
		_hashes = hashes
		_world.reload()


func _read() -> Dictionary:
	var hashes: Dictionary = {}
	for path: String in _world.simulation.get_files():
		if not FileAccess.file_exists(path):
			hashes[path] = ""
		elif path.get_extension().to_lower() in ["toml", "json"]:
			hashes[path] = FileAccess.get_md5(path)
		else:
			hashes[path] = FileAccess.get_modified_time(path)
	return hashes
