@tool
@icon("icons/debug.svg")
class_name ThrongDebug
extends ThrongNode3D
## Draws the lines of tasks that have [code]draw_seconds[/code], and one agent's route and tree state.

const STATUSES: PackedStringArray = ["running", "stopped", "succeeded", "failed"]

## The agent to describe, or 0.
var selected: int = 0
## Where its route is drawn to when it has no target. [constant Vector3.INF] is nowhere.
var goal: Vector3 = Vector3.INF
## Shows the selected agent's states and tasks.
var label: Label3D = Label3D.new()
## Holds the lines.
var lines: ArrayMesh = ArrayMesh.new()


func _init() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.vertex_color_use_as_albedo = true
	material.no_depth_test = true
	var instance: MeshInstance3D = MeshInstance3D.new()
	instance.mesh = lines
	instance.material_override = material
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	label.fixed_size = true
	label.no_depth_test = true
	label.pixel_size = 0.0006
	label.vertical_alignment = VERTICAL_ALIGNMENT_BOTTOM
	for child: Node3D in [instance, label]:
		child.top_level = true
		child.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
		add_child(child, false, INTERNAL_MODE_BACK)


func _process(_delta: float) -> void:
	lines.clear_surfaces()
	label.text = ""
	var simulation: ThrongSimulation = null if Engine.is_editor_hint() else get_simulation()
	if simulation == null:
		return
	var found: Dictionary = simulation.get_debug_lines(Time.get_ticks_msec() / 1000.0)
	_add(Mesh.PRIMITIVE_LINES, found.points, found.colors)
	var agent: Dictionary = simulation.get_agent(selected)
	if agent.is_empty():
		return
	var end: Vector3 = simulation.get_agent(agent.target).get("position", goal)
	if end.is_finite():
		_add(Mesh.PRIMITIVE_LINE_STRIP, simulation.get_route(agent.unit, agent.position, end), null)
	label.position = agent.position + Vector3.UP * 2.2
	for state: Dictionary in simulation.get_tree_states(selected).filter(_has_something_to_show):
		var tasks: Array = state.tasks.map(func(task: Array) -> String: return "%s %s" % [task[0], STATUSES[task[1]]])
		label.text += "%s: %s\n" % [state.name, ", ".join(tasks)]


func _has_something_to_show(state: Dictionary) -> bool:
	return state.name != "root" or not state.tasks.is_empty()


func _add(primitive: Mesh.PrimitiveType, points: PackedVector3Array, colors: Variant) -> void:
	if points.size() >= 2:
		var arrays: Array = []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = points
		arrays[Mesh.ARRAY_COLOR] = colors
		lines.add_surface_from_arrays(primitive, arrays)
