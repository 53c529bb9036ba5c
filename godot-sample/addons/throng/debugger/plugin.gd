@tool
extends EditorDebuggerPlugin
## Gives each debugging session a Throng tab, and carries messages between that and the game's probe.

const DebuggerPanel: GDScript = preload("panel.gd")

## By session.
var panels: Dictionary = {}


func _has_capture(capture: String) -> bool:
	return capture == "throng"


func _capture(message: String, data: Array, session: int) -> bool:
	if message == "throng:state":
		panels[session].show_state(data[0])
	return message == "throng:state"


func _setup_session(id: int) -> void:
	var panel: DebuggerPanel = DebuggerPanel.new()
	var session: EditorDebuggerSession = get_session(id)
	panel.requested.connect(_send.bind(id))
	session.started.connect(panel.show_state.bind({}))
	session.add_session_tab(panel)
	panels[id] = panel


func _send(request: String, data: Array, id: int) -> void:
	if get_session(id).is_active():
		get_session(id).send_message("throng:" + request, data)
