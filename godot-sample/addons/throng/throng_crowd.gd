@tool
@icon("icons/crowd.svg")
class_name ThrongCrowd
extends ThrongNode3D
## Draws all of a world's characters, skinned in a shader from baked clips. No script runs for any one agent.
##
## It culls, and gives each agent a level of detail by its size on the screen. It draws in world space, wherever this
## node is. After changing a property in a running game, call [method rebuild].

## An agent is now shown by a real copy of its model's scene, to which you can add IK or attachments.
signal skeleton_given(agent: int, scene: Node)
## That scene no longer follows the agent. Take off what you added, as it may be given to another.
signal skeleton_taken(agent: int, scene: Node)
## An agent is now shown by its own copy of a scene of [member props].
signal prop_added(agent: int, scene: Node)
## That agent has died, or is no longer drawn. Its scene is about to be freed, unless you give it another parent.
signal prop_removed(agent: int, scene: Node)

## Whose health is shown.
enum HealthBars { NONE, SELECTED, SELECTED_OR_HURT, ALL }

const _Batch: GDScript = preload("drawing/batch.gd")
const _Figure: GDScript = preload("drawing/figure.gd")
const _Missiles: GDScript = preload("drawing/missiles.gd")
const _PausedFrames: GDScript = preload("drawing/paused_frames.gd")
const _Props: GDScript = preload("drawing/props.gd")
const _Records: GDScript = preload("drawing/records.gd")
const _SkeletonPool: GDScript = preload("drawing/skeleton_pool.gd")
const _Styles: GDScript = preload("drawing/styles.gd")
## How many of a model's parts can be hidden for one agent.
const MOST_PARTS: int = 24

## Draws only the unit types of this model. All of the world's models, if this is empty.
@export var model: ThrongModel
## Draws only these unit types. All that are animated, if this is empty.
@export var units: PackedStringArray = []
## For the name of a unit type that has no machine, such as a wall or a cart, the [Mesh] to draw it with, or a
## [PackedScene] of which each agent gets a copy. In that, a node named [code]Turret[/code] turns with the first turret,
## and one named such as [code]Turret_ballista[/code] with that attack's.
@export var props: Dictionary = {}
## How finely clips are baked.
@export_range(5, 120) var frames_per_second: int = 30
## Materials of these names take the team's colour.
@export var team_materials: PackedStringArray = ["team"]
## How much of it the others take.
@export_range(0.0, 1.0) var team_tint: float = 0.0
## Your own shader can include crowd.gdshaderinc. To get the two far levels, it must have the uniform
## [code]painted[/code], as crowd.gdshader has.
@export var shader: Shader = preload("crowd.gdshader")

@export_group("Detail")
## The least share of the view's height that an agent takes at each of up to four levels: the whole mesh, an imported
## level, some 400 triangles, and some 96. One that is smaller than the last is not drawn.
@export var level_sizes: PackedFloat32Array = [0.15, 0.07, 0.03, 0.0]
## Whether agents cast shadows.
@export var cast_shadows: bool = true
## How far from the camera they do.
@export_range(1.0, 1000.0, 1.0, "suffix:m") var shadow_distance: float = 70.0
## Agents this far outside the camera's view still cast shadows into it.
@export_range(0.0, 100.0, 0.5, "suffix:m") var cull_margin: float = 4.0
## Whether it makes motion vectors, as a compositor effect may need. With TAA or FSR 2 it always does.
@export var motion_vectors: bool = false
## How many of the nearest agents are shown by real scenes, with all their layers.
@export_range(0, 256) var skeletons: int = 0
## Those that die fall as ragdolls, of which so many are kept. A skeleton that is scaled plays its clip instead.
@export_range(0, 256) var ragdolls: int = 0
## What ragdolls land on.
@export_flags_3d_physics var ragdoll_mask: int = 1

@export_group("Show")
## How long an agent flashes when it is hit.
@export_range(0.0, 1.0, 0.01, "suffix:s") var flash_seconds: float = 0.0
## The colour of that flash.
@export_color_no_alpha var flash_color: Color = Color(1.0, 0.85, 0.75)
## The share by which agents differ in brightness.
@export_range(0.0, 1.0) var variety: float = 0.0
## Whose health is shown.
@export var health_bars: HealthBars = HealthBars.NONE
## How far from the camera a man's health is shown. That of taller agents is shown from further.
@export_range(1.0, 1000.0, 1.0, "suffix:m") var health_bar_distance: float = 80.0
## The colour of the rings under [member selection].
@export_color_no_alpha var selection_color: Color = Color(1.0, 0.95, 0.5)
## How many of the dead lie where they fell after the world has removed them.
@export_range(0, 10000, 1, "or_greater") var corpses: int = 0
## The dead sink into the ground after so long. With 0 they lie until there are too many.
@export_range(0.0, 600.0, 1.0, "or_greater", "suffix:s") var corpse_seconds: float = 0.0
## The dead fade to this share of their brightness and colour.
@export_range(0.0, 1.0) var corpse_brightness: float = 0.5
## Whether it draws what is in flight.
@export var missiles: bool = false
## Their mesh, which flies along its -Z. An arrow, if this is empty.
@export var missile_mesh: Mesh
## For the name of a unit type, another [Mesh] for its missiles.
@export var missile_meshes: Dictionary = {}
## Draws only the agents that the team of this index sees through the fog of war. With -1, all.
@export_range(-1, 31) var seen_by: int = -1:
	set(value):
		seen_by = value
		if _made != null:
			_list.set_options(_options())

## How many agents and corpses the last frame drew.
var drawn: int = 0
## The camera to draw for. That of its viewport, if this is null.
var camera: Camera3D
## The agents that have rings under them. A load clears it, with all tints, scales, parts and custom values.
var selection: PackedInt64Array = []:
	set(value):
		selection = value
		_styles.select(value)

var _styles: _Styles = _Styles.new()
var _simulation: ThrongSimulation
var _list: ThrongDrawList
var _records: ImageTexture = ImageTexture.new()
var _previous_records: ImageTexture = ImageTexture.new()
# Whether it gives the viewport motion vectors.
var _has_motion: bool = false
# By bake.
var _figures: Array[_Figure] = []
var _shown: Array[_Batch] = []
# Holds all that rebuild makes. Null while there is nothing to draw.
var _made: Node3D
var _marks: _Batch
var _missiles: _Missiles
var _props: Array[_Props] = []
var _pool: _SkeletonPool


func _init() -> void:
	add_child(_PausedFrames.new(_process), false, INTERNAL_MODE_BACK)


func _process(_delta: float) -> void:
	if _made != null and is_visible_in_tree():
		refresh()


func _get_configuration_warnings() -> PackedStringArray:
	var found: ThrongWorld = find_world()
	var listed: bool = found == null or (model in found.models if model != null else not found.models.is_empty())
	return super() + PackedStringArray([] if listed else ["Add its model to the world's models."])


## Brings what is drawn up to date. It is called each frame.
func refresh() -> void:
	if _made == null or get_simulation() != _simulation:
		_clear()
		return
	if _has_motion != _wants_motion():
		_has_motion = not _has_motion
		_list.set_options(_options())
	var alpha: float = clampf(world.alpha, 0.0, 1.0)
	var batches: Array[Dictionary] = _update_list(alpha)
	_Records.upload(_list.get_texels(), _records)
	if _has_motion:
		_Records.upload(_list.get_previous_texels(), _previous_records)
	var before: Array[_Batch] = _shown
	var box: AABB = AABB()
	_shown = []
	drawn = 0
	for found: Dictionary in batches:
		var batch: _Batch = _figures[found.bake].get_batch(found.level, found.shadow)
		batch.draw_records(found.first, found.count, found.box)
		_shown.append(batch)
		if _has_motion and not found.shadow:
			batch.mark_frame()
		if not found.shadow:
			box = box.merge(found.box) if drawn > 0 else found.box
			drawn += found.count
	var records: int = _pool.held.size() + drawn
	if not _pool.held.is_empty():
		_pool.update(_simulation, _list, alpha)
		for puppet: Node3D in _pool.held:
			if puppet != null:
				box = box.expand(puppet.global_position) if drawn > 0 else AABB(puppet.global_position, Vector3.ZERO)
				drawn += 1
	var has_marks: bool = health_bars != HealthBars.NONE or not _styles.selection.is_empty()
	if drawn > 0 and has_marks:
		_marks.draw_records(0, records, box.grow(4.0))
		_shown.append(_marks)
	for batch: _Batch in before:
		batch.visible = batch in _shown
	if _missiles != null:
		_missiles.update(_simulation, alpha)
	for prop: _Props in _props:
		prop.update(world, _styles, seen_by, has_marks)


## Makes its meshes and materials again, from its present properties.
func rebuild() -> void:
	_clear()
	if get_simulation() == null:
		return
	if get_simulation() != _simulation:
		_simulation = get_simulation()
		_styles.follow(_simulation, str(get_path()))
		_list = _styles.list
		selection = []
	_list.clear_bakes()
	var models: Dictionary = _find_models()
	if (models.is_empty() and props.is_empty()) or not _list.set_options(_options()):
		return
	_made = Node3D.new()
	_made.top_level = true
	# It is placed anew in each frame, between two ticks of the world's own.
	_made.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	_add_pool()
	for unit: int in _pool.figures.size():
		_list.set_unit(unit, false, 0)
	for unit: int in models:
		_add_unit(unit, models[unit])
	_marks = _make_marks(_records)
	_made.add_child(_marks)
	_missiles = _Missiles.new(missile_mesh, _by_unit(missile_meshes, ["Mesh"])) if missiles else null
	if missiles:
		_made.add_child(_missiles)
	var shapes: Dictionary = _by_unit(props, ["Mesh", "PackedScene"])
	for unit: int in shapes:
		_add_props(unit, shapes[unit])
	add_child(_made)


## Multiplies the colours of some agents.
func set_tint(agents: PackedInt64Array, tint: Color) -> void:
	_styles.set_tint(agents, tint)


## Multiplies the size at which some agents are drawn. With 0 they are left out.
func set_agent_scale(agents: PackedInt64Array, factor: float) -> void:
	_styles.set_scale(agents, factor)


## Has some agents of one model hide these meshes, in place of those that their unit types hide.
func set_hidden_parts(agents: PackedInt64Array, of: ThrongModel, meshes: PackedStringArray) -> void:
	_styles.set_field(agents, ThrongDrawList.HIDDEN_PARTS, [_part_bits(of, meshes)])


## Gives agents four floats, which your shader reads with [code]throng_look(INSTANCE_ID, 3)[/code]. Pass four for all,
## or four for each.
func set_custom(agents: PackedInt64Array, values: PackedFloat32Array) -> void:
	_styles.set_field(agents, ThrongDrawList.CUSTOM, values)


## Has props drawn under the fog of [member seen_by] as if they had been seen, for as long as they stand where they are.
func reveal(agents: PackedInt64Array) -> void:
	for prop: _Props in _props:
		prop.sightings.reveal(_simulation, agents, seen_by)


## The real scene that shows an agent or a prop, or null.
func get_scene_of(agent: int) -> Node:
	for prop: _Props in _props:
		if prop.get_scene_of(agent) != null:
			return prop.get_scene_of(agent)
	for puppet: Node3D in _pool.held if _made != null else []:
		if puppet != null and puppet.agent == agent:
			return puppet.scene
	return null


func _world_started() -> void:
	if not world.restoring.is_connected(_on_restoring):
		world.restoring.connect(_on_restoring)
	rebuild()


func _on_restoring() -> void:
	_styles.forget()
	selection = []
	if _made != null:
		_pool.clear()
	for prop: _Props in _props:
		prop.clear()
		prop.sightings.recall_explored(_simulation)


func _clear() -> void:
	if _made != null:
		_pool.clear()
		for prop: _Props in _props:
			prop.clear()
		_made.hide()
		_made.queue_free()
	_made = null
	_figures = []
	_shown = []
	_props = []
	drawn = 0


func _options() -> Dictionary:
	return {
		level_sizes = level_sizes.slice(0, _Figure.LEVELS),
		shadow_distance = shadow_distance if cast_shadows else 0.0,
		shadow_length = cull_margin,
		shadow_level = 0,
		skeletons = skeletons,
		corpses = corpses,
		seen_by = seen_by,
		previous_records = _has_motion,
	}


func _wants_motion() -> bool:
	var view: Viewport = get_viewport()
	var is_shown: bool = view.debug_draw == Viewport.DEBUG_DRAW_MOTION_VECTORS
	return motion_vectors or view.use_taa or view.scaling_3d_mode == Viewport.SCALING_3D_MODE_FSR2 or is_shown


func _update_list(alpha: float) -> Array[Dictionary]:
	var eye: Camera3D = camera if is_instance_valid(camera) else get_viewport().get_camera_3d()
	if eye == null:
		return _list.update(Vector3.ZERO, Projection.create_orthogonal(-1e7, 1e7, -1e7, 1e7, 0.0, 1.0), alpha)
	var place: Transform3D = eye.get_camera_transform()
	return _list.update(place.origin, eye.get_camera_projection() * Projection(place.affine_inverse()), alpha)


# The model for each unit type that it is to draw. It says what is wrong with each that it cannot.
func _find_models() -> Dictionary:
	var all: Array[Dictionary] = _simulation.get_units()
	var names: Array = all.map(func(unit: Dictionary) -> String: return unit.name)
	for wanted: String in units:
		if wanted not in names or not all[names.find(wanted)].animated:
			push_error('%s: "%s" is not a unit type with a machine' % [get_path(), wanted])
	var models: Dictionary = {}
	for unit: int in all.size():
		if not all[unit].animated or not (units.is_empty() or names[unit] in units):
			continue
		var character: String = _simulation.get_unit_character(unit)
		var own: ThrongModel = world.find_model(character)
		if own != null and (model == null or model == own):
			models[unit] = own
		elif model == null or not units.is_empty():
			var why: String = "which none of the world's models stands for"
			if model != null:
				why = 'which its model "%s" does not fit' % model.character_name
			push_error('%s: unit type "%s" has the character "%s", %s' % [get_path(), names[unit], character, why])
	for unit: int in models.keys():
		if models[unit].get_rig() == null or models[unit].get_rig().surfaces.is_empty():
			push_error('%s: the model "%s" has no mesh to draw' % [get_path(), models[unit].character_name])
			models.erase(unit)
	if models.is_empty() and props.is_empty():
		push_error("%s: it has nothing to draw. It needs a unit type with a machine, and a model for it" % get_path())
	return models


func _add_pool() -> void:
	_pool = _SkeletonPool.new()
	_pool.casts_shadows = cast_shadows
	_pool.most_ragdolls = ragdolls
	_pool.ragdoll_mask = ragdoll_mask
	_pool.held.resize(skeletons)
	_pool.figures.resize(_simulation.get_units().size())
	_pool.given.connect(skeleton_given.emit)
	_pool.taken.connect(skeleton_taken.emit)
	_made.add_child(_pool)


func _add_props(unit: int, shape: Resource) -> void:
	var prop: _Props = _Props.new(unit, shape)
	prop.marks = _make_marks(prop.records)
	prop.add_child(prop.marks)
	prop.added.connect(prop_added.emit)
	prop.removed.connect(prop_removed.emit)
	_props.append(prop)
	_made.add_child(prop)


# The same meshes or scenes, by the indices of their unit types.
func _by_unit(meshes: Dictionary, classes: Array[String]) -> Dictionary:
	var found: Dictionary = {}
	for unit_name: String in meshes:
		var unit: int = _simulation.find_unit(unit_name)
		if meshes[unit_name] is not Resource or not classes.any(meshes[unit_name].is_class):
			push_error('%s: what it has for "%s" is not a %s' % [get_path(), unit_name, " or a ".join(classes)])
		elif unit >= 0:
			found[unit] = meshes[unit_name]
	return found


func _add_unit(unit: int, own: ThrongModel) -> void:
	var sharing: int = _simulation.get_unit_sharing_machine(unit)
	if _pool.figures[sharing] == null:
		var bake: Dictionary = _list.add_bake(unit, frames_per_second)
		if bake.is_empty():
			return
		_figures.append(_Figure.new(own, shader, team_materials, _parameters(bake)))
		_made.add_child(_figures[-1])
		_pool.figures[sharing] = _figures[-1]
	_pool.figures[unit] = _pool.figures[sharing]
	_list.set_unit(unit, true, _part_bits(own, own.hidden_by_unit.get(_simulation.get_units()[unit].name, [])))


func _part_bits(of: ThrongModel, meshes: PackedStringArray) -> int:
	var bits: int = 0
	for mesh: String in meshes:
		var part: int = of.get_parts().find(mesh)
		if part >= 0 and part < MOST_PARTS:
			bits |= 1 << part
		elif mesh not in of.hidden_meshes:
			var known: String = ", ".join(of.get_parts().slice(0, MOST_PARTS))
			push_error('%s: "%s" is not among the parts that can be hidden: %s' % [get_path(), mesh, known])
	return bits


func _parameters(bake: Dictionary) -> Dictionary:
	var clips: Image = Image.create_from_data(bake.width, bake.height, false, Image.FORMAT_RGBAF, bake.texels)
	var colors: Array = _simulation.get_teams().map(func(team: Dictionary) -> Color: return team.color)
	return {
		throng_clips = ImageTexture.create_from_image(clips),
		throng_records = _records,
		throng_previous_records = _previous_records,
		throng_bindings = bake.bindings,
		throng_frames_per_row = bake.frames_per_row,
		throng_mask_frame = bake.mask_frame,
		throng_team_colors = PackedColorArray(colors),
		team_tint = team_tint,
		flash_seconds = flash_seconds,
		flash_color = flash_color,
		variety = variety,
		corpse_brightness = corpse_brightness,
		throng_corpse_seconds = corpse_seconds,
	}


# A quad for the bar, and one for the ring.
func _make_marks(records: Texture2D) -> _Batch:
	var tool: SurfaceTool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for quad: int in 2:
		for corner: int in [0, 1, 2, 2, 1, 3]:
			tool.set_uv(Vector2(corner & 1, corner >> 1))
			tool.set_uv2(Vector2(quad, 0))
			tool.add_vertex(Vector3(corner & 1, corner >> 1, quad))
	tool.index()
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = preload("drawing/marks.gdshader")
	material.set_shader_parameter("throng_records", records)
	material.set_shader_parameter("health_bars", health_bars)
	material.set_shader_parameter("bar_distance", health_bar_distance)
	material.set_shader_parameter("selection_color", selection_color)
	tool.set_material(material)
	return _Batch.new(tool.commit(), [material])
