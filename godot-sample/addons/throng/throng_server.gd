@icon("icons/server.svg")
class_name ThrongServer
extends ThrongSession
## Runs a [ThrongWorld] on the server of Godot's multiplayer API alone. A client's shows what its player may know.
##
## Put one on each machine, set [member Node.multiplayer]'s peer, and call [method host] on the server. Clients join by
## themselves, at any time. A client's world has no [signal ThrongWorld.rules], and its orders run on the server. It may
## give none until [method ThrongSimulation.tie_player] has tied it to teams there, whose fog it then has. Say what it
## sees with [method ThrongSimulation.set_viewpoint], or on the client with [method ThrongSimulation.look_at].

## Ticks between two frames for a client. Fewer cost more bytes and more time, and show everything sooner.
@export_range(1, 16) var frame_ticks: int = 3
## The frames that a client keeps in hand, so that one which comes late does not stop it.
@export_range(0, 10) var spare_frames: int = 1
## The world's variables and the game's own state that clients are told of.
@export var shared: PackedStringArray = []


## Starts serving. The server is player 0, and its own orders run at once.
func host() -> void:
	_host()


func _start(player: int) -> bool:
	var simulation: ThrongSimulation = world.simulation
	if player != 0:
		return simulation.start_client({spare_frames = spare_frames})
	return simulation.start_server({frame_ticks = frame_ticks}) and Array(shared).all(simulation.share)
