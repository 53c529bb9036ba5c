@tool
@icon("icons/model.svg")
class_name ThrongModel
extends Resource
## A character from an imported scene: its joints, its animations and its meshes.
##
## The scene may have any number of skeletons, or none. The first joints are the first skeleton's bones, by the same
## indices. An exported game has no .glb, so use this in place of a character's [code]file[/code]. Its facing is
## set in the content.

const _Rig: GDScript = preload("drawing/rig.gd")
const _Meshes: GDScript = preload("drawing/meshes.gd")
## Each mesh has a tick box under this name in the inspector.
const PART_PREFIX: String = "parts/"

## The character of the content that it stands for.
@export var character_name: String = "figure"
## A scene with meshes and an [AnimationPlayer].
@export var scene: PackedScene:
	set(value):
		scene = value
		_mesh_names = []
		_forget()
		notify_property_list_changed()
## More scenes, whose clips are matched to the bones by name. A scene's only clip is named after its file.
@export var clip_scenes: Array[PackedScene] = []:
	set(value):
		clip_scenes = value
		_forget()
## Scales the scene to this height and stands it on the ground, for content that gives its character no height, as the
## built-in files do not. With 0 it is left as it is.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var height: float = 0.0:
	set(value):
		height = value
		_forget()
## The names of meshes to leave out, such as spare weapons.
@export var hidden_meshes: PackedStringArray = []:
	set(value):
		hidden_meshes = value
		_forget()
## For a unit type's name, a list of more meshes that its agents do not show. So archers and swordsmen can be one model.
@export var hidden_by_unit: Dictionary = {}

## Why [method get_character] gave null.
var problem: String = ""

var _character: ThrongCharacter
var _rig: _Rig
var _meshes: _Meshes
var _mesh_names: PackedStringArray = []


func _get_property_list() -> Array[Dictionary]:
	var properties: Array[Dictionary] = []
	for mesh: String in get_mesh_names() if Engine.is_editor_hint() else PackedStringArray():
		properties.append({name = PART_PREFIX + mesh, type = TYPE_BOOL, usage = PROPERTY_USAGE_EDITOR})
	return properties


func _get(property: StringName) -> Variant:
	if property.begins_with(PART_PREFIX):
		return property.trim_prefix(PART_PREFIX) not in hidden_meshes
	return null


func _set(property: StringName, value: Variant) -> bool:
	if not property.begins_with(PART_PREFIX):
		return false
	var mesh: String = property.trim_prefix(PART_PREFIX)
	var others: Array = Array(hidden_meshes).filter(func(own: String) -> bool: return own != mesh)
	hidden_meshes = others if value else others + [mesh]
	return true


## Its joints and clips, or null.
func get_character() -> ThrongCharacter:
	if scene == null or not scene.can_instantiate():
		problem = 'the model of "%s" has no scene' % character_name
	elif _character == null:
		var root: Node = scene.instantiate()
		_import(root)
		root.free()
	return _character


## The names of all the meshes of its scene, hidden ones too.
func get_mesh_names() -> PackedStringArray:
	if _mesh_names.is_empty() and scene != null and scene.can_instantiate():
		var root: Node = scene.instantiate()
		for node: MeshInstance3D in _Rig.find_all(root, "MeshInstance3D"):
			if node.visible and node.name not in _mesh_names:
				_mesh_names.append(node.name)
		root.free()
	return _mesh_names


## The names of the meshes that are drawn. The first 24 can be hidden for a unit type or an agent.
func get_parts() -> PackedStringArray:
	return _rig.parts if get_rig() != null else PackedStringArray()


## All its meshes as one, with each vertex's bindings in CUSTOM0, their weights in CUSTOM1 and its part in CUSTOM2.
func build_crowd_mesh() -> ArrayMesh:
	return _Meshes.assemble(get_meshes().get_level(0, [])) if get_rig() != null else ArrayMesh.new()


## For [ThrongCrowd]: how its scene maps to joints. Null unless it has a character.
func get_rig() -> _Rig:
	return _rig if get_character() != null else null


## For [ThrongCrowd]: its levels of detail. Null unless it has a character.
func get_meshes() -> _Meshes:
	if _meshes == null and get_rig() != null:
		_meshes = _Meshes.new(_rig)
	return _meshes


func _forget() -> void:
	_character = null
	_meshes = null
	emit_changed()


func _import(root: Node) -> void:
	_rig = _Rig.new(root, hidden_meshes)
	if height > 0.0 and root is Node3D and _rig.box.size.y > 0.0 and _rig.box.is_finite():
		# In steps, so that every machine scales it alike.
		var factor: float = pow(2.0, snappedf(log(height / _rig.box.size.y) / log(2.0), 1.0 / 64.0))
		var lift: Vector3 = Vector3.DOWN * snappedf(factor * _rig.box.position.y, 1.0 / 256.0)
		root.transform = (
			Transform3D(Basis.from_scale(Vector3.ONE * snappedf(factor, 1.0 / 65536.0)), lift) * root.transform
		)
		_rig = _Rig.new(root, hidden_meshes)
	problem = 'the scene of "%s" has no meshes and no bones that can be used' % character_name
	if not _rig.joints.is_empty():
		_character = ThrongCharacter.create(_rig.joints, _rig.bindings)
	if _character == null:
		return
	if _rig.box.size.y > 0.0 and _rig.box.is_finite():
		# Its size reaches the simulation, so the last bits, which differ between machines, are rounded away.
		var step: float = pow(2.0, floorf(log(_rig.box.size.y) / log(2.0)) - 9.0)
		_character.set_extent(snappedf(_rig.box.position.y, step), snappedf(_rig.box.size.y, step))
	_add_clips(root, scene, false)
	for more: PackedScene in clip_scenes:
		if more != null and more.can_instantiate():
			var other: Node = more.instantiate()
			_add_clips(other, more, true)
			other.free()


func _add_clips(root: Node, source: PackedScene, is_extra: bool) -> void:
	var file: String = source.resource_path.get_file().get_basename()
	for player: AnimationPlayer in _Rig.find_all(root, "AnimationPlayer"):
		var clips: PackedStringArray = player.get_animation_list()
		var is_alone: bool = clips.size() - clips.count("RESET") == 1 and not file.is_empty()
		for clip: String in clips:
			var animation: Animation = player.get_animation(clip)
			var takes_name: bool = is_alone and clip != "RESET" and is_extra
			_character.add_clip(file if takes_name else clip, animation.length, _rig.get_tracks(player, animation))
