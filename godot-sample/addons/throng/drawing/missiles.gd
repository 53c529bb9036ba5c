@tool
extends Node3D
## Draws all that is in flight, with a mesh for each unit type that shoots.

const Copies: GDScript = preload("copies.gd")

## By unit type. One that has none gets the usual one.
var _meshes: Dictionary
var _usual: Mesh
var _instances: Dictionary = {}


func _init(usual: Mesh, meshes: Dictionary) -> void:
	top_level = true
	_usual = usual if usual != null else _arrow()
	_meshes = meshes


func update(simulation: ThrongSimulation, alpha: float) -> void:
	var flying: Dictionary = simulation.get_missile_transforms(alpha)
	for unit: int in flying:
		if not _instances.has(unit):
			_instances[unit] = Copies.new(_meshes.get(unit, _usual))
			_instances[unit].cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
			add_child(_instances[unit])
	for unit: int in _instances:
		_instances[unit].show_transforms(flying.get(unit, PackedFloat32Array()))


static func _arrow() -> Mesh:
	var arrow: BoxMesh = BoxMesh.new()
	arrow.size = Vector3(0.05, 0.05, 0.9)
	arrow.material = StandardMaterial3D.new()
	arrow.material.albedo_color = Color(0.2, 0.13, 0.07)
	return arrow
