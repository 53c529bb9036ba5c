@tool
extends EditorExportPlugin
## Puts content files into exports. Godot leaves out files that are not resources.


func _get_name() -> String:
	return "Throng"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	_add_folder("res://")


func _add_folder(folder: String) -> void:
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension().to_lower() in ["toml", "map"]:
			add_file(folder.path_join(file), FileAccess.get_file_as_bytes(folder.path_join(file)), false)
	for inner: String in DirAccess.get_directories_at(folder):
		_add_folder(folder.path_join(inner))
