@tool
extends Node3D
## A real copy of a model's scene, posed as an agent is, with the crowd's materials.

const Figure: GDScript = preload("figure.gd")
const Rig: GDScript = preload("rig.gd")

var figure: Figure
var scene: Node
## 0 while it is spare.
var agent: int = 0

var _rig: Rig
var _materials: Dictionary = {}
## The meshes of each part.
var _parts: Dictionary = {}
var _hidden_parts: int = 0


func _init(of: Figure, casts_shadows: bool) -> void:
	figure = of
	top_level = true
	_rig = of.model.get_rig()
	scene = of.model.scene.instantiate()
	if scene is Node3D:
		scene.transform = _rig.root_transform
	for mixer: AnimationMixer in Rig.find_all(scene, "AnimationMixer"):
		mixer.active = false
	for node: MeshInstance3D in Rig.find_all(scene, "MeshInstance3D"):
		node.visible = node.visible and node.name in _rig.parts and node.mesh != null
		if node.visible:
			node.cast_shadow = int(casts_shadows) as GeometryInstance3D.ShadowCastingSetting
			_parts[node] = _rig.parts.find(node.name)
			_convert_materials(node)
	add_child(scene)


## Has its materials read this record, for the team, the tint and the flash.
func read_record(index: int) -> void:
	set_parameter(&"throng_first", index)


func set_parameter(parameter: StringName, value: Variant) -> void:
	for material: ShaderMaterial in _materials.values():
		material.set_shader_parameter(parameter, value)


func pose(place: Transform3D, locals: Array[Transform3D], hidden_parts: int) -> void:
	if locals.size() != _rig.joints.size():
		return
	global_transform = place
	for path: NodePath in _rig.nodes:
		var joint: int = _rig.nodes[path]
		var node: Node3D = scene.get_node(path)
		if _rig.joints[joint].parent < 0:
			node.global_transform = place * locals[joint]
		elif not _rig.joints[joint].name.is_empty():
			node.transform = locals[joint]
	for path: NodePath in _rig.skeletons:
		var skeleton: Skeleton3D = scene.get_node(path)
		var first: int = _rig.skeletons[path]
		for bone: int in skeleton.get_bone_count():
			skeleton.set_bone_pose(bone, locals[first + bone])
	if hidden_parts != _hidden_parts:
		_hidden_parts = hidden_parts
		for node: MeshInstance3D in _parts:
			# Its layers, as hiding a node would hide the parts under it too.
			node.layers = 0 if hidden_parts >> _parts[node] & 1 == 1 else 1


func _convert_materials(node: MeshInstance3D) -> void:
	for surface: int in node.mesh.get_surface_count():
		var source: Material = node.get_active_material(surface)
		if not _materials.has(source):
			_materials[source] = figure.make_material(source)
			_materials[source].set_shader_parameter("throng_posed", true)
		node.set_surface_override_material(surface, _materials[source])
	node.material_override = null
