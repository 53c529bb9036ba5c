@tool
extends RefCounted
## A crowd's draw list, and what a game has set on single agents in it. The 2D and the 3D crowd each have one.

## Both are null until it follows a simulation.
var simulation: ThrongSimulation
var list: ThrongDrawList
var selection: PackedInt64Array = []
## Whether any agent may have one.
var has_tints: bool = false
var has_scales: bool = false


## Starts afresh if the simulation is another. [param who] starts its error messages.
func follow(other: ThrongSimulation, who: String) -> void:
	if other != simulation:
		simulation = other
		list = ThrongDrawList.create(simulation, who)
		forget()


## After a load, an id may be another agent's.
func forget() -> void:
	if list != null:
		list.forget()
	selection = []
	has_tints = false
	has_scales = false


func select(agents: PackedInt64Array) -> void:
	set_field(selection, ThrongDrawList.SELECTED, [0.0])
	selection = agents.duplicate()
	set_field(selection, ThrongDrawList.SELECTED, [1.0])


func set_tint(agents: PackedInt64Array, tint: Color) -> void:
	has_tints = true
	set_field(agents, ThrongDrawList.TINT, [tint.clamp().r, tint.clamp().g, tint.clamp().b])


func set_scale(agents: PackedInt64Array, factor: float) -> void:
	has_scales = true
	set_field(agents, ThrongDrawList.SCALE, [factor])


func set_field(agents: PackedInt64Array, field: int, values: PackedFloat32Array) -> void:
	if list != null:
		list.set_style(agents, field, values)
