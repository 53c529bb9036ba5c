class_name ThrongSession
extends Node
## Carries a [ThrongWorld]'s packets over Godot's multiplayer API. Use a [ThrongLockstep] or a [ThrongServer].

## This peer is in the session, as [member ThrongWorld.player].
signal entered
## A player takes part from this tick on. In lockstep, every peer sends it at the same tick.
signal player_joined(player: int)
## A player no longer takes part.
signal player_left(player: int)
## The session is over for this peer, and its world runs on alone.
signal ended(reason: String)

enum Event { JOINED = 1, LEFT, DISCONNECTED, DIVERGED, RESYNCED, ENDED, NEW_LEADER }

const MOST_PLAYERS: int = 64

## The world whose packets it carries.
@export var world: ThrongWorld

@export_group("Bad line", "test_")
## Holds back each packet that this peer sends, to try a game on a long line.
@export_range(0.0, 1.0, 0.01, "suffix:s") var test_delay: float = 0.0
## The share of those packets that it drops.
@export_range(0.0, 1.0, 0.01) var test_loss: float = 0.0

# The multiplayer id of each player.
var _peers: Dictionary = {}
var _simulation: ThrongSimulation
var _reason: String = ""
# Packets that are yet to be sent, each with the time at which it is due.
var _outgoing: Array[Dictionary] = []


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
		if _simulation.get_session_info().behind and not world.paused:
			world.step()
	_send()
	var info: Dictionary = _simulation.get_session_info()
	var is_done: bool = (info.flushed and _outgoing.is_empty()) or _peers.is_empty()
	if info.ended and is_done and (info.ready_ticks == 0 or world.paused):
		_simulation.end_session()
		_simulation = null
		ended.emit(_reason)


## Leaves, and tells the others.
func leave() -> void:
	if _simulation != null:
		_simulation.leave_session()


# Starts a player's part in the simulation, and says whether it could.
func _start(_player: int) -> bool:
	return false


func _handle(event: Dictionary) -> void:
	match event.kind:
		Event.JOINED:
			player_joined.emit(event.player)
		Event.LEFT:
			player_left.emit(event.player)
		Event.ENDED:
			_reason = event.reason


func _host() -> void:
	if _enter(0):
		Array(multiplayer.get_peers()).map(_admit)


func _enter(player: int) -> bool:
	if not is_instance_valid(world) or world.simulation == null:
		push_error("%s: its world has not started, or is gone" % get_path())
		return false
	if not _start(player):
		return false
	_peers = {} if player == 0 else {0: 1}
	_outgoing.clear()
	_simulation = world.simulation
	world.player = player
	entered.emit()
	return true


func _update() -> void:
	var tick: int = _simulation.get_info().tick
	var events: Array[Dictionary] = _simulation.update_session(Time.get_ticks_usec() / 1e6)
	var is_replaced: bool = _simulation.get_info().tick != tick
	for event: Dictionary in events:
		var replaces: bool = event.kind == Event.RESYNCED or (event.kind == Event.JOINED and _simulation.is_client())
		is_replaced = is_replaced or (replaces and event.player == world.player)
	if is_replaced:
		world.match_restored_state()
	events.map(_handle)


func _send() -> void:
	var now: float = Time.get_ticks_usec() / 1e6
	for packet: Dictionary in _simulation.take_packets():
		if test_loss == 0.0 or randf() >= test_loss:
			_outgoing.append(packet.merged({due = now + test_delay}))
	var reached: PackedInt32Array = _get_reachable_peers()
	while not _outgoing.is_empty() and _outgoing[0].due <= now:
		var packet: Dictionary = _outgoing.pop_front()
		if _peers.get(packet.to, 0) in reached:
			_receive.rpc_id(_peers[packet.to], packet.data)


# Godot still lists the peers of a connection that has been closed, until it next polls that.
func _get_reachable_peers() -> PackedInt32Array:
	var peer: MultiplayerPeer = multiplayer.multiplayer_peer
	var is_open: bool = peer != null and peer.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTED
	return multiplayer.get_peers() if is_open else PackedInt32Array()


func _admit(id: int) -> void:
	var free: Array = range(1, MOST_PLAYERS).filter(func(player: int) -> bool: return not _peers.has(player))
	if _simulation != null and world.player == 0 and not free.is_empty():
		_peers[free[0]] = id
		_assign.rpc_id(id, free[0])
		_introduce.rpc(_peers)


@rpc("authority", "reliable")
func _assign(player: int) -> void:
	_enter(player)


# Tells a guest who the others are, in case one of them has to take over.
@rpc("authority", "reliable")
func _introduce(peers: Dictionary) -> void:
	if _simulation != null:
		_peers = peers.merged({0: 1})
		_peers.erase(world.player)


@rpc("any_peer", "unreliable")
func _receive(packet: PackedByteArray) -> void:
	var from: Variant = _peers.find_key(multiplayer.get_remote_sender_id())
	if _simulation != null and from != null and (from == 0 or not _simulation.is_client()):
		_simulation.receive_packet(from, packet)
