@tool
extends RefCounted
## Packs the frames of all unit types into one texture, so that any of them can be drawn after any other in one call.
##
## A table tells the shader where each is. sprites.gdshaderinc says what its texels hold.

const Pictures: GDScript = preload("pictures.gd")
## A turn is divided into so many, and each shows one direction.
const SECTORS: int = 16
const TABLE_WIDTH: int = 1024
const LEAST_WIDTH: int = 2048
const LARGEST_SIDE: int = 16384
## Clear pixels around a frame, so that filtering takes in no neighbour.
const GAP: int = 2

## Both are null if the frames do not fit.
var texture: ImageTexture
var table: ImageTexture
## Around all frames, from the feet, in pixels.
var bounds: Rect2 = Rect2()

var _texels: PackedColorArray = []
## By texture.
var _images: Dictionary = {}
## By a texture and a region: the `image` of what is not clear there, its `place` in the atlas, and what was `trimmed`.
var _pieces: Dictionary = {}
var _width: int = LEAST_WIDTH
## Where the next piece goes, and where the next shelf does.
var _cursor: Vector2i = Vector2i(GAP, GAP)
var _bottom: int = GAP


## [param pictures] has those of each unit type that is drawn, and [param radii] the pixels of every unit type.
func _init(pictures: Dictionary, radii: PackedFloat32Array) -> void:
	_texels.resize(radii.size())
	var entries: Dictionary = {}
	for unit: int in pictures:
		if not entries.has(pictures[unit]):
			entries[pictures[unit]] = _add_clips(pictures[unit])
		_texels[unit] = entries[pictures[unit]]
		_texels[unit].g = radii[unit]
	if maxi(_width, _bottom) > LARGEST_SIDE:
		return
	var image: Image = Image.create_empty(_width, _bottom, false, Image.FORMAT_RGBA8)
	for piece: Dictionary in _pieces.values():
		image.blit_rect(piece.image, Rect2i(Vector2i.ZERO, piece.image.get_size()), piece.place)
	image.fix_alpha_edges()
	texture = ImageTexture.create_from_image(image)
	var rows: int = ceili(float(_texels.size()) / TABLE_WIDTH)
	_texels.resize(rows * TABLE_WIDTH)
	var bytes: PackedByteArray = _texels.to_byte_array()
	table = ImageTexture.create_from_image(Image.create_from_data(TABLE_WIDTH, rows, false, Image.FORMAT_RGBAF, bytes))


## Returns a unit type's texel, but for its radius.
func _add_clips(pictures: Pictures) -> Color:
	var first: int = _texels.size()
	var next: int = first
	_texels.resize(first + SECTORS * pictures.clips.size())
	var tops: PackedFloat32Array = []
	for directions: Dictionary in pictures.clips.values():
		var starts: Dictionary = {}
		for direction: int in directions:
			starts[direction] = _texels.size()
			_add_frames(directions[direction])
		tops.append(-_texels[starts.values()[0] + 1].g)
		for sector: int in SECTORS:
			var chosen: Dictionary = Pictures.choose(directions.keys(), (sector + 0.5) * 8.0 / SECTORS)
			var count: int = directions[chosen.direction].size()
			_texels[next] = Color(starts[chosen.direction], count, -1.0 if chosen.is_mirrored else 1.0)
			next += 1
	# Its height is the middle one of its clips', as a raised sword or a fall says nothing of that.
	tops.sort()
	return Color(first, 0.0, tops[tops.size() >> 1], pictures.clips.size())


func _add_frames(frames: Array) -> void:
	var whole: float = Pictures.add_up_seconds(frames)
	var seconds: float = 0.0
	for frame: Pictures.Frame in frames:
		var piece: Dictionary = _find_piece(frame)
		var shown: Rect2 = Rect2(frame.corner + Vector2(piece.trimmed), piece.image.get_size())
		seconds += frame.seconds
		_texels.append(Color(piece.place.x, piece.place.y, shown.size.x, shown.size.y))
		_texels.append(Color(shown.position.x, shown.position.y, seconds / whole))
		bounds = bounds.merge(shown).expand(Vector2(-shown.position.x, 0.0)).expand(Vector2(-shown.end.x, 0.0))


func _find_piece(frame: Pictures.Frame) -> Dictionary:
	var key: Array = [frame.texture, frame.region]
	if _pieces.has(key):
		return _pieces[key]
	if not _images.has(frame.texture):
		_images[frame.texture] = Pictures.read_image(frame.texture)
	var image: Image = _images[frame.texture].get_region(frame.region)
	var used: Rect2i = image.get_used_rect() if not image.is_invisible() else Rect2i(0, 0, 1, 1)
	if _cursor.x + used.size.x + GAP > _width:
		_cursor = Vector2i(GAP, _bottom)
	_pieces[key] = {image = image.get_region(used), place = _cursor, trimmed = used.position}
	_cursor.x += used.size.x + GAP
	_width = maxi(_width, _cursor.x)
	_bottom = maxi(_bottom, _cursor.y + used.size.y + GAP)
	return _pieces[key]
