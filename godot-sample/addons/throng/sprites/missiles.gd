@tool
extends Node2D
## Draws all that is in flight as short lines.

const METRES: float = 0.6

var color: Color

var _ends: PackedVector2Array = []
var _width: float = 1.0


func _draw() -> void:
	if not _ends.is_empty():
		draw_multiline(_ends, color, _width)


func update(world: ThrongWorld, alpha: float) -> void:
	var flying: Dictionary = world.simulation.get_missiles(alpha)
	var heads: PackedVector3Array = flying.position
	var velocities: PackedVector3Array = flying.velocity
	_width = world.pixels_per_metre / 16.0
	_ends.clear()
	for at: int in heads.size():
		for end: Vector3 in [heads[at], heads[at] - METRES * velocities[at].normalized()]:
			_ends.append(Vector2(end.x, end.z - end.y) * world.pixels_per_metre - global_position)
	queue_redraw()
