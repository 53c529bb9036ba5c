@tool
@icon("icons/sprite_model.svg")
class_name ThrongSpriteModel
extends ThrongModel
## A character from a [SpriteFrames] or a sprite sheet, for a [ThrongCrowd2D]. It needs no skeleton.
##
## Each animation is a clip. A name may end in a direction, as [code]walk_down[/code] and [code]walk_up_left[/code] do,
## and those that differ only in that are one clip. An agent shows the direction that is nearest to its own, and one
## that is missing is mirrored from the other side. An animation with no direction, or with [code]_side[/code], faces
## right.

const _Pictures: GDScript = preload("sprites/pictures.gd")

## Its animations.
@export var frames: SpriteFrames:
	set(value):
		if frames != null:
			frames.changed.disconnect(_forget)
		frames = value
		if frames != null:
			frames.changed.connect(_forget)
		_forget()
## Where its feet are, from the middle of the bottom edge of a frame.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var feet: Vector2 = Vector2.ZERO:
	set(value):
		feet = value
		_forget()

@export_group("Sheet", "sheet_")
## Instead of [member frames]: a grid of frames, with an animation in each row.
@export var sheet_texture: Texture2D:
	set(value):
		sheet_texture = value
		_forget()
## The frames in a row.
@export_range(1, 64, 1, "or_greater") var sheet_columns: int = 1:
	set(value):
		sheet_columns = value
		_forget()
## The name of each row's animation, from the top. [code]death:4[/code] has only four frames. An empty name is a gap.
@export var sheet_rows: PackedStringArray = []:
	set(value):
		sheet_rows = value
		_forget()
## How fast they play.
@export_range(1.0, 60.0, 1.0, "or_greater", "suffix:fps") var sheet_speed: float = 10.0:
	set(value):
		sheet_speed = value
		_forget()

var _pictures: _Pictures


func _validate_property(property: Dictionary) -> void:
	if property.name in ["scene", "clip_scenes", "height", "hidden_meshes", "hidden_by_unit"]:
		property.usage = PROPERTY_USAGE_NONE


## Its clips, or null.
func get_character() -> ThrongCharacter:
	if _character != null:
		return _character
	_pictures = _Pictures.new(feet)
	if frames != null:
		_pictures.add_frames(frames)
	elif sheet_texture != null:
		_pictures.add_sheet(sheet_texture, sheet_columns, sheet_rows, sheet_speed)
	if _pictures.problem.is_empty() and not _pictures.clips.is_empty():
		_character = _pictures.make_character()
	var why: String = _pictures.problem if not _pictures.problem.is_empty() else "it needs frames, or a sheet with rows"
	problem = 'the model of "%s" cannot be used: %s' % [character_name, why]
	return _character


## For [ThrongCrowd2D]: its frames, by clip and direction. Null unless it has a character.
func get_pictures() -> _Pictures:
	return _pictures if get_character() != null else null
