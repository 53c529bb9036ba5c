extends RefCounted
## The 2D sample's pictures, painted from rectangles.

const SIDE: int = 16
const COLUMNS: int = 4
## As the sample's models name them.
const ROWS: PackedStringArray = ["idle_down", "walk_down", "walk_up", "walk_side", "attack_side", "death"]
const INK: Color = Color(0.1, 0.09, 0.12)
const WOOD: Color = Color(0.42, 0.28, 0.16)
const STONE: Color = Color(0.56, 0.57, 0.6)
const GRASS: Color = Color(0.33, 0.5, 0.27)
## In the order of the tile set's columns. A kind of "" is open ground.
const TILES: Array[Dictionary] = [
	{color = GRASS, kind = ""},
	{color = Color(0.31, 0.48, 0.26), kind = ""},
	{color = Color(0.38, 0.31, 0.2), kind = "mud"},
	{color = Color(0.22, 0.42, 0.62), kind = "water"},
	{color = STONE, kind = "wall"},
]


static func sheet(cloth: Color, skin: Color, weapon: Color) -> ImageTexture:
	var image: Image = _blank(SIDE * COLUMNS, SIDE * ROWS.size())
	for row: int in ROWS.size():
		for step: int in COLUMNS:
			var frame: Image = _figure(ROWS[row], step, cloth, skin, weapon)
			image.blit_rect(frame, Rect2i(0, 0, SIDE, SIDE), Vector2i(step, row) * SIDE)
	return ImageTexture.create_from_image(image)


static func tree() -> ImageTexture:
	var image: Image = _blank(32, 44)
	image.fill_rect(Rect2i(13, 26, 6, 18), WOOD)
	for tier: int in 15:
		var half: int = 3 + 2 * (tier % 5) + floori(tier / 5.0) * 2
		image.fill_rect(Rect2i(16 - half, 2 * tier, 2 * half, 2), Color(0.11, 0.3, 0.18))
		image.fill_rect(Rect2i(16 - half, 2 * tier, half, 2), Color(0.16, 0.38, 0.21))
	return ImageTexture.create_from_image(image)


static func tower() -> ImageTexture:
	var image: Image = _blank(32, 60)
	image.fill_rect(Rect2i(2, 20, 28, 40), STONE.darkened(0.25))
	for course: int in range(31, 60, 6):
		image.fill_rect(Rect2i(2, course, 28, 1), STONE.darkened(0.4))
	image.fill_rect(Rect2i(0, 3, 32, 23), STONE)
	image.fill_rect(Rect2i(4, 7, 24, 13), WOOD)
	for merlon: int in 4:
		image.fill_rect(Rect2i(9 * merlon, 0, 5, 3), STONE)
	image.fill_rect(Rect2i(12, 48, 8, 12), INK)
	return ImageTexture.create_from_image(image)


## A diamond, for a gem or a blade.
static func diamond(half: int, color: Color) -> ImageTexture:
	var image: Image = _blank(2 * half, 2 * half)
	for row: int in 2 * half:
		var reach: int = mini(row + 1, 2 * half - row)
		image.fill_rect(Rect2i(half - reach, row, reach, 1), color)
		image.fill_rect(Rect2i(half, row, reach, 1), color.darkened(0.3))
	return ImageTexture.create_from_image(image)


static func tile_set() -> TileSet:
	var image: Image = _blank(SIDE * TILES.size(), SIDE)
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 1
	for column: int in TILES.size():
		var color: Color = TILES[column].color
		image.fill_rect(Rect2i(SIDE * column, 0, SIDE, SIDE), color)
		for _speck: int in 5:
			var at: Vector2i = Vector2i(SIDE * column + random.randi_range(0, 13), random.randi_range(0, 15))
			image.fill_rect(Rect2i(at, Vector2i(2, 1)), color.lightened(0.08))
		if TILES[column].kind == "wall":
			image.fill_rect(Rect2i(SIDE * column, 10, SIDE, 6), color.darkened(0.35))
	var source: TileSetAtlasSource = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(image)
	var tiles: TileSet = TileSet.new()
	tiles.add_custom_data_layer()
	tiles.set_custom_data_layer_name(0, "ground")
	tiles.set_custom_data_layer_type(0, TYPE_STRING)
	tiles.add_source(source, 0)
	for column: int in TILES.size():
		source.create_tile(Vector2i(column, 0))
		source.get_tile_data(Vector2i(column, 0), 0).set_custom_data("ground", TILES[column].kind)
	return tiles


static func _figure(row: String, step: int, cloth: Color, skin: Color, weapon: Color) -> Image:
	var image: Image = _blank(SIDE, SIDE)
	if row == "death" and step >= 2:
		image.fill_rect(Rect2i(2, 12, 8, 4), cloth)
		image.fill_rect(Rect2i(10, 11, 5, 5), skin)
		return image
	var stride: int = [0, 1, 0, -1][step] if row.begins_with("walk") else 0
	var drop: int = 2 + 2 * step if row == "death" else absi(stride) + int(row == "idle_down" and step >= 2)
	var is_side: bool = row.ends_with("side")
	for leg: int in [-1, 1]:
		var x: int = 7 + leg * (2 * stride if is_side else 2)
		image.fill_rect(Rect2i(x, 12, 2, 4 - int(not is_side and leg == stride)), INK)
	image.fill_rect(Rect2i(4, 6 + drop, 8, 7 - drop), INK)
	image.fill_rect(Rect2i(5, 7 + drop, 6, 5 - drop), cloth)
	image.fill_rect(Rect2i(4, drop, 8, 7), INK)
	image.fill_rect(Rect2i(5, 1 + drop, 6, 5), skin.darkened(0.2) if row == "walk_up" else skin)
	for eye: int in [] if row == "walk_up" else ([9] if is_side else [6, 9]):
		image.set_pixel(eye, 3 + drop, INK)
	if row == "attack_side" and step in [1, 2]:
		image.fill_rect(Rect2i(10, 7 + step, 6, 1), weapon)
	else:
		image.fill_rect(Rect2i(12, 4 + drop, 1, 6), weapon)
	return image


static func _blank(width: int, height: int) -> Image:
	return Image.create_empty(width, height, false, Image.FORMAT_RGBA8)
