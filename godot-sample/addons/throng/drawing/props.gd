@tool
extends Node3D
## Draws the agents of a unit type that has no machine, such as a wall: all with one mesh, or each with a scene.
##
## They keep their own materials, so a tint is a second pass over those.

signal added(agent: int, scene: Node)
signal removed(agent: int, scene: Node)

const Batch: GDScript = preload("batch.gd")
const Copies: GDScript = preload("copies.gd")
const Records: GDScript = preload("records.gd")
const Rig: GDScript = preload("rig.gd")
const Sightings: GDScript = preload("sightings.gd")
const Styles: GDScript = preload("styles.gd")
const Turrets: GDScript = preload("turrets.gd")
const WHITE: int = 0xffffff
## Holds all the props of a level.
const EVERYWHERE: AABB = AABB(-1e5 * Vector3.ONE, 2e5 * Vector3.ONE)

var sightings: Sightings
var records: ImageTexture = ImageTexture.new()
## Its bars and rings, which read [member records]. Null if it has none.
var marks: Batch

## One of these two is null.
var _copies: Copies
var _scene: PackedScene
## By agent, a node that stands where it does, with its scene under it.
var _holders: Dictionary = {}
## By agent, the material that tints its scene, while it has a tint.
var _tints: Dictionary = {}
var _turrets: Turrets = Turrets.new()


## [param shape] is a [Mesh] or a [PackedScene].
func _init(unit: int, shape: Resource) -> void:
	sightings = Sightings.new(unit)
	_scene = shape as PackedScene
	if shape is Mesh:
		_copies = Copies.new(shape)
		add_child(_copies)


func update(world: ThrongWorld, styles: Styles, seen_by: int, has_marks: bool) -> void:
	var alpha: float = clampf(world.alpha, 0.0, 1.0)
	var agents: PackedInt64Array = sightings.find(world, seen_by)
	var is_plain: bool = _scene == null and not (has_marks or styles.has_tints or styles.has_scales)
	var texels: PackedByteArray = PackedByteArray() if is_plain else styles.list.get_prop_texels(agents, alpha)
	if has_marks or styles.has_tints:
		Records.upload(texels, records)
	marks.visible = false
	if has_marks and not agents.is_empty():
		marks.draw_records(0, agents.size(), EVERYWHERE)
	if _scene != null:
		_update_scenes(agents, texels)
		_turrets.aim(world.simulation, alpha)
		return
	if styles.has_scales:
		_copies.show_transforms(Records.get_transforms(texels, agents.size()))
	else:
		_copies.show_transforms(world.simulation.get_transforms(agents, alpha))
	if styles.has_tints != (_copies.material_overlay != null):
		_copies.material_overlay = _make_tint() if styles.has_tints else null


## The scene that shows an agent, or null.
func get_scene_of(agent: int) -> Node:
	var holder: Node = _holders.get(agent)
	return holder.get_child(0) if holder != null and holder.get_child_count() > 0 else null


## Removes every scene.
func clear() -> void:
	_holders.keys().map(_remove)


func _update_scenes(agents: PackedInt64Array, texels: PackedByteArray) -> void:
	var gone: Dictionary = _holders.duplicate()
	var fresh: Array[int] = []
	for index: int in agents.size():
		var agent: int = agents[index]
		var place: Transform3D = Records.get_place(texels, index)
		if place.basis.y == Vector3.ZERO:
			continue
		if not gone.erase(agent):
			_add(agent, place)
			fresh.append(agent)
		elif _holders[agent].transform != place:
			_holders[agent].transform = place
		_tint(agent, index, int(Records.get_look(texels, index, Records.TINT)) != WHITE)
	gone.keys().map(_remove)
	for agent: int in fresh:
		added.emit(agent, get_scene_of(agent))


func _add(agent: int, place: Transform3D) -> void:
	var holder: Node3D = Node3D.new()
	holder.transform = place
	holder.add_child(_scene.instantiate())
	_holders[agent] = holder
	_turrets.add(agent, holder)
	add_child(holder)


func _remove(agent: int) -> void:
	var holder: Node3D = _holders.get(agent)
	var scene: Node = get_scene_of(agent)
	_tint(agent, 0, false)
	_turrets.remove(agent)
	if _holders.erase(agent):
		removed.emit(agent, scene)
		holder.hide()
		holder.queue_free()


func _tint(agent: int, index: int, is_tinted: bool) -> void:
	var before: ShaderMaterial = _tints.get(agent)
	if is_tinted != (before != null):
		_tints.erase(agent)
		if is_tinted:
			_tints[agent] = _make_tint()
		for mesh: MeshInstance3D in Rig.find_all(_holders[agent], "MeshInstance3D"):
			if mesh.material_overlay == before:
				mesh.material_overlay = _tints.get(agent)
	if is_tinted:
		_tints[agent].set_shader_parameter(&"throng_first", index)


func _make_tint() -> ShaderMaterial:
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = preload("tint.gdshader")
	material.set_shader_parameter(&"throng_records", records)
	return material
