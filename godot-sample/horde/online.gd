extends Node
## The horde with a server and thin clients. After [code]--[/code] it takes --serve, --join=ADDRESS, --port=N and
## --bind=ADDRESS. With --bad-line, a round trip takes 100 ms and 5% of packets are lost.
##
## A client moves its own hero at once, and tells the server by custom commands. The server's rules trust none of them.

enum Tag { MOVE, SWING, STOMP, DOOR }

const Arguments: GDScript = preload("../menu/arguments.gd")
const Player: GDScript = preload("player.gd")
const HERO: PackedScene = preload("res://art/hero.scn")
const PORT: String = "47801"
## The agents' own state that holds the number of a hero's player.
const OWNER: String = "player"
const LIVING: int = 0
const START: Vector3 = Vector3(0, 0, 11)
## Metres around its hero that a client is shown.
const VIEW: float = 45.0
## A hero may be so many times as fast as it should be, and make up for so many seconds in which its packets were lost.
const LEEWAY: float = 1.5
const SAVED_SECONDS: float = 0.5

var server: ThrongServer = ThrongServer.new()
## On the server, by player: its hero's [code]agent[/code], and the times from which it may move, swing and stomp.
var _heroes: Dictionary = {}
## The other players' heroes, by agent.
var _figures: Dictionary = {}

@onready var _game: Node3D = get_parent()
@onready var _world: ThrongWorld = _game.world


func _ready() -> void:
	server.name = "Server"
	server.world = _world
	server.shared = ["wave", "door", "left", OWNER]
	if Arguments.has("bad-line"):
		server.test_delay = 0.05
		server.test_loss = 0.05
	server.ended.connect(func(reason: String) -> void: _game.say("The game is over: %s." % reason))
	add_child(server)
	if Arguments.has("serve"):
		_serve()
	else:
		_join(Arguments.get_value("join"))


func _exit_tree() -> void:
	multiplayer.multiplayer_peer = null


func _process(_delta: float) -> void:
	var simulation: ThrongSimulation = _world.simulation
	var heroes: PackedInt64Array = simulation.get_agents_of(simulation.find_unit("hero"))
	for gone: int in _figures.keys().filter(func(hero: int) -> bool: return hero not in heroes):
		_figures[gone].queue_free()
		_figures.erase(gone)
	for hero: int in heroes:
		if hero != _game.player.agent.agent:
			_show(hero)


## Tells the server what this client's hero does.
func send(tag: Tag) -> void:
	var player: CharacterBody3D = _game.player
	var pose: PackedFloat32Array = [player.position.x, player.position.y, player.position.z, player.rotation.y]
	_world.simulation.send_custom(tag, [], pose.to_byte_array())


func _serve() -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	peer.set_bind_ip(Arguments.get_value("bind", "*"))
	if peer.create_server(int(Arguments.get_value("port", PORT)), 8) != OK:
		_game.say("Cannot open the port.")
		return
	multiplayer.multiplayer_peer = peer
	server.player_joined.connect(_add_hero)
	server.player_left.connect(_remove_hero)
	_world.rules.connect(_run_rules)
	server.host()


func _join(address: String) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	if peer.create_client(address, int(Arguments.get_value("port", PORT))) == OK:
		multiplayer.multiplayer_peer = peer
	_game.say("Looking for %s..." % address)
	multiplayer.connection_failed.connect(_game.say.bind("Nobody answered."))
	server.player_joined.connect(_game.say.bind(_game.HELP).unbind(1))
	_game.player.struck.connect(func(stomps: bool) -> void: send(Tag.STOMP if stomps else Tag.SWING))
	_world.ticked.connect(_on_client_tick)


func _on_client_tick() -> void:
	var simulation: ThrongSimulation = _world.simulation
	if not simulation.is_client():
		return
	var agent: ThrongAgent = _game.player.agent
	for hero: int in simulation.get_agents_of(simulation.find_unit("hero")):
		if hero != agent.agent and simulation.get_agent_state(hero, OWNER) == PackedByteArray([_world.player]):
			agent.agent = hero
			_game.player.position = agent.get_state().position
	if _game.player.is_alive():
		send(Tag.MOVE)


func _show(hero: int) -> void:
	if not _figures.has(hero):
		_figures[hero] = HERO.instantiate()
		add_child(_figures[hero])
	var figure: Node3D = _figures[hero]
	var rows: PackedFloat32Array = _world.simulation.get_transforms([hero], _world.alpha)
	var place: Vector3 = Vector3(rows[3], rows[7], rows[11])
	var is_moving: bool = place.distance_to(figure.position) > 0.5 * get_process_delta_time()
	figure.position = place
	figure.rotation.y = atan2(rows[2], rows[10])
	figure.get_node("AnimationPlayer").play("run" if is_moving else "idle", 0.15, 1.8 if is_moving else 1.0)


func _add_hero(player: int) -> void:
	var simulation: ThrongSimulation = _world.simulation
	var hero: int = simulation.spawn("hero", 1, {position = START + Vector3.RIGHT * 2 * player, team = LIVING})[0]
	simulation.set_agent_state([hero], OWNER, 1, [player])
	# Tied to no team, it can send custom commands and nothing else.
	simulation.tie_player(player, 0)
	simulation.set_viewpoint(player, {follows = hero, radius = VIEW})
	_heroes[player] = {agent = hero, moves_from = _get_seconds(), swings_from = 0.0, stomps_from = 0.0}


func _remove_hero(player: int) -> void:
	_world.simulation.remove([_heroes[player].agent])
	_heroes.erase(player)


func _get_seconds() -> float:
	var info: Dictionary = _world.simulation.get_info()
	return float(info.tick) / info.tick_rate


func _run_rules(events: Array[Dictionary]) -> void:
	var simulation: ThrongSimulation = _world.simulation
	simulation.set_game_state("left", _game.count_left().to_byte_array())
	for event: Dictionary in events:
		if event.kind == ThrongWorld.Event.CUSTOM and _heroes.has(event.request) and event.data.size() == 16:
			_obey(_heroes[event.request], event.id, event.data.to_float32_array())
		elif event.kind == ThrongWorld.Event.DEATH:
			for hero: Dictionary in _heroes.values():
				Player.leech(simulation, hero.agent, event.others)


func _obey(hero: Dictionary, tag: int, pose: PackedFloat32Array) -> void:
	var simulation: ThrongSimulation = _world.simulation
	var state: Dictionary = simulation.get_agent(hero.agent)
	if state.get("dying", true) or not Array(pose).all(is_finite):
		return
	var now: float = _get_seconds()
	var speed: float = LEEWAY * Player.SPEED
	hero.moves_from = maxf(hero.moves_from, now - SAVED_SECONDS)
	var step: Vector3 = (Vector3(pose[0], pose[1], pose[2]) - state.position).limit_length(
		(now - hero.moves_from) * speed
	)
	hero.moves_from += step.length() / speed
	var place: Vector3 = state.position + step
	simulation.set_positions([hero.agent], [place], [pose[3]])
	var forward: Vector3 = Vector3.BACK.rotated(Vector3.UP, pose[3])
	if tag == Tag.SWING and now >= hero.swings_from:
		hero.swings_from = maxf(hero.swings_from, now - SAVED_SECONDS) + Player.SWING_SECONDS
		Player.strike(simulation, hero.agent, place, forward, false)
	elif tag == Tag.STOMP and now >= hero.stomps_from:
		hero.stomps_from = maxf(hero.stomps_from, now - SAVED_SECONDS) + Player.STOMP_SECONDS
		Player.strike(simulation, hero.agent, place, forward, true)
	elif tag == Tag.DOOR and _game.door.is_within_reach(place):
		_game.door.toggle()
