extends Control
## Starts one of the samples. After [code]--[/code], --horde or --glade starts that one, and any other argument the
## strategy game. With --demo, each plays itself.

const STRATEGY: String = "res://strategy/game.tscn"
const HORDE: String = "res://horde/game.tscn"
const GLADE: String = "res://glade/game.tscn"

static var _has_run: bool = false


func _ready() -> void:
	%Strategy.pressed.connect(play.bind(STRATEGY))
	%Horde.pressed.connect(play.bind(HORDE))
	%Glade.pressed.connect(play.bind(GLADE))
	%Strategy.grab_focus()
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	if not _has_run and not arguments.is_empty():
		play(HORDE if "--horde" in arguments else (GLADE if "--glade" in arguments else STRATEGY))
	_has_run = true


func play(scene: String) -> void:
	get_tree().change_scene_to_file.call_deferred(scene)
