extends RefCounted
## Writes and reads the samples' saves.


## It is written beside its place and then moved there, so that a crash leaves the old save whole.
static func write(path: String, state: PackedByteArray) -> Error:
	var file: FileAccess = FileAccess.open(path + ".new", FileAccess.WRITE)
	if file == null:
		return FileAccess.get_open_error()
	file.store_buffer(state)
	file.flush()
	var error: Error = file.get_error()
	file.close()
	return error if error != OK else DirAccess.rename_absolute(path + ".new", path)


## Empty if there is none.
static func read(path: String) -> PackedByteArray:
	return FileAccess.get_file_as_bytes(path) if FileAccess.file_exists(path) else PackedByteArray()
