extends TileMapLayer
## Lays the glade's tiles and plants its trees. A tile that is changed later changes the world's ground by itself.

## The columns of the tile set.
enum Tile { GRASS, DARK_GRASS, MUD, WATER, WALL }

const CELLS: Rect2i = Rect2i(-48, -32, 96, 64)
const TREE: Texture2D = preload("res://art/tree.res")
const TREES: int = 70
## Cells from the middle within which nothing but grass grows, and from the edge.
const CLEARING: float = 9.0
const VERGE: int = 9


func _ready() -> void:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 0.07
	var inner: Rect2i = CELLS.grow(-VERGE)
	for y: int in range(CELLS.position.y, CELLS.end.y):
		for x: int in range(CELLS.position.x, CELLS.end.x):
			var cell: Vector2i = Vector2i(x, y)
			var wetness: float = noise.get_noise_2d(x, y) if inner.has_point(cell) and cell.length() > CLEARING else 0.0
			var dry: Tile = Tile.GRASS if (7 * x + 13 * y + x * y) % 3 == 0 else Tile.DARK_GRASS
			lay(cell, Tile.WATER if wetness > 0.42 else (Tile.MUD if wetness > 0.25 else dry))
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 1
	for _tree: int in TREES:
		var cell: Vector2i = inner.position + Vector2i(random.randi() % inner.size.x, random.randi() % inner.size.y)
		if get_tile(cell) <= Tile.DARK_GRASS and cell.length() > CLEARING:
			_plant(cell)


func get_tile(cell: Vector2i) -> Tile:
	return get_cell_atlas_coords(cell).x as Tile


func lay(cell: Vector2i, tile: Tile) -> void:
	if CELLS.has_point(cell):
		set_cell(cell, 0, Vector2i(tile, 0))


## It is among the nodes that are sorted by y, so agents pass before it and behind it.
func _plant(cell: Vector2i) -> void:
	var tree: Sprite2D = Sprite2D.new()
	tree.texture = TREE
	tree.offset.y = -0.5 * TREE.get_height()
	tree.position = map_to_local(cell)
	%Standing.add_child(tree)
