@tool
extends Node3D
## Draws the agents of one machine: a [MultiMesh] for each level of detail in the view, and one for each in shadows.

const Meshes: GDScript = preload("meshes.gd")
const Batch: GDScript = preload("batch.gd")
const LEVELS: int = 4
## A shadow is drawn once for each split of the sun's map, so it takes a coarser mesh.
const SHADOW_MESHES: PackedInt32Array = [1, 3, 3, 3]
## That is shrunk by this share of the agent's height, or it would shade the finer one inside it.
const SHADOW_INSETS: PackedFloat32Array = [0.005, 0.03, 0.03, 0.0]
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

var model: ThrongModel

var _shader: Shader
var _team_materials: PackedStringArray
## What all its materials have.
var _shared: Dictionary
## By level, and then by level again for shadows.
var _batches: Array[Batch] = []


func _init(of: ThrongModel, shader: Shader, team_materials: PackedStringArray, shared: Dictionary) -> void:
	model = of
	top_level = true
	_shader = shader
	_team_materials = team_materials
	_shared = shared
	for shadow: bool in [false, true]:
		for level: int in LEVELS:
			_batches.append(_make_batch(level, shadow))
			add_child(_batches[-1])


func get_batch(level: int, shadow: bool) -> Batch:
	return _batches[level + LEVELS * int(shadow)]


## The crowd's material, in the likeness of one of the model's.
func make_material(source: Material) -> ShaderMaterial:
	var own: BaseMaterial3D = source if source is BaseMaterial3D else StandardMaterial3D.new()
	var values: Dictionary = _shared.duplicate()
	if own.resource_name in _team_materials:
		values.team_tint = 1.0
	values.emission = own.emission * float(own.emission_enabled and own.emission_texture == null)
	values.cutoff = 0.0 if own.transparency == BaseMaterial3D.TRANSPARENCY_DISABLED else own.alpha_scissor_threshold
	values.roughness_channel = Projection.IDENTITY[own.roughness_texture_channel % 4]
	values.metallic_channel = Projection.IDENTITY[own.metallic_texture_channel % 4]
	for property: String in COPIED:
		values[property] = own.get(property)
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = _shader
	for parameter: String in values:
		material.set_shader_parameter(parameter, values[parameter])
	return material


func _make_batch(level: int, shadow: bool) -> Batch:
	var mesh_level: int = SHADOW_MESHES[level] if shadow else level
	if not shadow and "painted" not in _shader.code:
		mesh_level = mini(mesh_level, Meshes.FIRST_PAINTED - 1)
	var surfaces: Array[Dictionary] = []
	var materials: Dictionary = {}
	for surface: Dictionary in model.get_meshes().get_level(mesh_level, _team_materials):
		if not materials.has(surface.material):
			var material: ShaderMaterial = _painted() if surface.has("painted") else make_material(surface.material)
			material.set_shader_parameter("throng_level", level)
			material.set_shader_parameter("inset", SHADOW_INSETS[level] if shadow else 0.0)
			materials[surface.material] = material
		surfaces.append({arrays = surface.arrays, material = materials[surface.material]})
	var batch: Batch = Batch.new(Meshes.assemble(surfaces), materials.values())
	if shadow:
		batch.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	return batch


## It shines as the model's surfaces do on the whole.
func _painted() -> ShaderMaterial:
	var plain: StandardMaterial3D = StandardMaterial3D.new()
	var surfaces: Array[Dictionary] = model.get_rig().surfaces
	for surface: Dictionary in surfaces:
		var own: BaseMaterial3D = surface.material as BaseMaterial3D
		if own != null and own.roughness_texture == null:
			plain.roughness -= (1.0 - own.roughness) / surfaces.size()
		if own != null and own.metallic_texture == null:
			plain.metallic += own.metallic / surfaces.size()
	var material: ShaderMaterial = make_material(plain)
	material.set_shader_parameter("painted", true)
	return material
