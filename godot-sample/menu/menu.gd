extends Control
## Starts one of the two samples. After [code]--[/code], --horde starts that one, and any other argument the strategy
## game.
## With --demo, either plays itself.

const STRATEGY: String = "res://strategy/game.tscn"
const HORDE: String = "res://horde/game.tscn"

static var _has_run: bool = false


func _ready() -> void:
	%Strategy.pressed.connect(play.bind(STRATEGY))
	%Horde.pressed.connect(play.bind(HORDE))
	%Strategy.grab_focus()
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	if not _has_run and not arguments.is_empty():
		play(HORDE if "--horde" in arguments else STRATEGY)
	_has_run = true


func play(scene: String) -> void:
	get_tree().change_scene_to_file.call_deferred(scene)
