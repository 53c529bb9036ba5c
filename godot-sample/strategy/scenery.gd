extends ThrongNode3D
## Draws what the content has built: the ground, its ladders and its buildings, under the player's fog.

const FOG_TICKS: int = 6
const WALL_HEIGHT: float = 6.0
const WOOD: Color = Color(0.45, 0.3, 0.16)
const STONE: Color = Color(0.6, 0.58, 0.54)

@export var crowd: ThrongCrowd
## Others whose materials include fog.gdshaderinc.
@export var minimap: Control

var _ground: ShaderMaterial = ShaderMaterial.new()
var _fog: ImageTexture


func _init() -> void:
	_ground.shader = preload("ground.gdshader")


func _world_started() -> void:
	var simulation: ThrongSimulation = get_simulation()
	for child: Node in get_children():
		child.queue_free()
	_add_ground(simulation.get_ground_blocks(WALL_HEIGHT))
	var ends: PackedVector3Array = simulation.get_link_ends()
	for at: int in range(0, ends.size(), 2):
		_add_ladder(ends[at], ends[at + 1])
	crowd.props = {}
	for unit: Dictionary in simulation.get_units():
		if not unit.animated:
			crowd.props[unit.name] = _box(
				unit.size, 0.5 * unit.size.y * Vector3.UP, WOOD if unit.name != "tower" else STONE
			)
	_fog = null
	if not world.ticked.is_connected(_update_fog):
		world.ticked.connect(_update_fog)


func _update_fog() -> void:
	if _fog != null and get_simulation().get_info().tick % FOG_TICKS != 0:
		return
	# The gate is part of the castle, which is drawn under the fog.
	crowd.reveal(get_simulation().get_agents_of("gate"))
	var fog: Dictionary = get_simulation().get_fog(crowd.seen_by)
	var image: Image = Image.create_from_data(fog.columns, fog.rows, false, Image.FORMAT_R8, fog.cells)
	if _fog != null:
		_fog.update(image)
		return
	_fog = ImageTexture.create_from_image(image)
	for material: ShaderMaterial in [_ground, minimap.material]:
		material.set_shader_parameter("fog", _fog)
		material.set_shader_parameter("fog_area", fog.area)


func _add_ground(blocks: PackedFloat32Array) -> void:
	var shown: MultiMeshInstance3D = MultiMeshInstance3D.new()
	shown.material_override = _ground
	shown.multimesh = MultiMesh.new()
	shown.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	shown.multimesh.use_custom_data = true
	shown.multimesh.mesh = BoxMesh.new()
	shown.multimesh.instance_count = blocks.size() >> 4
	shown.multimesh.buffer = blocks
	add_child(shown)


## Agents climb straight up at its lower end.
func _add_ladder(one: Vector3, other: Vector3) -> void:
	var foot: Vector3 = one if one.y < other.y else other
	var way: Vector3 = one + other - 2.0 * foot
	var tool: SurfaceTool = SurfaceTool.new()
	for side: float in [-0.4, 0.4]:
		tool.append_from(
			_box(Vector3(0.1, way.y + 1.0, 0.1), Vector3(side, 0.5 * way.y + 0.5, 0.4), WOOD), 0, Transform3D()
		)
	for rung: int in roundi(2.0 * way.y):
		tool.append_from(_box(Vector3(0.8, 0.07, 0.07), Vector3(0, 0.5 * rung + 0.4, 0.4), WOOD), 0, Transform3D())
	var ladder: MeshInstance3D = MeshInstance3D.new()
	tool.set_material(_plain(WOOD))
	ladder.mesh = tool.commit()
	ladder.transform = Transform3D(Basis(Vector3.UP, atan2(way.x, way.z)), foot)
	add_child(ladder)


func _box(size: Vector3, centre: Vector3, color: Color) -> Mesh:
	var tool: SurfaceTool = SurfaceTool.new()
	var box: BoxMesh = BoxMesh.new()
	box.size = size
	tool.append_from(box, 0, Transform3D(Basis.IDENTITY, centre))
	tool.set_material(_plain(color))
	return tool.commit()


func _plain(color: Color) -> Material:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	return material
