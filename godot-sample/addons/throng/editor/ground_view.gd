@tool
extends MultiMeshInstance3D
## Shows the ground as the simulation has it, with its links and the footprints of its buildings.

const LINK: Color = Color(1.0, 0.6, 0.1)
const FOOTPRINT: Color = Color(1.0, 0.35, 0.3)
## Of a wall that nothing can pass over, in metres.
const WALL_HEIGHT: float = 3.0

var lines: ArrayMesh = ArrayMesh.new()


func _init() -> void:
	top_level = true
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	material_override = ShaderMaterial.new()
	material_override.shader = preload("ground_view.gdshader")
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_custom_data = true
	multimesh.mesh = BoxMesh.new()
	var ink: StandardMaterial3D = StandardMaterial3D.new()
	ink.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	ink.vertex_color_use_as_albedo = true
	ink.no_depth_test = true
	var shown: MeshInstance3D = MeshInstance3D.new()
	shown.mesh = lines
	shown.material_override = ink
	add_child(shown)


## [param simulation] may be null.
func show_ground(simulation: ThrongSimulation) -> void:
	var blocks: PackedFloat32Array = simulation.get_ground_blocks(WALL_HEIGHT) if simulation != null else []
	multimesh.instance_count = blocks.size() >> 4
	if not blocks.is_empty():
		multimesh.buffer = blocks
	show_marks(simulation)


func show_marks(simulation: ThrongSimulation) -> void:
	lines.clear_surfaces()
	if simulation == null:
		return
	_add_lines(simulation.get_link_ends(), LINK)
	_add_lines(_outline_unanimated(simulation), FOOTPRINT)


## The edges of a box around each agent that has no character.
func _outline_unanimated(simulation: ThrongSimulation) -> PackedVector3Array:
	var ends: PackedVector3Array = []
	var units: Array[Dictionary] = simulation.get_units()
	for unit: int in units.size():
		if units[unit].animated:
			continue
		var edges: PackedVector3Array = _edges(AABB(units[unit].size * Vector3(-0.5, 0, -0.5), units[unit].size))
		var found: Dictionary = simulation.read_agents(simulation.get_agents_of(unit), ["position", "yaw"])
		for at: int in found.yaw.size():
			ends.append_array(Transform3D(Basis(Vector3.UP, found.yaw[at]), found.position[at]) * edges)
	return ends


func _edges(box: AABB) -> PackedVector3Array:
	var ends: PackedVector3Array = []
	for corner: int in 8:
		for axis: int in [1, 2, 4]:
			if corner & axis == 0:
				ends.append_array([box.get_endpoint(corner), box.get_endpoint(corner | axis)])
	return ends


func _add_lines(ends: PackedVector3Array, color: Color) -> void:
	if ends.is_empty():
		return
	var colors: PackedColorArray = []
	colors.resize(ends.size())
	colors.fill(color)
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = ends
	arrays[Mesh.ARRAY_COLOR] = colors
	lines.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, arrays)
