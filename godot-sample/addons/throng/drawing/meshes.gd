@tool
extends RefCounted
## A character's meshes for each level of detail, with each vertex's bindings in CUSTOM0, their weights in CUSTOM1 and
## its part in CUSTOM2.
##
## Level 0 is the whole mesh and level 1 one of Godot's imported levels. The rest are [i]painted[/i]: one surface, with
## colours in place of textures.

const Rig: GDScript = preload("rig.gd")
const FIRST_PAINTED: int = 2
## The triangles that the painted levels aim for.
const TRIANGLES: PackedInt32Array = [0, 0, 400, 96]
## How far level 1 may stray from the whole mesh, as a share of the character's size.
const MOST_ERROR: float = 0.025
const WEIGHTS: PackedInt32Array = [4, 4, 2, 1]
## Textures are shrunk to this side before colours are taken from them.
const TEXTURE_SIDE: int = 128
const FORMAT: int = (
	Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	| Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM1_SHIFT
	| Mesh.ARRAY_CUSTOM_R_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM2_SHIFT
)

var _rig: Rig
var _surfaces: Array[Dictionary]
var _whole: Array[Array] = []
var _made: Dictionary = {}


func _init(rig: Rig) -> void:
	_rig = rig
	_surfaces = rig.surfaces
	for surface: Dictionary in _surfaces:
		_whole.append(_whole_arrays(surface))


## A level's surfaces, each with its arrays and its material. That of a painted one is null.
func get_level(level: int, team_materials: PackedStringArray) -> Array[Dictionary]:
	var key: Array = [level, team_materials]
	if not _made.has(key):
		_made[key] = _paint(level, team_materials) if level >= FIRST_PAINTED else _keep_materials(level)
	return _made[key]


static func assemble(surfaces: Array[Dictionary]) -> ArrayMesh:
	var mesh: ArrayMesh = ArrayMesh.new()
	for surface: Dictionary in surfaces:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, surface.arrays, [], {}, FORMAT)
		mesh.surface_set_material(mesh.get_surface_count() - 1, surface.material)
	return mesh


func _whole_arrays(surface: Dictionary) -> Array:
	var arrays: Array = surface.mesh.surface_get_arrays(surface.index)
	if arrays[Mesh.ARRAY_NORMAL] == null:
		var tool: SurfaceTool = SurfaceTool.new()
		tool.create_from(surface.mesh, surface.index)
		tool.generate_normals()
		arrays = tool.commit_to_arrays()
	var count: int = arrays[Mesh.ARRAY_VERTEX].size()
	var own: PackedInt32Array = surface.bindings
	var skinned: bool = arrays[Mesh.ARRAY_BONES] != null and own.size() > 1
	var bones: PackedInt32Array = arrays[Mesh.ARRAY_BONES] if skinned else PackedInt32Array()
	var shares: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS] if skinned else PackedFloat32Array()
	var bindings: PackedFloat32Array = []
	var weights: PackedFloat32Array = []
	for vertex: int in count:
		# Of eight weights, the first four are the heaviest. The shader scales them to sum to 1.
		var first: int = vertex * roundi(float(bones.size()) / count)
		for at: int in 4:
			bindings.append(own[mini(bones[first + at], own.size() - 1) if skinned else 0])
			weights.append(shares[first + at] if skinned else float(at == 0))
	var parts: PackedFloat32Array = []
	parts.resize(count)
	parts.fill(surface.part)
	for unused: int in [Mesh.ARRAY_BONES, Mesh.ARRAY_WEIGHTS, Mesh.ARRAY_CUSTOM3]:
		arrays[unused] = null
	arrays[Mesh.ARRAY_CUSTOM0] = bindings
	arrays[Mesh.ARRAY_CUSTOM1] = weights
	arrays[Mesh.ARRAY_CUSTOM2] = parts
	if arrays[Mesh.ARRAY_INDEX] == null:
		arrays[Mesh.ARRAY_INDEX] = PackedInt32Array(range(count))
	return arrays


func _keep_materials(level: int) -> Array[Dictionary]:
	var made: Array[Dictionary] = []
	for at: int in _surfaces.size():
		made.append({arrays = _imported_level(at) if level > 0 else _whole[at], material = _surfaces[at].material})
	return made


## The coarsest of a surface's levels that is near enough. A scene that was imported without levels gets them here.
func _imported_level(at: int) -> Array:
	var arrays: Array = _whole[at].duplicate()
	var levels: Dictionary = _stored_levels(_surfaces[at])
	if levels.is_empty():
		var importer: ImporterMesh = ImporterMesh.new()
		importer.add_surface(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, null, "", FORMAT)
		importer.generate_lods(60.0, 25.0, [])
		arrays = importer.get_surface_arrays(0).duplicate()
		for index: int in importer.get_surface_lod_count(0):
			levels[importer.get_surface_lod_size(0, index)] = importer.get_surface_lod_indices(0, index)
	var scale: float = _surfaces[at].rest.basis.y.length()
	for error: float in levels:
		if error * scale <= MOST_ERROR * _rig.box.get_longest_axis_size():
			arrays[Mesh.ARRAY_INDEX] = levels[error]
	return arrays


## The indices of each level by its error, the finest first.
func _stored_levels(surface: Dictionary) -> Dictionary:
	var levels: Dictionary = {}
	var stored: Dictionary = RenderingServer.mesh_get_surface(surface.mesh.get_rid(), surface.index)
	if stored.get("format", 0) & Mesh.ARRAY_FORMAT_NORMAL == 0:
		return levels
	for level: Dictionary in stored.get("lods", []):
		var bytes: PackedByteArray = level.index_data
		if stored.vertex_count > 1 << 16:
			levels[level.edge_length] = bytes.to_int32_array()
		else:
			levels[level.edge_length] = PackedInt32Array(range(0, bytes.size(), 2).map(bytes.decode_u16))
	return levels


func _paint(level: int, team_materials: PackedStringArray) -> Array[Dictionary]:
	var given: Array[Dictionary] = []
	var texels: Dictionary = {}
	for at: int in _surfaces.size():
		var source: Material = _surfaces[at].material
		var material: BaseMaterial3D = source if source is BaseMaterial3D else StandardMaterial3D.new()
		var arrays: Array = _whole[at]
		if not texels.has(material.albedo_texture):
			texels[material.albedo_texture] = _texels_of(material.albedo_texture)
		var surface: Dictionary = {
			part = _surfaces[at].part,
			rest = _surfaces[at].rest,
			vertices = arrays[Mesh.ARRAY_VERTEX],
			normals = arrays[Mesh.ARRAY_NORMAL],
			indices = arrays[Mesh.ARRAY_INDEX],
			bindings = arrays[Mesh.ARRAY_CUSTOM0],
			weights = arrays[Mesh.ARRAY_CUSTOM1],
			albedo = material.albedo_color,
			texels = texels[material.albedo_texture],
			team = material.resource_name in team_materials,
		}
		if arrays[Mesh.ARRAY_TEX_UV] != null:
			surface.uvs = arrays[Mesh.ARRAY_TEX_UV]
		if arrays[Mesh.ARRAY_COLOR] != null and material.vertex_color_use_as_albedo:
			surface.colors = arrays[Mesh.ARRAY_COLOR]
		given.append(surface)
	var options: Dictionary = {
		triangles = TRIANGLES[level],
		weights = WEIGHTS[level],
		joints = PackedInt32Array(_rig.bindings.map(func(binding: Dictionary) -> int: return binding.joint)),
		parents = PackedInt32Array(_rig.joints.map(func(joint: Dictionary) -> int: return joint.parent)),
	}
	var made: Dictionary = ThrongSimplifier.simplify(given, options)
	if made.vertices.is_empty():
		return _keep_materials(1)
	var painted: Array = []
	painted.resize(Mesh.ARRAY_MAX)
	painted[Mesh.ARRAY_VERTEX] = made.vertices
	painted[Mesh.ARRAY_NORMAL] = made.normals
	painted[Mesh.ARRAY_COLOR] = made.colors
	painted[Mesh.ARRAY_CUSTOM0] = made.bindings
	painted[Mesh.ARRAY_CUSTOM1] = made.weights
	painted[Mesh.ARRAY_CUSTOM2] = made.parts
	return [{arrays = painted, material = null, painted = true}]


func _texels_of(texture: Texture2D) -> PackedByteArray:
	var image: Image = texture.get_image() if texture != null else null
	if image == null or image.is_empty():
		return []
	image = image.duplicate()
	if image.is_compressed() and image.decompress() != OK:
		return []
	image.clear_mipmaps()
	image.convert(Image.FORMAT_RGBA8)
	image.resize(TEXTURE_SIDE, TEXTURE_SIDE, Image.INTERPOLATE_TRILINEAR)
	image.clear_mipmaps()
	return image.get_data()
