@tool
extends Node
## Gives real scenes to the agents that a draw list has chosen, poses them, and takes them back.

signal given(agent: int, scene: Node)
signal taken(agent: int, scene: Node)

const Figure: GDScript = preload("figure.gd")
const Puppet: GDScript = preload("puppet.gd")
const Ragdoll: GDScript = preload("ragdoll.gd")
const Records: GDScript = preload("records.gd")
const Rig: GDScript = preload("rig.gd")
## One that has been dying for longer than this plays its clip out.
const RAGDOLL_WITHIN_SECONDS: float = 0.25
## Metres a second, backward.
const RAGDOLL_PUSH: float = 2.5
## How long the dead take to darken. crowd.gdshader has the same number.
const DARKENING_SECONDS: float = 2.0

var casts_shadows: bool = true
var most_ragdolls: int = 0
var ragdoll_mask: int = 1
## By unit type.
var figures: Array[Figure] = []
## By skeleton of the draw list. A free one has null.
var held: Array[Puppet] = []

var _spare: Array[Puppet] = []
## The oldest first.
var _ragdolls: Array[Puppet] = []


func update(simulation: ThrongSimulation, list: ThrongDrawList, alpha: float) -> void:
	var agents: PackedInt64Array = list.get_skeletons()
	for index: int in held.size():
		if held[index] != null and (index >= agents.size() or held[index].agent != agents[index]):
			_take(index)
	held.resize(agents.size())
	var texels: PackedByteArray = list.get_texels()
	for index: int in agents.size():
		var agent: int = agents[index]
		if agent == 0:
			continue
		var is_new: bool = held[index] == null
		if is_new:
			_give(index, agent, figures[simulation.get_agent(agent).unit])
		var since_died: float = Records.get_look(texels, index, Records.SINCE_DIED)
		var fall: float = _fall_yaw(Records.get_look(texels, index, Records.VARIETY), since_died)
		var place: Transform3D = Records.get_place(texels, index).rotated_local(Vector3.UP, fall)
		var hidden_parts: int = int(Records.get_look(texels, index, Records.HIDDEN_PARTS))
		held[index].pose(place, simulation.get_local_pose(agent, alpha), hidden_parts)
		if is_new:
			given.emit(agent, held[index].scene)
		var may_fall: bool = most_ragdolls > 0 and since_died >= 0.0 and since_died < RAGDOLL_WITHIN_SECONDS
		if may_fall and _drop(index, Records.copy(texels, index)):
			list.set_style([agent], ThrongDrawList.SCALE, [0.0])


## Takes back every scene, and frees the ragdolls.
func clear() -> void:
	for index: int in held.size():
		if held[index] != null:
			_take(index)
	for ragdoll: Puppet in _ragdolls:
		ragdoll.queue_free()
	_ragdolls.clear()


## As throng_fall_yaw in crowd.gdshaderinc, so that a skeleton can take over from a baked clip.
func _fall_yaw(variety: float, since_died: float) -> float:
	return (fposmod(61.0 * variety, 1.0) - 0.5) * 3.0 * smoothstep(0.0, 0.7, since_died)


func _give(index: int, agent: int, figure: Figure) -> void:
	var fitting: Array[Puppet] = _spare.filter(func(own: Puppet) -> bool: return own.figure == figure)
	var puppet: Puppet = fitting[0] if not fitting.is_empty() else Puppet.new(figure, casts_shadows)
	_spare.erase(puppet)
	if puppet.get_parent() == null:
		add_child(puppet)
	puppet.agent = agent
	puppet.visible = true
	puppet.process_mode = PROCESS_MODE_INHERIT
	puppet.read_record(index)
	held[index] = puppet


func _take(index: int) -> void:
	var puppet: Puppet = held[index]
	held[index] = null
	taken.emit(puppet.agent, puppet.scene)
	puppet.agent = 0
	puppet.visible = false
	puppet.process_mode = PROCESS_MODE_DISABLED
	_spare.append(puppet)


## Takes a scene out of the pool for good, with a copy of its record and its look, and lets it fall.
func _drop(index: int, texels: PackedByteArray) -> bool:
	var puppet: Puppet = held[index]
	var skeletons: Array[Node] = Rig.find_all(puppet.scene, "Skeleton3D")
	# Godot's physics cannot scale a body.
	if skeletons.is_empty() or absf(skeletons[0].global_basis.get_scale().y - 1.0) > 0.05:
		return false
	if not Ragdoll.drop(skeletons[0], -RAGDOLL_PUSH * puppet.global_basis.z.normalized(), ragdoll_mask):
		return false
	var image: Image = Image.create_from_data(4, 2, false, Image.FORMAT_RGBAF, texels)
	puppet.set_parameter(&"throng_records", ImageTexture.create_from_image(image))
	puppet.set_parameter(&"flash_seconds", 0.0)
	puppet.read_record(0)
	var darken: Callable = func(seconds: float) -> void: puppet.set_parameter(&"since_record", seconds)
	puppet.create_tween().tween_method(darken, 0.0, DARKENING_SECONDS, DARKENING_SECONDS)
	# From here on, physics moves it.
	puppet.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_ON
	puppet.reset_physics_interpolation()
	held[index] = null
	taken.emit(puppet.agent, puppet.scene)
	_ragdolls.append(puppet)
	if _ragdolls.size() > most_ragdolls:
		_ragdolls.pop_front().queue_free()
	return true
