extends ThrongNode3D
## Draws the ground from the world's own cells, the arrows in flight, and rings under the selection.

const WALL: int = 255

var selection: PackedInt64Array = []

var _ground: MeshInstance3D = MeshInstance3D.new()
var _rocks: MultiMesh
var _arrows: MultiMesh
var _rings: MultiMesh


func _init() -> void:
	_ground.mesh = PlaneMesh.new()
	_ground.mesh.size = Vector2(4000, 4000)
	_ground.material_override = ShaderMaterial.new()
	_ground.material_override.shader = preload("ground.gdshader")
	add_child(_ground)
	var rock: SphereMesh = SphereMesh.new()
	rock.radial_segments = 5
	rock.rings = 2
	_rocks = _add(rock, Color(0.5, 0.49, 0.46))
	var arrow: BoxMesh = BoxMesh.new()
	arrow.size = Vector3(0.05, 0.05, 0.9)
	_arrows = _add(arrow, Color(0.2, 0.13, 0.07))
	var ring: TorusMesh = TorusMesh.new()
	ring.inner_radius = 0.42
	ring.outer_radius = 0.54
	ring.rings = 10
	ring.ring_segments = 3
	_rings = _add(ring, Color(1.0, 0.95, 0.5))


func _process(_delta: float) -> void:
	if get_simulation() != null:
		_fill(_arrows, get_simulation().get_projectiles(world.alpha, 0.15))
		_fill(_rings, get_simulation().get_transforms(selection, world.alpha))


func _world_started() -> void:
	var ground: Dictionary = get_simulation().get_ground()
	var cells: PackedByteArray = ground.cells
	var area: Rect2 = ground.area
	var image: Image = Image.create_from_data(ground.columns, ground.rows, false, Image.FORMAT_R8, cells)
	_ground.material_override.set_shader_parameter("cells", ImageTexture.create_from_image(image))
	_ground.material_override.set_shader_parameter("area", area)
	var side: float = area.size.x / ground.columns
	_rocks.instance_count = cells.count(WALL)
	var cell: int = -1
	for rock: int in _rocks.instance_count:
		cell = cells.find(WALL, cell + 1)
		var at: Vector2 = (
			area.position + side * Vector2(cell % ground.columns + 0.5, floorf(float(cell) / ground.columns) + 0.5)
		)
		var shape: Basis = Basis(Vector3.UP, randf() * TAU).scaled(
			Vector3(1.9 * side, randf_range(2.0, 5.0), 1.9 * side)
		)
		_rocks.set_instance_transform(rock, Transform3D(shape, Vector3(at.x, 0, at.y)))


func _add(mesh: PrimitiveMesh, color: Color) -> MultiMesh:
	var instance: MultiMeshInstance3D = MultiMeshInstance3D.new()
	mesh.material = StandardMaterial3D.new()
	mesh.material.albedo_color = color
	instance.multimesh = MultiMesh.new()
	instance.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	instance.multimesh.mesh = mesh
	add_child(instance)
	return instance.multimesh


func _fill(multimesh: MultiMesh, transforms: PackedFloat32Array) -> void:
	multimesh.instance_count = roundi(transforms.size() / 12.0)
	if not transforms.is_empty():
		multimesh.buffer = transforms
