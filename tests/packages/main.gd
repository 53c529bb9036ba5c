extends Node3D
## The script of docs/godot.md, in a project that has nothing but the unpacked add-on. It also plays what siege.c does.


func _ready() -> void:
	var model: ThrongModel = ThrongModel.new()
	model.scene = preload("res://addons/throng/figure.glb")
	var world: ThrongWorld = ThrongWorld.new()
	world.content = "res://village.toml"
	world.models = [model]
	add_child(world)
	var crowd: ThrongCrowd = ThrongCrowd.new()
	world.add_child(crowd)
	var spawner: ThrongSpawner = ThrongSpawner.new()
	spawner.prefab = "villager"
	spawner.initial_count = 100
	world.add_child(spawner)

	var villagers: PackedInt64Array = await spawner.spawned
	var failures: PackedInt64Array = await world.move_to(villagers, Vector3(0, 0, 20)).ended
	print("%d arrived, %d drawn" % [villagers.size() - failures.size(), crowd.drawn])

	var siege: ThrongSimulation = ThrongSimulation.create("builtin:siege.toml", {agents = 600}, "siege")
	for _tick: int in 1500:
		siege.step()
	print("checksum " + siege.get_checksum())
	get_tree().quit()
