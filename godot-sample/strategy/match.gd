extends Node
## The two-player mode. After [code]--[/code] it takes --host, --join=ADDRESS, --port=N and --bind=ADDRESS.

const Arguments: GDScript = preload("../menu/arguments.gd")
const PORT: String = "47800"

@onready var lockstep: ThrongLockstep = $Lockstep
@onready var _game: Node3D = get_parent()


func _enter_tree() -> void:
	# Connected before the lockstep node is, so that a guest has the same content by the time that it is admitted.
	multiplayer.peer_connected.connect(_tell_size)


func _ready() -> void:
	lockstep.entered.connect(func() -> void: _game.take_side(_game.world.player))
	lockstep.player_joined.connect(func(player: int) -> void: _game.said.emit("Player %d is in." % (player + 1)))
	lockstep.player_left.connect(func(player: int) -> void: _game.said.emit("Player %d has left." % (player + 1)))
	lockstep.takeover_seconds = 1.0
	lockstep.leader_changed.connect(func(player: int) -> void: _game.said.emit("Player %d leads." % (player + 1)))
	lockstep.ended.connect(_on_ended)
	multiplayer.connection_failed.connect(_on_ended.bind("nobody answered"))
	await _game.ready
	if Arguments.has("host"):
		host()
	elif not Arguments.get_value("join").is_empty():
		join(Arguments.get_value("join"))


func _exit_tree() -> void:
	multiplayer.multiplayer_peer = null


func host() -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	peer.set_bind_ip(Arguments.get_value("bind", "*"))
	if peer.create_server(int(Arguments.get_value("port", PORT)), 1) != OK:
		_game.said.emit("Cannot open the port.")
		return
	_game.restart(_game.world.agents)
	for player: int in 2:
		_game.world.simulation.tie_player(player, 1 << _game.treasury.get_team_of(player))
	multiplayer.multiplayer_peer = peer
	lockstep.host(2)


func join(address: String) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	if peer.create_client(address, int(Arguments.get_value("port", PORT))) == OK:
		multiplayer.multiplayer_peer = peer
	_game.said.emit("Looking for %s..." % address)


func _tell_size(id: int) -> void:
	if multiplayer.is_server():
		_take_size.rpc_id(id, _game.world.agents)


@rpc("authority", "reliable")
func _take_size(agents: int) -> void:
	_game.restart(agents)


func _on_ended(reason: String) -> void:
	multiplayer.multiplayer_peer = null
	_game.said.emit("The match is over: %s." % reason)
