extends ThrongNode3D
## Draws the village's ground, and builds what its trees, houses and vehicles are drawn with.

const WOOD: Color = Color(0.5, 0.34, 0.18)
const PLASTER: Color = Color(0.85, 0.8, 0.68)
const STONE: Color = Color(0.6, 0.58, 0.54)
const THATCH: Color = Color(0.72, 0.58, 0.28)
const TILE: Color = Color(0.6, 0.25, 0.18)
const NEEDLES: Color = Color(0.14, 0.36, 0.2)
## The road grows, so the ground is read again after so many ticks.
const GROUND_TICKS: int = 60

@export var crowd: ThrongCrowd

var _ground: MultiMeshInstance3D = MultiMeshInstance3D.new()


func _init() -> void:
	_ground.material_override = ShaderMaterial.new()
	_ground.material_override.shader = preload("../strategy/ground.gdshader")
	_ground.multimesh = MultiMesh.new()
	_ground.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	_ground.multimesh.use_custom_data = true
	_ground.multimesh.mesh = BoxMesh.new()
	add_child(_ground)


func _world_started() -> void:
	crowd.props = {
		pine = _join([_round(0.25, 0.25, 2.0, WOOD), _round(1.5, 0.0, 5.5, NEEDLES, 1.5)]),
		stump = _join([_round(0.3, 0.25, 0.35, THATCH)]),
		woodpile = _join([_box(Vector3(5, 0.8, 2), WOOD), _roof(Vector3(5, 0.7, 2), WOOD, 0.8)]),
		site = _join([_box(Vector3(4, 0.3, 4), STONE), _box(Vector3(3.2, 0.3, 3.2), WOOD, 0.1)]),
		house = _house(Vector3(4, 2.4, 4), PLASTER, THATCH),
		tavern = _house(Vector3(6, 3.2, 4), PLASTER, TILE),
		barracks = _house(Vector3(5, 2.6, 8), STONE, TILE),
		tower = _join([_round(2.0, 1.7, 6.5, STONE), _round(2.2, 2.2, 0.5, WOOD, 6.5)]),
		plot = _join([_box(Vector3(0.15, 0.8, 0.15), WOOD)]),
		pier = _join([_box(Vector3(6, 0.06, 6), WOOD)]),
		ferry = _join([_box(Vector3(4, 0.6, 4.6), WOOD)]),
		wagon = _wagon(),
	}
	if not world.ticked.is_connected(_update_ground):
		world.ticked.connect(_update_ground)


func _update_ground() -> void:
	if get_simulation().get_info().tick % GROUND_TICKS == 1:
		var blocks: PackedFloat32Array = get_simulation().get_ground_blocks(0.0)
		_ground.multimesh.instance_count = blocks.size() >> 4
		_ground.multimesh.buffer = blocks


## The crowd turns the node that is named Turret.
func _wagon() -> PackedScene:
	var cart: MeshInstance3D = MeshInstance3D.new()
	cart.mesh = _join([_box(Vector3(2.1, 0.6, 2.2), Color(0.2, 0.15, 0.1)), _box(Vector3(1.7, 0.8, 2.8), TILE, 0.4)])
	var turret: MeshInstance3D = MeshInstance3D.new()
	turret.name = "Turret"
	turret.position.y = 1.2
	var bow: Dictionary = _box(Vector3(2.2, 0.15, 0.15), THATCH, 0.4)
	bow.place.z = 1.0
	turret.mesh = _join([_round(0.3, 0.2, 0.4, WOOD), _box(Vector3(0.2, 0.2, 2.6), WOOD, 0.35), bow])
	cart.add_child(turret)
	turret.owner = cart
	var scene: PackedScene = PackedScene.new()
	scene.pack(cart)
	cart.free()
	return scene


func _house(size: Vector3, walls: Color, roof: Color) -> Mesh:
	var door: Dictionary = _box(Vector3(1, 1.9, 0.1), WOOD)
	door.place.z = 0.5 * size.z
	return _join([_box(size, walls), _roof(Vector3(size.x + 0.6, 1.6, size.z + 0.6), roof, size.y), door])


func _box(size: Vector3, color: Color, bottom: float = 0.0) -> Dictionary:
	var mesh: BoxMesh = BoxMesh.new()
	mesh.size = size
	return {mesh = mesh, color = color, place = Vector3.UP * (bottom + 0.5 * size.y)}


func _roof(size: Vector3, color: Color, bottom: float) -> Dictionary:
	var mesh: PrismMesh = PrismMesh.new()
	mesh.size = size
	return {mesh = mesh, color = color, place = Vector3.UP * (bottom + 0.5 * size.y)}


func _round(low_radius: float, high_radius: float, height: float, color: Color, bottom: float = 0.0) -> Dictionary:
	var mesh: CylinderMesh = CylinderMesh.new()
	mesh.bottom_radius = low_radius
	mesh.top_radius = high_radius
	mesh.height = height
	mesh.radial_segments = 7
	mesh.rings = 0
	return {mesh = mesh, color = color, place = Vector3.UP * (bottom + 0.5 * height)}


func _join(parts: Array[Dictionary]) -> Mesh:
	var mesh: ArrayMesh = ArrayMesh.new()
	for part: Dictionary in parts:
		var material: StandardMaterial3D = StandardMaterial3D.new()
		material.albedo_color = part.color
		var tool: SurfaceTool = SurfaceTool.new()
		tool.append_from(part.mesh, 0, Transform3D(Basis.IDENTITY, part.place))
		tool.set_material(material)
		tool.commit(mesh)
	return mesh
