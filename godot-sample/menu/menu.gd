extends Control
## Starts one of the samples. After [code]--[/code], a name such as --horde starts that one, and any other argument the
## strategy game. With --demo, each plays itself.

const Arguments: GDScript = preload("arguments.gd")
## Each has a folder and a button of that name.
const SAMPLES: PackedStringArray = ["strategy", "horde", "village", "glade", "swarm"]

static var _has_run: bool = false


func _ready() -> void:
	for sample: String in SAMPLES:
		get_node("%" + sample.capitalize()).pressed.connect(play.bind(sample))
	%Strategy.grab_focus()
	if not _has_run and not OS.get_cmdline_user_args().is_empty():
		var named: Array = Array(SAMPLES).filter(Arguments.has)
		play(named[0] if not named.is_empty() else SAMPLES[0])
	_has_run = true


func play(sample: String) -> void:
	get_tree().change_scene_to_file.call_deferred("res://%s/game.tscn" % sample)
