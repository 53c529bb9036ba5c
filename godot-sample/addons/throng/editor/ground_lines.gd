@tool
extends MeshInstance3D
## Draws the edges of the ground that agents can walk on.

const EDGE: Color = Color(0.3, 0.9, 1.0)
## Metres over the ground.
const LIFT: Vector3 = Vector3(0, 0.05, 0)


func _init() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = EDGE
	material_override = material
	top_level = true
	position = LIFT


## [param simulation] may be null.
func show_ground(simulation: ThrongSimulation) -> void:
	mesh = null
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = simulation.get_ground_edges() if simulation != null else PackedVector3Array()
	if not arrays[Mesh.ARRAY_VERTEX].is_empty():
		mesh = ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, arrays)
