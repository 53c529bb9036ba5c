extends TextureRect
## The ground from above, with its fog and the agents that the player sees. A click there moves the camera.

const SECONDS: float = 0.25
## No more dots than this for each team, however large the armies are.
const MOST_DOTS: int = 600
const GRASS: Color = Color(0.38, 0.5, 0.27)
const WATER: Color = Color(0.25, 0.45, 0.6)
const STONE: Color = Color(0.7, 0.68, 0.62)

@export var world: ThrongWorld
@export var camera: Camera3D
@export var crowd: ThrongCrowd

var _area: Rect2
var _waited: float = 0.0


func _ready() -> void:
	world.started.connect(_read_ground)
	_read_ground()


func _process(delta: float) -> void:
	_waited += delta
	if _waited >= SECONDS:
		_waited = 0.0
		$Dots.queue_redraw()


func _gui_input(event: InputEvent) -> void:
	if event is InputEventMouse and event.button_mask & MOUSE_BUTTON_MASK_LEFT:
		var point: Vector2 = _area.position + event.position / size * _area.size
		camera.focus = Vector3(point.x, 0, point.y)


func _read_ground() -> void:
	if world.simulation == null:
		return
	var ground: Dictionary = world.simulation.get_ground()
	var blocks: PackedFloat32Array = world.simulation.get_ground_blocks(1.0)
	_area = ground.area
	var image: Image = Image.create_empty(int(_area.size.x), int(_area.size.y), false, Image.FORMAT_RGB8)
	image.fill(GRASS)
	# The water first, as the bridges lie over it. Each block is three rows of a transform, its cell and its top.
	for color: Color in [WATER, STONE]:
		for at: int in range(0, blocks.size(), 16):
			var sides: Vector2 = Vector2(blocks[at], blocks[at + 10])
			var corner: Vector2 = Vector2(blocks[at + 3], blocks[at + 11]) - 0.5 * sides - _area.position
			if blocks[at + 12] == ThrongSimulation.WATER if color == WATER else blocks[at + 13] > 0.0:
				image.fill_rect(Rect2(corner, sides), color)
	texture = ImageTexture.create_from_image(image)
	material.set_shader_parameter("area", _area)


func _on_dots_draw() -> void:
	if world.simulation == null:
		return
	var to_map: Transform2D = Transform2D().translated(-_area.position).scaled(size / _area.size)
	var teams: Array[Dictionary] = world.simulation.get_teams()
	for team: int in teams.size():
		var seen: PackedInt64Array = world.simulation.select_planes([], 1 << team, crowd.seen_by)
		var places: PackedVector3Array = world.simulation.read_agents(seen, ["position"]).position
		for at: int in range(0, places.size(), ceili((places.size() + 1.0) / MOST_DOTS)):
			$Dots.draw_rect(Rect2(to_map * Vector2(places[at].x, places[at].z), Vector2(2, 2)), teams[team].color)
	$Dots.draw_arc(to_map * Vector2(camera.focus.x, camera.focus.z), 9.0, 0.0, TAU, 16, Color.WHITE, 1.0, true)
