extends RefCounted
## Builds a skinned character out of boxes and wheels. It faces +Z, so its left is +X.

const COLORS: Dictionary = {
	team = Color(0.95, 0.95, 0.95),
	skin = Color(0.9, 0.73, 0.61),
	steel = Color(0.73, 0.75, 0.79),
	leather = Color(0.38, 0.29, 0.22),
	wood = Color(0.6, 0.43, 0.26),
	horse = Color(0.45, 0.28, 0.16),
	linen = Color(0.95, 0.93, 0.85),
	stone = Color(0.56, 0.58, 0.52),
	rot = Color(0.5, 0.62, 0.42),
	royal = Color(0.2, 0.35, 0.8),
	gold = Color(1.0, 0.8, 0.25),
}
## Keys are rounded to this, so that every machine builds the same clips and can join a match.
const STEP: float = 1.0 / 4096.0

var root: Node3D
var skeleton: Skeleton3D

var _player: AnimationPlayer
var _clips: AnimationLibrary = AnimationLibrary.new()
## By colour.
var _surfaces: Dictionary = {}


## With a figure, it starts from that one's bones and clips.
func _init(figure: PackedScene = null) -> void:
	root = Node3D.new()
	root.name = "Character"
	skeleton = _add(root, Skeleton3D.new(), "Skeleton3D")
	_player = _add(root, AnimationPlayer.new(), "AnimationPlayer")
	_player.add_animation_library("", _clips)
	if figure != null:
		var source: Node = figure.instantiate()
		_copy(source.find_children("*", "Skeleton3D")[0], source.get_node("AnimationPlayer"))
		source.free()


func bone(bone_name: String, parent: String, offset: Vector3) -> void:
	var index: int = skeleton.add_bone(bone_name)
	skeleton.set_bone_parent(index, skeleton.find_bone(parent))
	skeleton.set_bone_rest(index, Transform3D(Basis.IDENTITY, offset))


## [param pitch] tips its top forward.
func box(on: String, color: String, centre: Vector3, size: Vector3, pitch: float = 0.0) -> void:
	var mesh: BoxMesh = BoxMesh.new()
	mesh.size = size
	_shape(on, color, mesh, Transform3D(Basis(Vector3.RIGHT, pitch), centre))


## A box on the left, and its mirror image on the right. A bone that ends in a dot gets "l" or "r".
func boxes(on: String, color: String, centre: Vector3, size: Vector3, pitch: float = 0.0) -> void:
	box(on + "l" if on.ends_with(".") else on, color, centre, size, pitch)
	box(on + "r" if on.ends_with(".") else on, color, centre * Vector3(-1, 1, 1), size, pitch)


func wheel(on: String, centre: Vector3, radius: float) -> void:
	var mesh: CylinderMesh = CylinderMesh.new()
	mesh.top_radius = radius
	mesh.bottom_radius = radius
	mesh.height = 0.3 * radius
	mesh.radial_segments = 8
	mesh.rings = 0
	_shape(on, "leather", mesh, Transform3D(Basis(Vector3.BACK, PI / 2.0), centre))


## Gives a bone evenly spaced turns about X in a clip, in place of those that it had. A new clip lasts a second.
func pitch(clip: String, on: String, angles: Array) -> void:
	var turn: Callable = func(angle: float) -> Quaternion: return _rounded(Quaternion(Vector3.RIGHT, angle))
	_track(clip, on, Animation.TYPE_ROTATION_3D, angles.map(turn))


func turn(clip: String, on: String, angles: Array) -> void:
	var keys: Array = angles.map(func(euler: Vector3) -> Quaternion: return _rounded(Quaternion.from_euler(euler)))
	_track(clip, on, Animation.TYPE_ROTATION_3D, keys)


## Likewise, with offsets from its rest.
func shift(clip: String, on: String, offsets: Array) -> void:
	var rest: Vector3 = skeleton.get_bone_rest(skeleton.find_bone(on)).origin
	_track(clip, on, Animation.TYPE_POSITION_3D, offsets.map(func(offset: Vector3) -> Vector3: return rest + offset))


func get_clips() -> Array[StringName]:
	return _clips.get_animation_list()


func save(path: String) -> void:
	var mesh: ArrayMesh = ArrayMesh.new()
	for surface: SurfaceTool in _surfaces.values():
		surface.index()
		surface.commit(mesh)
	skeleton.reset_bone_poses()
	var body: MeshInstance3D = _add(skeleton, MeshInstance3D.new(), "Body")
	body.mesh = mesh
	body.skeleton = ^".."
	body.skin = skeleton.create_skin_from_rest_transforms()
	var scene: PackedScene = PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, path)
	root.free()


func _add(parent: Node, node: Node, node_name: String) -> Node:
	node.name = node_name
	parent.add_child(node)
	node.owner = root
	return node


func _copy(bones: Skeleton3D, player: AnimationPlayer) -> void:
	for index: int in bones.get_bone_count():
		var parent: int = bones.get_bone_parent(index)
		bone(
			bones.get_bone_name(index),
			bones.get_bone_name(parent) if parent >= 0 else "",
			bones.get_bone_rest(index).origin
		)
	for clip: String in player.get_animation_list():
		var animation: Animation = player.get_animation(clip).duplicate()
		for track: int in animation.get_track_count():
			animation.track_set_path(track, "Skeleton3D:" + animation.track_get_path(track).get_concatenated_subnames())
		_clips.add_animation(clip, animation)


func _shape(on: String, color: String, mesh: PrimitiveMesh, place: Transform3D) -> void:
	if not _surfaces.has(color):
		var material: StandardMaterial3D = StandardMaterial3D.new()
		material.resource_name = color
		material.albedo_color = COLORS[color]
		_surfaces[color] = SurfaceTool.new()
		_surfaces[color].begin(Mesh.PRIMITIVE_TRIANGLES)
		_surfaces[color].set_material(material)
	var surface: SurfaceTool = _surfaces[color]
	var arrays: Array = mesh.get_mesh_arrays()
	var rest: Transform3D = skeleton.get_bone_global_rest(skeleton.find_bone(on)) * place
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		surface.set_bones([skeleton.find_bone(on), 0, 0, 0])
		surface.set_weights([1.0, 0.0, 0.0, 0.0])
		surface.set_normal(rest.basis * arrays[Mesh.ARRAY_NORMAL][index])
		surface.add_vertex(rest * arrays[Mesh.ARRAY_VERTEX][index])


func _track(clip: String, on: String, type: Animation.TrackType, keys: Array) -> void:
	if not _clips.has_animation(clip):
		_clips.add_animation(clip, Animation.new())
	var animation: Animation = _clips.get_animation(clip)
	var old: int = animation.find_track("Skeleton3D:" + on, type)
	if old >= 0:
		animation.remove_track(old)
	var track: int = animation.add_track(type)
	animation.track_set_path(track, "Skeleton3D:" + on)
	for at: int in keys.size():
		animation.track_insert_key(track, animation.length * at / maxi(keys.size() - 1, 1), keys[at])


func _rounded(own: Quaternion) -> Quaternion:
	var parts: Vector4 = Vector4(own.x, own.y, own.z, own.w).snappedf(STEP)
	return Quaternion(parts.x, parts.y, parts.z, parts.w).normalized()
