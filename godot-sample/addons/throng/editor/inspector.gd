@tool
extends EditorInspectorPlugin
## Has the inspector take an entry's text when it is complete. Its own fields would write the file at each key.

const Entry: GDScript = preload("entry.gd")


class TextProperty:
	extends EditorProperty

	var _line: LineEdit = LineEdit.new()

	func _init() -> void:
		add_child(_line)
		add_focusable(_line)
		_line.text_submitted.connect(_submit.unbind(1))
		_line.focus_exited.connect(_submit)

	func _update_property() -> void:
		_line.text = str(get_edited_object().get(get_edited_property()))

	func _set_read_only(is_locked: bool) -> void:
		_line.editable = not is_locked

	func _submit() -> void:
		var shown: Variant = get_edited_object().get(get_edited_property()) if get_edited_object() != null else null
		if shown is String and shown != _line.text:
			emit_changed(get_edited_property(), _line.text)


func _can_handle(object: Object) -> bool:
	return object is Entry


func _parse_property(
	object: Object, _type: Variant.Type, name: String, _hint: PropertyHint, _words: String, _usage: int, _wide: bool
) -> bool:
	var is_text: bool = object.fields.has(name) and object.fields[name].is_text()
	if is_text:
		add_property_editor(name, TextProperty.new())
	return is_text
