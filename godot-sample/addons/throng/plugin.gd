@tool
extends EditorPlugin
## Adds Throng's tools to the editor, and keeps them up with the edited scene's world.

const Debugger: GDScript = preload("debugger/plugin.gd")
const Exporter: GDScript = preload("editor/exporter.gd")
const Inspector: GDScript = preload("editor/inspector.gd")
const ContentPanel: GDScript = preload("editor/panel.gd")
const Preview: GDScript = preload("editor/preview.gd")
const SpawnerGizmo: GDScript = preload("editor/spawner_gizmo.gd")
## Between looks at the content's files.
const SECONDS: float = 0.3

var panel: ContentPanel
var debugger: Debugger
## Null while the edited scene has no world.
var preview: Preview

var _exporter: Exporter
var _inspector: Inspector
var _gizmo: SpawnerGizmo
var _timer: Timer


func _enter_tree() -> void:
	name = "Throng"
	_exporter = Exporter.new()
	_inspector = Inspector.new()
	_gizmo = SpawnerGizmo.new(get_undo_redo())
	debugger = Debugger.new()
	panel = ContentPanel.new(get_undo_redo())
	add_export_plugin(_exporter)
	add_inspector_plugin(_inspector)
	add_node_3d_gizmo_plugin(_gizmo)
	add_debugger_plugin(debugger)
	add_control_to_bottom_panel(panel, "Throng")
	_timer = Timer.new()
	_timer.timeout.connect(update)
	add_child(_timer)
	_timer.start(SECONDS)


func _exit_tree() -> void:
	_timer.free()
	_drop_preview()
	remove_control_from_bottom_panel(panel)
	panel.free()
	remove_debugger_plugin(debugger)
	remove_node_3d_gizmo_plugin(_gizmo)
	remove_inspector_plugin(_inspector)
	remove_export_plugin(_exporter)


func update() -> void:
	var world: ThrongWorld = _find_world()
	if not is_instance_valid(preview) or preview.get_parent() != world:
		_drop_preview()
	if world != null:
		world.get_outline().refresh()
		if preview == null:
			preview = Preview.new(world)
			world.add_child(preview, false, INTERNAL_MODE_BACK)
		preview.update()
	panel.update(world)


## The selected one, or else the one that it had, or else the first.
func _find_world() -> ThrongWorld:
	var root: Node = EditorInterface.get_edited_scene_root()
	var candidates: Array = EditorInterface.get_selection().get_selected_nodes()
	if is_instance_valid(preview):
		candidates.append(preview.get_parent())
	for node: Node in candidates + get_tree().get_nodes_in_group(ThrongWorld.GROUP):
		if (
			node is ThrongWorld
			and root != null
			and (node == root or (node.owner != null and root.is_ancestor_of(node)))
		):
			return node
	return null


func _drop_preview() -> void:
	if is_instance_valid(preview):
		preview.queue_free()
	preview = null
