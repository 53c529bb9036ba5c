@tool
extends MultiMeshInstance3D
## Draws a run of records with one mesh. Its instances all have the identity, as the shader places them.

const Records: GDScript = preload("records.gd")
const IDENTITY: PackedFloat32Array = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]
## Metres. See throng_lift in crowd.gdshaderinc.
const LIFT: float = 1.0 / 1024.0

var _materials: Array
var _first: int = 0


func _init(mesh: Mesh, materials: Array) -> void:
	_materials = materials
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	gi_mode = GI_MODE_DYNAMIC
	visible = false
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh


func draw_records(first: int, count: int, box: AABB) -> void:
	multimesh.custom_aabb = box
	Records.show_instances(multimesh, count, IDENTITY)
	if first != _first:
		_first = first
		for material: ShaderMaterial in _materials:
			material.set_shader_parameter(&"throng_first", first)
	visible = true


## Lets the shader tell this frame from the last, for motion vectors.
func mark_frame() -> void:
	position.y = LIFT - position.y
	for material: ShaderMaterial in _materials:
		material.set_shader_parameter(&"throng_lift", position.y)
