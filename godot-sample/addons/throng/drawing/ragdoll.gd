extends RefCounted
## Lets a skeleton fall. One that has no physical bones of its own gets a capsule for each of its long bones.

## Shares of the skeleton's height.
const SHORTEST: float = 0.1
const THICKNESS: float = 0.045


## It collides with what is on [param mask], and nothing collides with it. Returns whether the skeleton has such bones.
static func drop(skeleton: Skeleton3D, velocity: Vector3, mask: int) -> bool:
	# Not find_children, which would give the empty one that each skeleton has inside it.
	var found: Array = skeleton.get_children().filter(func(own: Node) -> bool: return own is PhysicalBoneSimulator3D)
	var simulator: PhysicalBoneSimulator3D = found[0] if not found.is_empty() else _build(skeleton, mask)
	var bodies: Array[Node] = simulator.find_children("*", "PhysicalBone3D", false, false)
	for body: PhysicalBone3D in bodies:
		body.global_transform = (
			skeleton.global_transform * skeleton.get_bone_global_pose(body.get_bone_id()) * body.body_offset
		)
	simulator.active = true
	simulator.physical_bones_start_simulation()
	for body: PhysicalBone3D in bodies:
		body.linear_velocity = velocity
	return not bodies.is_empty()


static func _build(skeleton: Skeleton3D, mask: int) -> PhysicalBoneSimulator3D:
	var simulator: PhysicalBoneSimulator3D = PhysicalBoneSimulator3D.new()
	skeleton.add_child(simulator)
	var box: AABB = AABB()
	for bone: int in skeleton.get_bone_count():
		box = box.expand(skeleton.get_bone_global_rest(bone).origin)
	var height: float = box.get_longest_axis_size()
	var has_body: Array[bool] = []
	has_body.resize(skeleton.get_bone_count())
	for bone: int in skeleton.get_bone_count():
		var reach: Vector3 = _reach(skeleton, bone)
		var parent: int = skeleton.get_bone_parent(bone)
		var is_hub: bool = skeleton.get_bone_children(bone).size() > 2
		# A root that lies on the ground is no part of the body.
		var is_root: bool = parent < 0 and skeleton.get_bone_rest(bone).origin.length() < SHORTEST * height
		if is_root or (reach.length() < SHORTEST * height and not is_hub) or reach.is_zero_approx():
			continue
		while parent >= 0 and not has_body[parent]:
			parent = skeleton.get_bone_parent(parent)
		has_body[bone] = true
		var body: PhysicalBone3D = _capsule(reach, THICKNESS * height * (2.0 if is_hub else 1.0))
		body.collision_mask = mask
		body.set("bone_name", skeleton.get_bone_name(bone))
		simulator.add_child(body)
		body.joint_type = PhysicalBone3D.JOINT_TYPE_CONE if parent >= 0 else PhysicalBone3D.JOINT_TYPE_NONE
	return simulator


## From a bone to the middle of its children, in its own space.
static func _reach(skeleton: Skeleton3D, bone: int) -> Vector3:
	var children: PackedInt32Array = skeleton.get_bone_children(bone)
	var reach: Vector3 = Vector3.ZERO
	for child: int in children:
		reach += skeleton.get_bone_rest(child).origin / children.size()
	return reach


static func _capsule(reach: Vector3, radius: float) -> PhysicalBone3D:
	var shape: CollisionShape3D = CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	shape.shape.radius = radius
	shape.shape.height = maxf(reach.length() + radius, 2.0 * radius)
	shape.rotation.z = PI / 2.0
	var along: Vector3 = reach.normalized()
	var across: Vector3 = along.cross(Vector3.UP if absf(along.y) < 0.9 else Vector3.RIGHT).normalized()
	var body: PhysicalBone3D = PhysicalBone3D.new()
	body.add_child(shape)
	body.collision_layer = 0
	body.angular_damp = 4.0
	# A cone joint twists about its x.
	body.body_offset = Transform3D(Basis(along, across, along.cross(across)), 0.5 * reach)
	body.joint_offset = Transform3D(Basis.IDENTITY, Vector3(-0.5 * reach.length(), 0, 0))
	return body
