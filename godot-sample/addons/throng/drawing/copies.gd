@tool
extends MultiMeshInstance3D
## Draws one mesh in many places.


func _init(mesh: Mesh) -> void:
	top_level = true
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh


## [param transforms] has twelve floats for each instance.
func show_transforms(transforms: PackedFloat32Array) -> void:
	var count: int = roundi(transforms.size() / 12.0)
	if count > multimesh.instance_count:
		multimesh.instance_count = nearest_po2(count)
	if count > 0:
		transforms.resize(12 * multimesh.instance_count)
		multimesh.buffer = transforms
	multimesh.visible_instance_count = count
