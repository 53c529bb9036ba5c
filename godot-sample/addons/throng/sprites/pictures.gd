@tool
extends RefCounted
## The frames of one character, by clip and direction, from a SpriteFrames, a sheet or a single texture.

## Each with its yaw in eighths of a turn. A name that ends another comes after that.
const DIRECTIONS: Dictionary = {
	"_down_right": 1,
	"_up_right": 3,
	"_up_left": 5,
	"_down_left": 7,
	"_down": 0,
	"_right": 2,
	"_up": 4,
	"_left": 6,
	"_side": 2
}
const RIGHT: int = 2


class Frame:
	var texture: Texture2D
	## The part of that which it shows.
	var region: Rect2i
	## Where the corner of that part is drawn, from the feet.
	var corner: Vector2
	var seconds: float


## By name, a dictionary from each direction that it has to the frames. They are in the order of the character's clips.
var clips: Dictionary = {}
## Why they cannot be used. Empty if they can.
var problem: String = ""

var _feet: Vector2


func _init(feet: Vector2 = Vector2.ZERO) -> void:
	_feet = feet


func add_frames(frames: SpriteFrames) -> void:
	for animation: String in frames.get_animation_names():
		var speed: float = frames.get_animation_speed(animation)
		for index: int in frames.get_frame_count(animation):
			var texture: Texture2D = frames.get_frame_texture(animation, index)
			if texture == null:
				problem = 'frame %d of "%s" has no texture' % [index, animation]
				return
			add_texture(
				animation, texture, frames.get_frame_duration(animation, index) / (speed if speed > 0.0 else 1.0)
			)


func add_sheet(sheet: Texture2D, columns: int, rows: PackedStringArray, speed: float) -> void:
	if rows.is_empty():
		return
	if columns < 1 or speed <= 0.0 or sheet.get_width() % columns != 0 or sheet.get_height() % rows.size() != 0:
		problem = "its sheet of %d by %d pixels does not divide into %d columns and %d rows that play at a speed over 0"
		problem %= [sheet.get_width(), sheet.get_height(), columns, rows.size()]
		return
	var size: Vector2 = sheet.get_size() / Vector2(columns, rows.size())
	for row: int in rows.size():
		var count: int = int(rows[row].get_slice(":", 1)) if ":" in rows[row] else columns
		if count < 1 or count > columns:
			problem = 'its row "%s" must have from 1 to %d frames' % [rows[row], columns]
			return
		for column: int in count if not rows[row].is_empty() else 0:
			var cell: AtlasTexture = AtlasTexture.new()
			cell.atlas = sheet
			cell.region = Rect2(Vector2(column, row) * size, size)
			add_texture(rows[row].get_slice(":", 0), cell, 1.0 / speed)


## Adds a frame at the end of an animation.
func add_texture(animation: String, texture: Texture2D, seconds: float) -> void:
	var frame: Frame = Frame.new()
	frame.texture = texture
	frame.region = Rect2i(Vector2i.ZERO, texture.get_size())
	frame.corner = -Vector2(0.5, 1.0) * texture.get_size() - _feet
	frame.seconds = seconds
	if texture is AtlasTexture and texture.atlas != null and texture.region.has_area():
		frame.texture = texture.atlas
		frame.region = texture.region
		frame.corner += texture.margin.position
	var direction: int = RIGHT
	for ending: String in DIRECTIONS:
		if animation.to_lower().ends_with(ending):
			direction = DIRECTIONS[ending]
			animation = animation.left(-ending.length())
			break
	clips.get_or_add(animation, {}).get_or_add(direction, []).append(frame)


## A clip is as long as its first direction. Null on an error.
func make_character() -> ThrongCharacter:
	var character: ThrongCharacter = ThrongCharacter.create_for_sprites()
	for clip: String in clips:
		if character.add_sprite_clip(clip, add_up_seconds(clips[clip].values()[0])) < 0:
			problem = 'its animation "%s" is too short or too long' % clip
			return null
	return character


## The pixels that are not clear in the narrowest first frame of any clip, so with no weapon held out.
func measure_body() -> Vector2:
	var least: Vector2 = Vector2.INF
	for directions: Dictionary in clips.values():
		var frame: Frame = directions.values()[0][0]
		var size: Vector2 = read_image(frame.texture).get_region(frame.region).get_used_rect().size
		least = size if size.x < least.x else least
	return least


static func read_image(texture: Texture2D) -> Image:
	var image: Image = texture.get_image()
	# A dedicated server has no pixels.
	if image == null or image.is_empty():
		return Image.create_empty(1, 1, false, Image.FORMAT_RGBA8)
	image = image.duplicate()
	image.decompress()
	image.clear_mipmaps()
	image.convert(Image.FORMAT_RGBA8)
	return image


static func add_up_seconds(frames: Array) -> float:
	return frames.reduce(func(sum: float, frame: Frame) -> float: return sum + frame.seconds, 0.0)


## Of a clip's directions and their mirror images, the nearest to a yaw in eighths of a turn: its `direction`, and
## whether it `is_mirrored`.
static func choose(directions: Array, yaw: float) -> Dictionary:
	var best: Dictionary = {}
	var least: float = INF
	for is_mirrored: bool in [false, true]:
		for direction: int in directions:
			var apart: float = absf(wrapf(yaw - (-direction if is_mirrored else direction), -4.0, 4.0))
			if apart < least:
				least = apart
				best = {direction = direction, is_mirrored = is_mirrored}
	return best
