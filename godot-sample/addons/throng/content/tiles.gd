@tool
extends RefCounted
## Reads tile map layers as ground, and paints a running world's ground as their tiles change.
##
## Godot sends no signal for a tile that is set, so it compares the layers' bytes with those that it last saw.

const Outline: GDScript = preload("outline.gd")
## The custom data layer of a tile set that names a tile's kind of ground.
const KIND: String = "ground"
## A layer's bytes are a header and then a record for each cell, which starts with its x and y.
const HEADER_BYTES: int = 2
const CELL_BYTES: int = 12
## Bytes are compared so many at a time, to find the cells that differ.
const CHUNK_BYTES: int = 64 * CELL_BYTES
## It looks at about so many cells for each tick, so a large map is looked at less often.
const CELLS_PER_TICK: int = 4096

## As the tiles were when it was made. Null if there is a problem.
var ground: ThrongGround
var problem: String = ""
## The byte of each kind of ground, by its name.
var bytes: Dictionary

## The uppermost first.
var _layers: Array = []
## The bytes of each, as it last saw them.
var _seen: Array[PackedByteArray] = []
var _ticks_apart: int = 1
var _cells: Rect2i = Rect2i()
## The kind of each of those, row by row.
var _kinds: PackedStringArray = []
## In metres: the side of a cell, and the corner of the cell (0, 0).
var _side: float
var _origin: Vector2


func _init(root: Node2D, pixels_per_metre: float, outline: Outline) -> void:
	bytes = find_bytes(outline)
	_layers = find_layers(root)
	_layers.reverse()
	problem = "its tiles %s have no TileMapLayer with a tile in it" % root.name
	for layer: TileMapLayer in _layers:
		if layer.get_used_rect().has_area():
			_cells = _cells.merge(layer.get_used_rect()) if _cells.has_area() else layer.get_used_rect()
		_seen.append(layer.tile_map_data)
	if _cells.has_area():
		problem = _find_misfit()
	if problem.is_empty():
		_side = _layers[0].tile_set.tile_size.x * _layers[0].global_scale.x / pixels_per_metre
		_origin = _layers[0].global_position / pixels_per_metre
		_ticks_apart = ceili(float(_cells.get_area() * _layers.size()) / CELLS_PER_TICK)
		_read_ground()


## The enabled layers at and under a node, the lowest first.
static func find_layers(root: Node) -> Array:
	var found: Array = ([root] if root is TileMapLayer else []) + root.find_children("*", "TileMapLayer", true, false)
	return found.filter(func(layer: TileMapLayer) -> bool: return layer.enabled and layer.tile_set != null)


## Differs whenever the ground would, but for a change in a tile set. [param root] may be null.
static func describe(root: Node2D) -> Array:
	if root == null or not root.is_inside_tree():
		return []
	return find_layers(root).map(func(own: TileMapLayer) -> Array: return [own.global_transform, own.tile_map_data])


## As the content gives them out: a kind with no `cell` counts down from 253, in alphabetical order.
static func find_bytes(outline: Outline) -> Dictionary:
	var found: Dictionary = {"open": 1, "water": ThrongSimulation.WATER, "wall": ThrongSimulation.WALL}
	var kinds: PackedStringArray = outline.get_names("ground_kinds")
	for kind: String in kinds:
		if outline.get_number(["ground_kinds", kind, "cell"]) > 0.0:
			found[kind] = int(outline.get_number(["ground_kinds", kind, "cell"]))
	var spare: int = ThrongSimulation.WATER
	for kind: String in kinds:
		while not found.has(kind):
			spare -= 1
			if spare not in found.values():
				found[kind] = spare
	return found


func is_due(tick: int) -> bool:
	return tick % _ticks_apart == 0


## Paints each cell whose kind has changed. Returns what went wrong, or "".
func update(simulation: ThrongSimulation) -> String:
	problem = ""
	var touched: Dictionary = {}
	for at: int in _layers.size():
		var now: PackedByteArray = _layers[at].tile_map_data if is_instance_valid(_layers[at]) else PackedByteArray()
		if now != _seen[at]:
			_note_differences(_seen[at], now, touched)
			_seen[at] = now
	var cells: Array = touched.keys()
	cells.sort()
	for cell: Vector2i in cells:
		var kind: String = _find_kind(cell)
		if not _cells.has_point(cell):
			if kind != "wall":
				problem = "the tile at %s is outside the ground, which has the tiles' size at the start" % cell
			continue
		var index: int = (cell.y - _cells.position.y) * _cells.size.x + cell.x - _cells.position.x
		if kind != _kinds[index] and _is_known(kind, cell):
			_kinds[index] = kind
			var middle: Vector2 = _origin + (Vector2(cell) + Vector2(0.5, 0.5)) * _side
			simulation.paint_ground({x = middle.x, z = middle.y, size_x = 0.9 * _side, size_z = 0.9 * _side}, 0.0, kind)
	return problem


func _find_misfit() -> String:
	var first: TileMapLayer = _layers[0]
	for layer: TileMapLayer in _layers:
		var place: Transform2D = layer.global_transform
		var size: Vector2i = layer.tile_set.tile_size
		var is_upright: bool = place.x.x > 0.0 and place.x.y == 0.0 and place.y == Vector2(0.0, place.x.x)
		if layer.tile_set.tile_shape != TileSet.TILE_SHAPE_SQUARE or size.x != size.y or not is_upright:
			return "the tile map layer %s must have square tiles, and must not be turned or stretched" % layer.name
		if size != first.tile_set.tile_size or place != first.global_transform:
			return "the tile map layers %s and %s must have the same place and tile size" % [layer.name, first.name]
	return ""


func _read_ground() -> void:
	var cells: PackedByteArray = []
	for y: int in range(_cells.position.y, _cells.end.y):
		for x: int in range(_cells.position.x, _cells.end.x):
			_kinds.append(_find_kind(Vector2i(x, y)))
			if not _is_known(_kinds[-1], Vector2i(x, y)):
				return
			cells.append(bytes[_kinds[-1]])
	var corner: Vector2 = _origin + Vector2(_cells.position) * _side
	var grid: Dictionary = {
		x = corner.x, z = corner.y, cell_size = _side, columns = _cells.size.x, rows = _cells.size.y
	}
	ground = ThrongGround.create(grid, cells, [])
	if ground == null:
		problem = "its %d by %d tiles of %s m do not make a ground" % [_cells.size.x, _cells.size.y, _side]


func _is_known(kind: String, cell: Vector2i) -> bool:
	if not bytes.has(kind):
		problem = "the tile at %s: %s" % [cell, Outline.describe_unknown("kind of ground", kind, bytes.keys())]
	return bytes.has(kind)


## The uppermost tile that names a kind, or that collides and so is a wall, decides. With no tile at all it is a wall.
func _find_kind(cell: Vector2i) -> String:
	var kind: String = "wall"
	for layer: Variant in _layers:
		if not is_instance_valid(layer) or layer.get_cell_source_id(cell) < 0:
			continue
		kind = "open"
		var tile: TileData = layer.get_cell_tile_data(cell)
		if tile == null:
			continue
		var tile_set: TileSet = layer.tile_set
		if tile_set.get_custom_data_layer_by_name(KIND) >= 0 and tile.get_custom_data(KIND):
			return str(tile.get_custom_data(KIND))
		for physics: int in tile_set.get_physics_layers_count() if layer.collision_enabled else 0:
			if tile.get_collision_polygons_count(physics) > 0:
				return "wall"
	return kind


static func _note_differences(before: PackedByteArray, now: PackedByteArray, touched: Dictionary) -> void:
	for start: int in range(HEADER_BYTES, maxi(before.size(), now.size()), CHUNK_BYTES):
		var chunks: Array[PackedByteArray] = [
			before.slice(start, start + CHUNK_BYTES), now.slice(start, start + CHUNK_BYTES)
		]
		for chunk: PackedByteArray in chunks if chunks[0] != chunks[1] else []:
			for at: int in range(0, chunk.size(), CELL_BYTES):
				touched[Vector2i(chunk.decode_s16(at), chunk.decode_s16(at + 2))] = true
