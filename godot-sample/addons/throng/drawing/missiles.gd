@tool
extends MultiMeshInstance3D
## Draws all that is in flight with one mesh.

const Props: GDScript = preload("props.gd")
## How far an arc rises, as a share of its length, for missiles that have no path of their own.
const LIFT: float = 0.15


func _init(mesh: Mesh) -> void:
	top_level = true
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh if mesh != null else _arrow()


func update(simulation: ThrongSimulation, alpha: float) -> void:
	Props.show_transforms(multimesh, simulation.get_projectiles(alpha, LIFT))


static func _arrow() -> Mesh:
	var arrow: BoxMesh = BoxMesh.new()
	arrow.size = Vector3(0.05, 0.05, 0.9)
	arrow.material = StandardMaterial3D.new()
	arrow.material.albedo_color = Color(0.2, 0.13, 0.07)
	return arrow
