@tool
extends RefCounted
## Reads an imported scene as joints, bindings, surfaces and tracks.
##
## The bones of its skeletons come first, by their own indices. A node is a joint only if a clip moves it, or if it is
## what a bone or such a node hangs from.

## Each with a name, a parent and a rest.
var joints: Array[Dictionary] = []
## Each with a joint and a pose.
var bindings: Array[Dictionary] = []
## Each with its mesh, its index there, its material, its part, its rest, and the binding for each of its own bones.
var surfaces: Array[Dictionary] = []
## The names of the meshes that are drawn. Rigid ones come first, as only the first 24 can be hidden for one agent.
var parts: PackedStringArray = []
## Each skeleton's path, and the joint of its first bone.
var skeletons: Dictionary = {}
## The path and the joint of each node that is one, parents first.
var nodes: Dictionary = {}
## Around all its meshes at rest, hidden ones too.
var box: AABB = AABB()
## That of the scene's root, which the model may have changed.
var root_transform: Transform3D

var _root: Node
var _animated: Dictionary = {}


func _init(root: Node, hidden: PackedStringArray) -> void:
	_root = root
	root_transform = root.transform if root is Node3D else Transform3D.IDENTITY
	for player: AnimationPlayer in find_all(root, "AnimationPlayer"):
		for clip: String in player.get_animation_list():
			_note_animated(player, player.get_animation(clip))
	for skeleton: Skeleton3D in find_all(root, "Skeleton3D"):
		var first: int = joints.size()
		skeletons[root.get_path_to(skeleton)] = first
		for bone: int in skeleton.get_bone_count():
			var parent: int = skeleton.get_bone_parent(bone)
			_add_joint(
				skeleton.get_bone_name(bone), parent + first if parent >= 0 else -1, skeleton.get_bone_rest(bone)
			)
	for path: NodePath in skeletons:
		var skeleton: Skeleton3D = root.get_node(path)
		var placement: int = _joint_of(skeleton)
		for bone: int in skeleton.get_parentless_bones():
			joints[skeletons[path] + bone].parent = placement
	for node: Node3D in _animated:
		_joint_of(node)
	_add_meshes(hidden)
	_sort_nodes()


## The nodes of a class in a scene, its root included.
static func find_all(root: Node, type: String) -> Array[Node]:
	var found: Array[Node] = root.find_children("*", type, true, false)
	if root.is_class(type):
		found.push_front(root)
	return found


## A clip's tracks as ThrongCharacter takes them. The player may be another scene's, whose bones are matched by name.
func get_tracks(player: AnimationPlayer, animation: Animation) -> Array[Dictionary]:
	var tracks: Array[Dictionary] = []
	for track: int in animation.get_track_count():
		if not _moves(animation, track):
			continue
		var channel: int = animation.track_get_type(track) - Animation.TYPE_POSITION_3D
		var node: Node = _target(player, animation, track)
		var bone: String = animation.track_get_path(track).get_concatenated_subnames()
		var joint: int = _joint_of(node) if bone.is_empty() and _animated.has(node) else _find_bone(node, bone)
		if joint < 0:
			continue
		# Retargeting stores positions as shares of the hips' height.
		var factor: float = 1.0
		if channel == 0 and not bone.is_empty():
			factor = _skeleton_for(node).motion_scale
		var keys: PackedFloat32Array = []
		for key: int in animation.track_get_key_count(track):
			var value: Variant = animation.track_get_key_value(track, key) * factor
			keys.append_array([animation.track_get_key_time(track, key), 1.0, value.x, value.y, value.z])
			if channel == 1:
				keys.append(value.w)
		var step: bool = animation.track_get_interpolation_type(track) == Animation.INTERPOLATION_NEAREST
		tracks.append({joint = joint, channel = channel, step = step, keys = keys})
	return tracks


func _moves(animation: Animation, track: int) -> bool:
	var type: int = animation.track_get_type(track)
	var is_transform: bool = type >= Animation.TYPE_POSITION_3D and type <= Animation.TYPE_SCALE_3D
	return is_transform and animation.track_is_enabled(track) and animation.track_get_key_count(track) > 0


func _target(player: AnimationPlayer, animation: Animation, track: int) -> Node:
	var base: Node = player.get_node_or_null(player.root_node)
	var path: String = str(animation.track_get_path(track)).get_slice(":", 0)
	return base.get_node_or_null(path) if base != null else null


func _note_animated(player: AnimationPlayer, animation: Animation) -> void:
	for track: int in animation.get_track_count():
		if _moves(animation, track) and animation.track_get_path(track).get_subname_count() == 0:
			var node: Node = _target(player, animation, track)
			if node is Node3D and _bone_of(node) < 0:
				_animated[node] = true


## The node itself if it is one of this scene's skeletons, and otherwise the first of those.
func _skeleton_for(node: Node) -> Skeleton3D:
	if node is Skeleton3D and (node == _root or _root.is_ancestor_of(node)):
		return node
	return _root.get_node(skeletons.keys()[0]) if not skeletons.is_empty() else null


func _find_bone(node: Node, bone_name: String) -> int:
	var skeleton: Skeleton3D = _skeleton_for(node)
	var bone: int = skeleton.find_bone(bone_name) if skeleton != null and not bone_name.is_empty() else -1
	return bone + skeletons[_root.get_path_to(skeleton)] if bone >= 0 else -1


func _bone_of(node: Node) -> int:
	return _find_bone(node.get_parent(), node.bone_name) if node is BoneAttachment3D else -1


func _add_joint(joint_name: String, parent: int, rest: Transform3D) -> int:
	joints.append({name = joint_name, parent = parent, rest = rest})
	return joints.size() - 1


## The node or its nearest ancestor that moves, or null.
func _holder_of(node: Node) -> Node:
	while node != null and not _animated.has(node) and _bone_of(node) < 0:
		node = node.get_parent()
	return node


func _joint_of(node: Node) -> int:
	if node is not Node3D:
		return -1
	if _bone_of(node) >= 0:
		return _bone_of(node)
	var path: NodePath = _root.get_path_to(node)
	if not nodes.has(path) and _animated.has(node):
		nodes[path] = _add_joint(node.name, _joint_of(node.get_parent()), node.transform)
	elif not nodes.has(path):
		nodes[path] = _add_joint("", _joint_of(_holder_of(node)), _relative(node, _holder_of(node)))
	return nodes[path]


func _sort_nodes() -> void:
	var sorted: Dictionary = {}
	for node: Node in find_all(_root, "Node3D"):
		if nodes.has(_root.get_path_to(node)):
			sorted[_root.get_path_to(node)] = nodes[_root.get_path_to(node)]
	nodes = sorted


func _relative(node: Node, ancestor: Node) -> Transform3D:
	if node == ancestor or node is not Node3D:
		return Transform3D.IDENTITY
	return _relative(node.get_parent(), ancestor) * node.transform


func _model_rest(joint: int) -> Transform3D:
	return _model_rest(joints[joint].parent) * joints[joint].rest if joint >= 0 else Transform3D.IDENTITY


func _add_meshes(hidden: PackedStringArray) -> void:
	var meshes: Array[Node] = find_all(_root, "MeshInstance3D")
	meshes = meshes.filter(func(node: MeshInstance3D) -> bool: return node.visible and node.mesh != null)
	for skinned: bool in [false, true]:
		for node: MeshInstance3D in meshes:
			if (node.skin != null) == skinned and node.name not in hidden and node.name not in parts:
				parts.append(node.name)
	for node: MeshInstance3D in meshes:
		var wanted: Array[Dictionary] = _bindings_of(node)
		var rest: Transform3D = _model_rest(wanted[0].joint) * wanted[0].pose
		var own_box: AABB = rest * node.mesh.get_aabb()
		box = own_box if node == meshes[0] else box.merge(own_box)
		if node.name in hidden:
			continue
		var own: PackedInt32Array = []
		for binding: Dictionary in wanted:
			if binding not in bindings:
				bindings.append(binding)
			own.append(bindings.find(binding))
		for index: int in node.mesh.get_surface_count():
			if node.mesh is not ArrayMesh or node.mesh.surface_get_primitive_type(index) == Mesh.PRIMITIVE_TRIANGLES:
				var surface: Dictionary = {mesh = node.mesh, index = index, material = node.get_active_material(index)}
				surfaces.append(surface.merged({part = parts.find(node.name), rest = rest, bindings = own}))


func _bindings_of(node: MeshInstance3D) -> Array[Dictionary]:
	var wanted: Array[Dictionary] = []
	var named: Node = node.get_node_or_null(node.skeleton)
	var skeleton: Skeleton3D = _skeleton_for(named if named is Skeleton3D else node.get_parent())
	var is_skinned: bool = node.skin != null and skeleton != null and skeleton.get_bone_count() > 0
	for bind: int in node.skin.get_bind_count() if is_skinned else 0:
		var joint: int = _find_bone(skeleton, node.skin.get_bind_name(bind))
		if joint < 0:
			var bone: int = clampi(node.skin.get_bind_bone(bind), 0, skeleton.get_bone_count() - 1)
			joint = skeletons[_root.get_path_to(skeleton)] + bone
		wanted.append({joint = joint, pose = node.skin.get_bind_pose(bind)})
	if wanted.is_empty():
		wanted.append(_rigid_binding(node))
	return wanted


func _rigid_binding(node: MeshInstance3D) -> Dictionary:
	var holder: Node = _holder_of(node)
	if holder != null:
		return {joint = _joint_of(holder), pose = _relative(node, holder)}
	var skeleton: Skeleton3D = _skeleton_for(null)
	if skeleton != null and _holder_of(skeleton) == null and _relative(skeleton, null).basis.determinant() != 0.0:
		return {joint = _joint_of(skeleton), pose = _relative(skeleton, null).affine_inverse() * _relative(node, null)}
	return {joint = _joint_of(node), pose = Transform3D.IDENTITY}
