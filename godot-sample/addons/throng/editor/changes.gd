@tool
extends RefCounted
## Edits to one content file that the editor does and undoes together.

const File: GDScript = preload("../content/file.gd")

var _file: File
## Each a path, a new value and the old one.
var _edits: Array[Array] = []
var _before: PackedByteArray
var _after: PackedByteArray


func _init(file: File) -> void:
	_file = file


func add(keys: Array, value: Variant) -> void:
	_edits.append([keys, value, _file.get_at(keys)])


## Adds them to the action that is being made.
func join(history: EditorUndoRedoManager) -> void:
	history.add_do_method(self, &"make")
	history.add_undo_method(self, &"undo")


func make() -> void:
	_file.refresh()
	_before = _file.text
	for edit: Array in _edits:
		_file.edit(edit[0], edit[1])
	_after = _file.text


## If the file has been changed since, those changes stay.
func undo() -> void:
	if not _file.replace(_after, _before):
		for edit: Array in _edits:
			_file.edit(edit[0], edit[2])
