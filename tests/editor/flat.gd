extends Node2D
## The rules of the 2D game that driver.gd makes. A wall of tiles parts two armies, until it takes some of those away.

const OPENING_TICK: int = 300

var _deaths: int = 0

@onready var _world: ThrongWorld = $ThrongWorld


func _ready() -> void:
	# With no display, the window is tiny.
	get_window().size = Vector2i(1152, 648)
	_world.agents_died.connect(func(agents: PackedInt64Array, _by: PackedInt64Array) -> void: _deaths += agents.size())
	_world.ticked.connect(_play)


func _play() -> void:
	var tick: int = _world.simulation.get_info().tick
	if tick == OPENING_TICK:
		for row: int in range(6, 14):
			$Tiles.set_cell(Vector2i(18, row), 0, Vector2i.ZERO)
		var goal: Vector3 = _world.to_metres($ThrongWorld/KnightSpawner.position)
		_world.move_to($ThrongWorld/SlimeSpawner.get_agents(), goal, {interruptible = true})
	if _deaths >= 50 or tick == 20 * OPENING_TICK:
		var is_right: bool = _deaths >= 50 and tick > OPENING_TICK and $ThrongCrowd2D.drawn > 0
		print("won" if is_right else "lost", " at tick %d" % tick)
		get_tree().quit()
