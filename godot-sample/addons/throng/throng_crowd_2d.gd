@tool
@icon("icons/crowd_2d.svg")
class_name ThrongCrowd2D
extends ThrongNode2D
## Draws all of a world's agents as sprites, from the back to the front. No script runs for any one agent.
##
## Its pictures are the world's [ThrongSpriteModel]s. It draws in global pixels, wherever this node is. If its parent
## has [member CanvasItem.y_sort_enabled], agents also pass before and behind that parent's other nodes and tiles.
## After changing a property in a running game, call [method rebuild].

const _Atlas: GDScript = preload("sprites/atlas.gd")
const _Band: GDScript = preload("sprites/band.gd")
const _Missiles: GDScript = preload("sprites/missiles.gd")
const _PausedFrames: GDScript = preload("drawing/paused_frames.gd")
const _Records: GDScript = preload("drawing/records.gd")
const _Styles: GDScript = preload("drawing/styles.gd")
## Each band is a draw call, so a view that would have more of them gets deeper ones.
const MOST_BANDS: int = 128

## Draws only these unit types. All that have pictures, if this is empty.
@export var units: PackedStringArray = []
## For the name of a unit type that has no machine, such as a tower, the [Texture2D] to draw it with. The bottom edge of
## that lies along the front of its footprint.
@export var props: Dictionary = {}
## Agents are sorted against other nodes in bands of this depth. Among themselves they are sorted to a pixel.
@export_range(1, 64, 1, "suffix:px") var sort_step: int = 4
## How much of their team's colour they are multiplied by.
@export_range(0.0, 1.0) var team_tint: float = 0.0
## Your own shader can include sprites.gdshaderinc.
@export var shader: Shader = preload("sprites.gdshader")

@export_group("Show")
## How long an agent flashes when it is hit.
@export_range(0.0, 1.0, 0.01, "suffix:s") var flash_seconds: float = 0.0
## The colour of that flash.
@export_color_no_alpha var flash_color: Color = Color(1.0, 0.85, 0.75)
## The share by which agents differ in brightness.
@export_range(0.0, 1.0) var variety: float = 0.0
## Whose health is shown.
@export var health_bars: ThrongCrowd.HealthBars = ThrongCrowd.HealthBars.NONE
## The colour of the rings under [member selection].
@export_color_no_alpha var selection_color: Color = Color(1.0, 0.95, 0.5)
## How many of the dead lie where they fell after the world has removed them.
@export_range(0, 10000, 1, "or_greater") var corpses: int = 0
## The dead fade away after so long. With 0 they lie until there are too many.
@export_range(0.0, 23.0, 1.0, "suffix:s") var corpse_seconds: float = 0.0
## The dead fade to this share of their brightness.
@export_range(0.0, 1.0) var corpse_brightness: float = 0.5
## Whether it draws what is in flight, as short lines.
@export var missiles: bool = false
## Their colour.
@export var missile_color: Color = Color(1.0, 0.95, 0.8)
## Draws only the agents that the team of this index sees through the fog of war. With -1, all.
@export_range(-1, 31) var seen_by: int = -1:
	set(value):
		seen_by = value
		if _made != null:
			_styles.list.set_options({corpses = corpses, seen_by = seen_by})

## How many agents and corpses the last frame drew.
var drawn: int = 0
## The agents that have rings under them. A load clears it, with all tints and scales.
var selection: PackedInt64Array = []:
	set(value):
		selection = value
		_styles.select(value)

var _styles: _Styles = _Styles.new()
var _sprites: ImageTexture = ImageTexture.new()
var _atlas: _Atlas
var _material: ShaderMaterial
# Metres by which an agent may be outside the view to the left, the top, the right and the bottom, and still show.
var _margins: Vector4
# Holds all that rebuild makes, and stands at the back of the view. Null while there is nothing to draw.
var _made: Node2D
var _lying: _Band
var _rings: _Band
var _bands: Array[_Band] = []
var _bars: _Band
var _missiles: _Missiles
# The pixels that its bands are apart.
var _step: float = 0.0


func _init() -> void:
	y_sort_enabled = true
	add_child(_PausedFrames.new(_process), false, INTERNAL_MODE_BACK)


func _process(_delta: float) -> void:
	if _made != null and is_visible_in_tree():
		refresh()


func _get_configuration_warnings() -> PackedStringArray:
	var is_sprite: Callable = func(model: ThrongModel) -> bool: return model is ThrongSpriteModel
	var has_pictures: bool = find_world() == null or not props.is_empty() or find_world().models.any(is_sprite)
	return super() + PackedStringArray([] if has_pictures else ["Add a ThrongSpriteModel to the world's models."])


## Brings what is drawn up to date. It is called each frame.
func refresh() -> void:
	if _made == null or get_simulation() != _styles.simulation:
		_clear()
		return
	var alpha: float = clampf(world.alpha, 0.0, 1.0)
	var view: Rect2 = get_view()
	var area: Rect2 = Rect2(view.position / world.pixels_per_metre, view.size / world.pixels_per_metre)
	area = area.grow_individual(_margins.x, _margins.y, _margins.z, _margins.w)
	drawn = _styles.list.update_sprites(area, alpha)
	_Records.upload(_styles.list.get_sprite_texels(), _sprites, Image.FORMAT_RGBA8)
	var lying: int = _show_bands(area.position.y * world.pixels_per_metre, area.size.y * world.pixels_per_metre)
	_lying.show_sprites(0, lying)
	_rings.show_sprites(lying, 0 if _styles.selection.is_empty() else drawn - lying)
	_bars.show_sprites(lying, 0 if health_bars == ThrongCrowd.HealthBars.NONE else drawn - lying)
	if _missiles != null:
		_missiles.update(world, alpha)


## The global pixels that its viewport shows.
func get_view() -> Rect2:
	return (get_viewport().global_canvas_transform * get_canvas_transform()).affine_inverse() * get_viewport_rect()


## Makes its atlas and materials again, from its present properties.
func rebuild() -> void:
	_clear()
	if get_simulation() == null:
		return
	if get_simulation() != _styles.simulation:
		_styles.follow(get_simulation(), str(get_path()))
		selection = []
	_styles.list.clear_bakes()
	var pictures: Dictionary = _find_pictures()
	if pictures.is_empty() or not _styles.list.set_options({corpses = corpses, seen_by = seen_by}):
		return
	var radii: PackedFloat32Array = []
	for unit: Dictionary in get_simulation().get_units():
		_styles.list.set_unit(radii.size(), pictures.has(radii.size()), 0)
		radii.append(0.5 * unit.size.x * world.pixels_per_metre)
	_atlas = _Atlas.new(pictures, radii)
	if _atlas.texture == null:
		push_error("%s: its frames do not fit in one texture. Divide its units among several crowds" % get_path())
		return
	_measure_margins()
	_make_nodes()


## Multiplies the colours of some agents.
func set_tint(agents: PackedInt64Array, tint: Color) -> void:
	_styles.set_tint(agents, tint)


## Multiplies the size at which some agents are drawn. With 0 they are left out.
func set_agent_scale(agents: PackedInt64Array, factor: float) -> void:
	_styles.set_scale(agents, factor)


func _world_started() -> void:
	if not world.restoring.is_connected(_on_restoring):
		world.restoring.connect(_on_restoring)
	rebuild()


func _on_restoring() -> void:
	_styles.forget()
	selection = []


func _clear() -> void:
	if _made != null:
		_made.hide()
		_made.queue_free()
	_made = null
	_missiles = null
	_bands = []
	_step = 0.0
	drawn = 0


# By unit type. It says what is wrong with each that it should draw and cannot.
func _find_pictures() -> Dictionary:
	var simulation: ThrongSimulation = get_simulation()
	var all: Array[Dictionary] = simulation.get_units()
	var found: Dictionary = {}
	for unit: int in all.size():
		if not all[unit].animated or not (units.is_empty() or all[unit].name in units):
			continue
		var model: ThrongModel = world.find_model(simulation.get_unit_character(unit))
		if model is ThrongSpriteModel and model.get_pictures() != null:
			found[unit] = model.get_pictures()
		else:
			var words: String = '%s: unit type "%s" has the character "%s", which no ThrongSpriteModel stands for'
			push_error(words % [get_path(), all[unit].name, simulation.get_unit_character(unit)])
	for unit_name: String in props:
		var unit: int = simulation.find_unit(unit_name)
		if props[unit_name] is not Texture2D:
			push_error('%s: what it has for "%s" is not a Texture2D' % [get_path(), unit_name])
		elif unit >= 0:
			found[unit] = _Atlas.Pictures.new(Vector2(0.0, -0.5 * all[unit].size.z * world.pixels_per_metre))
			found[unit].add_texture("still_down", props[unit_name], 1.0)
	for unit_name: String in units:
		if not all.any(func(unit: Dictionary) -> bool: return unit.name == unit_name):
			push_error('%s: "%s" is not a unit type' % [get_path(), unit_name])
	if found.is_empty():
		push_error("%s: it has nothing to draw. It needs a unit type with a machine, and a model for it" % get_path())
	return found


# Agents may be scaled up and may fly, so this is generous.
func _measure_margins() -> void:
	var reach: Rect2 = _atlas.bounds
	_margins = Vector4(reach.end.x, reach.end.y, -reach.position.x, -reach.position.y) * (3.0 / world.pixels_per_metre)
	_margins += Vector4(1.0, 1.0, 1.0, 8.0)


func _make_nodes() -> void:
	_made = Node2D.new()
	_made.y_sort_enabled = true
	# It is placed anew in each frame, between two ticks of the world's own.
	_made.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	_material = _make_material(shader)
	var marks: ShaderMaterial = _make_material(preload("sprites/marks.gdshader"))
	_lying = _Band.new(_material, _atlas.texture)
	_bars = _Band.new(marks, null)
	_rings = _Band.new(marks, null)
	_rings.material.set_shader_parameter("is_ring", true)
	[_lying, _rings, _bars].map(_made.add_child)
	if missiles:
		_missiles = _Missiles.new()
		_missiles.color = missile_color
		_made.add_child(_missiles)
	add_child(_made, false, INTERNAL_MODE_FRONT)


func _make_material(of: Shader) -> ShaderMaterial:
	var colors: Array = get_simulation().get_teams().map(func(team: Dictionary) -> Color: return team.color)
	var made: ShaderMaterial = ShaderMaterial.new()
	made.shader = of
	made.set_shader_parameter("throng_sprites", _sprites)
	made.set_shader_parameter("throng_table", _atlas.table)
	made.set_shader_parameter("throng_pixels_per_metre", world.pixels_per_metre)
	made.set_shader_parameter("throng_team_colors", PackedColorArray(colors))
	for property: String in [
		"team_tint",
		"variety",
		"flash_seconds",
		"flash_color",
		"corpse_seconds",
		"corpse_brightness",
		"health_bars",
		"selection_color"
	]:
		made.set_shader_parameter(property, get(property))
	return made


# Shares the sprites out among bands, from the global y of `back` on. Returns how many corpses come before them.
func _show_bands(back: float, depth: float) -> int:
	var is_sorted: bool = get_parent() is CanvasItem and get_parent().y_sort_enabled
	var step: float = maxi(sort_step, 1)
	while step * (MOST_BANDS if is_sorted else 1) < depth:
		step *= 2.0
	var count: int = ceili(depth / step) + 1 if is_sorted else 1
	if step != _step or count > _bands.size():
		_space_bands(step, count)
	back = floorf(back / step) * step
	_made.global_transform = Transform2D(0.0, Vector2(0.0, back))
	var metres: float = 1.0 / world.pixels_per_metre
	var starts: PackedInt32Array = _styles.list.count_sprites_behind(back * metres, step * metres, count)
	while starts.size() <= _bands.size():
		starts.append(drawn)
	for at: int in _bands.size():
		_bands[at].show_sprites(starts[at], starts[at + 1] - starts[at])
	return starts[0]


func _space_bands(step: float, count: int) -> void:
	_step = step
	while _bands.size() < count:
		_bands.append(_Band.new(_material, _atlas.texture))
		_made.add_child(_bands[-1])
	for at: int in _bands.size():
		_bands[at].position.y = (at + 0.5) * step
	_bars.position.y = (_bands.size() + 1) * step
	if _missiles != null:
		_missiles.position.y = _bars.position.y
