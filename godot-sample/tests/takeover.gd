extends "suite.gd"
## Three players of the siege in one process, over a mesh of loopback connections.

const FIRST_PORT: int = 47810
const LAST_TICK: int = 240

## By player, the checksum that it had at the last tick.
var _checksums: Dictionary = {}


func test_the_siege_goes_on_after_its_host_is_ended() -> void:
	var mesh: Array[ENetMultiplayerPeer] = await _connect_all(3)
	var peers: Array[ThrongLockstep] = []
	for peer: ENetMultiplayerPeer in mesh:
		peers.append(_add_player(peer))
	peers[0].host(3)
	while peers[0].world.player != 0 or _get_tick(peers[0]) < 90:
		await process_frame
	var hosts_last: int = _get_tick(peers[0])
	var ended_at: int = Time.get_ticks_msec()
	peers[0].get_parent().process_mode = Node.PROCESS_MODE_DISABLED
	peers[0].free()
	mesh[0].close()
	while mini(_get_tick(peers[1]), _get_tick(peers[2])) <= hosts_last + 8 and Time.get_ticks_msec() < ended_at + 60000:
		await process_frame
	print("  the siege went on after %d ms" % (Time.get_ticks_msec() - ended_at))
	while _checksums.size() < 2 and Time.get_ticks_msec() < ended_at + 60000:
		await process_frame
	check(_checksums.size() == 2 and _checksums[1] == _checksums[2], "both to agree: %s" % _checksums)
	same(peers.slice(1).map(func(own: Node) -> int: return own.world.simulation.get_session_info().leader), [1, 1])
	for peer: ENetMultiplayerPeer in mesh.slice(1):
		peer.close()
	# Packets are still due, and must be dropped without an error.
	OS.delay_msec(100)
	await process_frame


func _get_tick(lockstep: ThrongLockstep) -> int:
	return lockstep.world.simulation.get_info().tick


func _add_player(peer: ENetMultiplayerPeer) -> ThrongLockstep:
	var branch: Node = add(Node.new(), {name = "Peer%d" % peer.get_unique_id()})
	var api: SceneMultiplayer = SceneMultiplayer.new()
	set_multiplayer(api, branch.get_path())
	var world: ThrongWorld = add(ThrongWorld.new(), {content = "builtin:siege.toml", agents = 600, threads = 1}, branch)
	var line: Dictionary = {test_delay = 0.05, test_loss = 0.05, takeover_seconds = 1.0, prediction_ticks = 8}
	var lockstep: ThrongLockstep = add(ThrongLockstep.new(), line.merged({name = "Lockstep", world = world}), branch)
	lockstep.diverged.connect(func(player: int, _tick: int) -> void: check(false, "player %d in step" % player))
	world.ticked.connect(_on_tick.bind(world))
	api.multiplayer_peer = peer
	for other: Dictionary in peer.get_meta("links"):
		peer.add_mesh_peer(other.id, other.connection)
	return lockstep


func _on_tick(world: ThrongWorld) -> void:
	var tick: int = world.simulation.get_info().tick
	if tick % 20 == world.player and tick < LAST_TICK - 60 and world.is_in_session():
		world.move_to(world.simulation.get_agents().slice(0, 10), Vector3(10 * world.player, 0, -100))
	elif tick == LAST_TICK:
		_checksums[world.player] = world.simulation.get_checksum()


## Each peer has its connections to the others as its meta "links".
func _connect_all(count: int) -> Array[ENetMultiplayerPeer]:
	var mesh: Array[ENetMultiplayerPeer] = []
	var port: int = FIRST_PORT
	for id: int in range(1, count + 1):
		var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
		peer.create_mesh(id)
		peer.set_meta("links", [])
		for other: ENetMultiplayerPeer in mesh:
			var ends: Array[ENetConnection] = [ENetConnection.new(), ENetConnection.new()]
			port += 1
			ends[0].create_host_bound("127.0.0.1", port, 1)
			ends[1].create_host(1)
			ends[1].connect_to_host("127.0.0.1", port)
			while not ends.all(_is_connected):
				ends.map(func(end: ENetConnection) -> void: end.service())
				await process_frame
			other.get_meta("links").append({id = id, connection = ends[0]})
			peer.get_meta("links").append({id = other.get_unique_id(), connection = ends[1]})
		mesh.append(peer)
	return mesh


func _is_connected(end: ENetConnection) -> bool:
	return not end.get_peers().is_empty() and end.get_peers()[0].get_state() == ENetPacketPeer.STATE_CONNECTED
