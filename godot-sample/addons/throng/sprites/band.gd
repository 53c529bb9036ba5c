@tool
extends Node2D
## Draws a run of sprites, or their rings or bars. Godot sorts it among other nodes by its y.

const Records: GDScript = preload("../drawing/records.gd")
const IDENTITY: PackedFloat32Array = [1, 0, 0, 0, 0, 1, 0, 0]
## The shader places them, so Godot must not cull it.
const EVERYWHERE: Rect2 = Rect2(-1e8, -1e8, 2e8, 2e8)

var _multimesh: MultiMesh = MultiMesh.new()
var _texture: Texture2D
var _first: int = 0
var _count: int = 0


func _init(like: ShaderMaterial, texture: Texture2D) -> void:
	material = like.duplicate()
	_texture = texture
	_multimesh.mesh = _make_quad()
	_multimesh.custom_aabb = AABB(-1e8 * Vector3.ONE, 2e8 * Vector3.ONE)
	visible = false


func _draw() -> void:
	RenderingServer.canvas_item_set_custom_rect(get_canvas_item(), true, EVERYWHERE)
	draw_multimesh(_multimesh, _texture)


func show_sprites(first: int, count: int) -> void:
	if count != _count:
		_count = count
		visible = count > 0
		Records.show_instances(_multimesh, count, IDENTITY)
	if first != _first and count > 0:
		_first = first
		material.set_shader_parameter(&"throng_first", first)


static func _make_quad() -> ArrayMesh:
	var corners: PackedVector2Array = [Vector2(0, 0), Vector2(1, 0), Vector2(0, 1), Vector2(1, 1)]
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = corners
	arrays[Mesh.ARRAY_TEX_UV] = corners
	arrays[Mesh.ARRAY_INDEX] = PackedInt32Array([0, 1, 2, 2, 1, 3])
	var quad: ArrayMesh = ArrayMesh.new()
	quad.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return quad
