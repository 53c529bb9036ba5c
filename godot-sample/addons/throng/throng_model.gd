@tool
class_name ThrongModel
extends Resource
## A character from an imported scene: its skeleton, its animations and its meshes.
##
## Joints are the skeleton's bones, by the same indices. An exported game has no .glb, so use this in place of a
## character's [code]file[/code].

## The character of the content that it stands for.
@export var character_name: String = "figure"
## A scene with a [Skeleton3D] and an [AnimationPlayer].
@export var scene: PackedScene:
	set(value):
		scene = value
		_character = null
## The names of meshes to leave out, such as spare weapons.
@export var hidden_meshes: PackedStringArray = []:
	set(value):
		hidden_meshes = value
		_character = null

## Why [method get_character] gave null.
var problem: String = ""

var _character: ThrongCharacter
## Each surface with its material, and the binding for each of its own bone indices.
var _parts: Array[Dictionary] = []


## Its skeleton and clips, or null.
func get_character() -> ThrongCharacter:
	problem = 'the model of "%s" has no scene' % character_name
	if _character == null and scene != null:
		var root: Node = scene.instantiate()
		var skeletons: Array[Node] = root.find_children("*", "Skeleton3D")
		problem = "%s has no Skeleton3D that can be used" % scene.resource_path
		if not skeletons.is_empty():
			_import(root, skeletons[0])
		root.free()
	return _character


## All its meshes as one, with each vertex's bindings in CUSTOM0 and their weights in CUSTOM1.
func build_crowd_mesh() -> ArrayMesh:
	var mesh: ArrayMesh = ArrayMesh.new()
	var flags: int = Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	flags |= Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM1_SHIFT
	for part: Dictionary in _parts if get_character() != null else []:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, _crowd_arrays(part), [], {}, flags)
		mesh.surface_set_material(mesh.get_surface_count() - 1, part.material)
	return mesh


func _import(root: Node, skeleton: Skeleton3D) -> void:
	var count: int = skeleton.get_bone_count()
	var joints: Array[Dictionary] = []
	for bone: int in count:
		var parent: int = skeleton.get_bone_parent(bone)
		joints.append(
			{
				name = skeleton.get_bone_name(bone),
				parent = count if parent < 0 else parent,
				rest = skeleton.get_bone_rest(bone)
			}
		)
	# One more joint puts the skeleton where it is in its scene.
	joints.append({name = "", parent = -1, rest = _relative(skeleton, null)})
	var bindings: Array[Dictionary] = []
	_parts = []
	for node: MeshInstance3D in root.find_children("*", "MeshInstance3D"):
		if node.visible and node.mesh != null and node.name not in hidden_meshes:
			var own: PackedInt32Array = _bind(node, skeleton, bindings)
			for surface: int in node.mesh.get_surface_count():
				_parts.append(
					{mesh = node.mesh, surface = surface, material = node.get_active_material(surface), bindings = own}
				)
	_character = ThrongCharacter.create(joints, bindings)
	for player: AnimationPlayer in root.find_children("*", "AnimationPlayer") if _character != null else []:
		for clip: String in player.get_animation_list():
			var animation: Animation = player.get_animation(clip)
			_character.add_clip(clip, animation.length, _tracks(animation, skeleton))


## Adds a mesh's bindings, unless another mesh has the same, and returns their indices.
func _bind(node: MeshInstance3D, skeleton: Skeleton3D, bindings: Array[Dictionary]) -> PackedInt32Array:
	var wanted: Array[Dictionary] = []
	for bind: int in node.skin.get_bind_count() if node.skin != null else 0:
		var bone: int = skeleton.find_bone(node.skin.get_bind_name(bind))
		wanted.append(
			{joint = bone if bone >= 0 else node.skin.get_bind_bone(bind), pose = node.skin.get_bind_pose(bind)}
		)
	if wanted.is_empty():
		var holder: Node = node
		while holder != null and holder is not BoneAttachment3D:
			holder = holder.get_parent()
		if holder != null:
			wanted.append({joint = skeleton.find_bone(holder.bone_name), pose = _relative(node, holder)})
		else:
			wanted.append(
				{
					joint = skeleton.get_bone_count(),
					pose = _relative(skeleton, null).affine_inverse() * _relative(node, null)
				}
			)
	var indices: PackedInt32Array = []
	for binding: Dictionary in wanted:
		if binding not in bindings:
			bindings.append(binding)
		indices.append(bindings.find(binding))
	return indices


func _relative(node: Node, ancestor: Node) -> Transform3D:
	if node == ancestor or node is not Node3D:
		return Transform3D.IDENTITY
	return _relative(node.get_parent(), ancestor) * node.transform


func _tracks(animation: Animation, skeleton: Skeleton3D) -> Array[Dictionary]:
	var tracks: Array[Dictionary] = []
	for track: int in animation.get_track_count():
		var channel: int = animation.track_get_type(track) - Animation.TYPE_POSITION_3D
		var bone: int = skeleton.find_bone(animation.track_get_path(track).get_concatenated_subnames())
		if channel < 0 or channel > 2 or bone < 0 or animation.track_get_key_count(track) == 0:
			continue
		var keys: PackedFloat32Array = []
		for key: int in animation.track_get_key_count(track):
			var value: Variant = animation.track_get_key_value(track, key)
			keys.append_array([animation.track_get_key_time(track, key), 1.0, value.x, value.y, value.z])
			if channel == 1:
				keys.append(value.w)
		var step: bool = animation.track_get_interpolation_type(track) == Animation.INTERPOLATION_NEAREST
		tracks.append({joint = bone, channel = channel, step = step, keys = keys})
	return tracks


func _crowd_arrays(part: Dictionary) -> Array:
	var arrays: Array = part.mesh.surface_get_arrays(part.surface)
	if arrays[Mesh.ARRAY_NORMAL] == null:
		var tool: SurfaceTool = SurfaceTool.new()
		tool.create_from(part.mesh, part.surface)
		tool.generate_normals()
		arrays = tool.commit_to_arrays()
	var count: int = arrays[Mesh.ARRAY_VERTEX].size()
	var skinned: bool = arrays[Mesh.ARRAY_BONES] != null and part.bindings.size() > 1
	var bones: PackedInt32Array = arrays[Mesh.ARRAY_BONES] if skinned else PackedInt32Array()
	var shares: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS] if skinned else PackedFloat32Array()
	var bindings: PackedFloat32Array = []
	var weights: PackedFloat32Array = []
	for vertex: int in count:
		# Of eight weights, the first four are the heaviest. The shader scales them to sum to 1.
		var first: int = vertex * roundi(float(bones.size()) / count)
		for at: int in 4:
			bindings.append(part.bindings[bones[first + at] if skinned else 0])
			weights.append(shares[first + at] if skinned else float(at == 0))
	for unused: int in [Mesh.ARRAY_BONES, Mesh.ARRAY_WEIGHTS, Mesh.ARRAY_CUSTOM2, Mesh.ARRAY_CUSTOM3]:
		arrays[unused] = null
	arrays[Mesh.ARRAY_CUSTOM0] = bindings
	arrays[Mesh.ARRAY_CUSTOM1] = weights
	return arrays
