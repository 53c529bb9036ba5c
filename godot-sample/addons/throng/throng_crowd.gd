@tool
class_name ThrongCrowd
extends ThrongNode3D
## Draws agents in one [MultiMesh], skinned in a shader from baked clips. No script runs for any one agent.
##
## It draws in world space, wherever this node is. Use one for each machine.

const COPIED: PackedStringArray = [
	"albedo_color",
	"albedo_texture",
	"normal_enabled",
	"normal_texture",
	"roughness",
	"roughness_texture",
	"metallic",
	"metallic_texture",
	"vertex_color_use_as_albedo",
]
## Records in a row of their texture. crowd.gdshaderinc has the same number.
const ROW: int = 256
const RECORD_BYTES: int = 64

## One of the world's models. Its first, if this is empty.
@export var model: ThrongModel
## The unit types to draw, which must share a machine. All that are animated, if this is empty.
@export var units: PackedStringArray = []
## How finely clips are baked.
@export_range(5, 120) var frames_per_second: int = 30
## Materials of these names take the team's colour.
@export var team_materials: PackedStringArray = ["team"]
## How much of it the others take.
@export_range(0.0, 1.0) var team_tint: float = 0.0
## Whether agents cast shadows.
@export var cast_shadows: bool = true
## Agents further than this outside the camera's view are left out. It keeps their shadows in.
@export_range(0.0, 100.0, 0.5, "suffix:m") var cull_margin: float = 4.0
## Your own shader can include crowd.gdshaderinc.
@export var shader: Shader = preload("crowd.gdshader")

## How many agents the last frame drew.
var drawn: int = 0

var _instance: MultiMeshInstance3D
var _units: PackedInt32Array = []
var _records: ImageTexture = ImageTexture.new()


func _process(_delta: float) -> void:
	if _instance != null:
		refresh()


func _get_configuration_warnings() -> PackedStringArray:
	var found: ThrongWorld = _find_world()
	var listed: bool = found == null or (model in found.models if model != null else not found.models.is_empty())
	return super() + PackedStringArray([] if listed else ["Add its model to the world's models."])


## Brings what is drawn up to date. It is called each frame.
func refresh() -> void:
	var planes: Array[Plane] = []
	var camera: Camera3D = get_viewport().get_camera_3d()
	for plane: Plane in camera.get_frustum() if camera != null else []:
		planes.append(Plane(plane.normal, plane.d + cull_margin))
	var multimesh: MultiMesh = _instance.multimesh
	var simulation: ThrongSimulation = get_simulation()
	var found: Dictionary = {}
	if simulation != null:
		found = simulation.get_records(
			_units, planes, clampf(world.alpha, 0.0, 1.0), maxi(multimesh.instance_count, ROW)
		)
	drawn = found.get("count", 0)
	if found.is_empty():
		_clear()
		return
	var rows: int = roundi(float(found.records.size()) / (ROW * RECORD_BYTES))
	var image: Image = Image.create_from_data(4 * ROW, rows, false, Image.FORMAT_RGBAF, found.records)
	if rows * ROW == multimesh.instance_count:
		_records.update(image)
	else:
		_records.set_image(image)
		var identities: PackedFloat32Array = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]
		while identities.size() < 12 * rows * ROW:
			identities = identities + identities
		multimesh.instance_count = rows * ROW
		multimesh.buffer = identities
	multimesh.visible_instance_count = drawn


func _clear() -> void:
	if _instance != null:
		_instance.queue_free()
	_instance = null


func _world_started() -> void:
	_clear()
	var simulation: ThrongSimulation = get_simulation()
	var chosen: ThrongModel = model if model != null or world.models.is_empty() else world.models[0]
	_units = _find_units(simulation)
	if chosen not in world.models or _units.is_empty() or -1 in _units:
		push_error("%s: it needs one of the world's models, and unit types that are animated" % get_path())
		return
	var bake: Dictionary = simulation.bake(_units[0], frames_per_second)
	if bake.is_empty():
		return
	var shared: Dictionary = {
		throng_clips =
		ImageTexture.create_from_image(
			Image.create_from_data(bake.width, bake.height, false, Image.FORMAT_RGBAF, bake.texels)
		),
		throng_records = _records,
		throng_bindings = bake.bindings,
		throng_frames_per_row = bake.frames_per_row,
		throng_team_colors =
		PackedColorArray(simulation.get_teams().map(func(team: Dictionary) -> Color: return team.color)),
	}
	var mesh: ArrayMesh = chosen.build_crowd_mesh()
	for surface: int in mesh.get_surface_count():
		mesh.surface_set_material(surface, _convert(mesh.surface_get_material(surface), shared))
	_instance = MultiMeshInstance3D.new()
	_instance.top_level = true
	_instance.cast_shadow = int(cast_shadows) as GeometryInstance3D.ShadowCastingSetting
	_instance.multimesh = MultiMesh.new()
	_instance.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	_instance.multimesh.custom_aabb = AABB(Vector3.ONE * -2e5, Vector3.ONE * 4e5)
	_instance.multimesh.mesh = mesh
	add_child(_instance)


func _find_units(simulation: ThrongSimulation) -> PackedInt32Array:
	if not units.is_empty():
		return Array(units).map(simulation.find_unit)
	var all: Array[Dictionary] = simulation.get_units()
	return range(all.size()).filter(func(unit: int) -> bool: return all[unit].animated)


func _convert(source: Material, shared: Dictionary) -> ShaderMaterial:
	var own: BaseMaterial3D = source if source is BaseMaterial3D else StandardMaterial3D.new()
	var values: Dictionary = (
		shared
		. merged(
			{
				team_tint = 1.0 if own.resource_name in team_materials else team_tint,
				emission = own.emission * float(own.emission_enabled and own.emission_texture == null),
				cutoff =
				0.0 if own.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED else own.alpha_scissor_threshold,
				roughness_channel = Projection.IDENTITY[own.roughness_texture_channel % 4],
				metallic_channel = Projection.IDENTITY[own.metallic_texture_channel % 4],
			}
		)
	)
	for property: String in COPIED:
		values[property] = own.get(property)
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = shader
	for parameter: String in values:
		material.set_shader_parameter(parameter, values[parameter])
	return material
