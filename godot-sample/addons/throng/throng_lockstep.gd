@icon("icons/lockstep.svg")
class_name ThrongLockstep
extends ThrongSession
## Keeps a [ThrongWorld] in step on every peer of Godot's multiplayer API. Only orders cross the network.
##
## Set [member Node.multiplayer]'s peer on each machine, and call [method host] on the server. Clients join by
## themselves, at any time, and take the server's state.

## A player's state differed from the leader's. It takes a new one by itself.
signal diverged(player: int, tick: int)
## Another player leads now, who may be this one.
signal leader_changed(player: int)

## Ticks from giving an order to running it. A client whose round trip is longer waits for that instead.
@export_range(1, 30) var input_delay: int = 4
## The most ticks that this peer runs ahead, so that its own orders run at once. It rolls back when others gave some.
@export_range(0, 32) var prediction_ticks: int = 0
## How long the server may be silent before a client takes over. With 0, the session ends with the server. More than
## two players need a mesh for this, such as [method ENetMultiplayerPeer.create_mesh] makes.
@export_range(0.0, 10.0, 0.1, "suffix:s") var takeover_seconds: float = 0.0

var _players_to_start: int = 1


## Starts the session on the server. Its first tick waits until so many players are in, the server included.
func host(players_to_start: int = 2) -> void:
	_players_to_start = players_to_start
	_host()


## A bit for each player whom the game is waiting for.
func get_late_players() -> int:
	return _simulation.get_session_info().late_players if _simulation != null else 0


func _start(player: int) -> bool:
	var options: Dictionary = {prediction_ticks = prediction_ticks, takeover_seconds = takeover_seconds}
	return world.simulation.start_session(player, _players_to_start if player == 0 else 1, input_delay, options)


func _handle(event: Dictionary) -> void:
	super(event)
	match event.kind:
		Event.DIVERGED:
			diverged.emit(event.player, event.tick)
		Event.NEW_LEADER:
			leader_changed.emit(event.player)
