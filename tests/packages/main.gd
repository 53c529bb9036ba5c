extends Node3D
## The first steps of docs/godot.md, in a project that has nothing but the unpacked add-on.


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
	get_tree().quit()
