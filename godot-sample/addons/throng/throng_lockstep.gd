@icon("icons/lockstep.svg")
class_name ThrongLockstep
extends Node
## Keeps a [ThrongWorld] in step on every peer of Godot's multiplayer API. Only orders cross the network.
##
## Set [member Node.multiplayer]'s peer on each machine, and call [method host] on the server. Clients join by
## themselves, at any time, and take the server's state.

## This peer is in the session, as [member ThrongWorld.player].
signal entered
## A player takes part from this tick on. Every peer sends it at the same tick.
signal player_joined(player: int)
## A player no longer takes part.
signal player_left(player: int)
## A player's state differed from the server's. It takes a new one by itself.
signal diverged(player: int, tick: int)
## The session is over for this peer, and its world runs on alone.
signal ended(reason: String)

enum Event { JOINED = 1, LEFT, DISCONNECTED, DIVERGED, RESYNCED, ENDED }

const MOST_PLAYERS: int = 64

## The world to keep in step.
@export var world: ThrongWorld
## Ticks from giving an order to running it. A client whose round trip is longer waits for that instead.
@export_range(1, 30) var input_delay: int = 4

# The multiplayer id of each player that this peer talks to.
var _peers: Dictionary = {}
var _simulation: ThrongSimulation
var _reason: String = ""


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = 100
	multiplayer.peer_connected.connect(_admit)
	multiplayer.peer_disconnected.connect(func(id: int) -> void: _peers.erase(_peers.find_key(id)))


func _process(_delta: float) -> void:
	if not is_instance_valid(world) or world.simulation != _simulation:
		_simulation = null
	if _simulation == null:
		return
	_update()
	for _round: int in ThrongWorld.MOST_TICKS:
		if _simulation.get_session_info().ready_ticks > input_delay and not world.paused:
			world.step()
	for packet: Dictionary in _simulation.take_packets():
		if _peers.has(packet.to):
			_receive.rpc_id(_peers[packet.to], packet.data)
	var info: Dictionary = _simulation.get_session_info()
	if info.ended and (info.flushed or _peers.is_empty()) and (info.ready_ticks == 0 or world.paused):
		_simulation.end_session()
		_simulation = null
		ended.emit(_reason)


## Starts the session on the server. Its first tick waits until so many players are in, the server included.
func host(players_to_start: int = 2) -> void:
	if _enter(0, players_to_start):
		Array(multiplayer.get_peers()).map(_admit)


## Leaves. If this is the server, the session ends for all.
func leave() -> void:
	if _simulation != null:
		_simulation.leave_session()


## A bit for each player whom the game is waiting for.
func get_late_players() -> int:
	return _simulation.get_session_info().late_players if _simulation != null else 0


func _enter(player: int, players_to_start: int) -> bool:
	if not is_instance_valid(world) or world.simulation == null:
		push_error("%s: its world has not started, or is gone" % get_path())
		return false
	if not world.simulation.start_session(player, players_to_start, input_delay):
		return false
	_peers = {} if player == 0 else {0: 1}
	_simulation = world.simulation
	world.player = player
	entered.emit()
	return true


func _update() -> void:
	var tick: int = _simulation.get_info().tick
	for event: Dictionary in _simulation.update_session(Time.get_ticks_usec() / 1e6):
		match event.kind:
			Event.JOINED:
				player_joined.emit(event.player)
			Event.LEFT:
				player_left.emit(event.player)
			Event.DIVERGED:
				diverged.emit(event.player, event.tick)
			Event.RESYNCED:
				tick = -1 if event.player == world.player else tick
			Event.ENDED:
				_reason = event.reason
	if _simulation.get_info().tick != tick:
		world.match_restored_state()


func _admit(id: int) -> void:
	var free: Array = range(1, MOST_PLAYERS).filter(func(player: int) -> bool: return not _peers.has(player))
	if _simulation != null and world.player == 0 and not free.is_empty():
		_peers[free[0]] = id
		_assign.rpc_id(id, free[0])


@rpc("authority", "reliable")
func _assign(player: int) -> void:
	_enter(player, 1)


@rpc("any_peer", "unreliable")
func _receive(packet: PackedByteArray) -> void:
	var from: Variant = _peers.find_key(multiplayer.get_remote_sender_id())
	if _simulation != null and from != null:
		_simulation.receive_packet(from, packet)
