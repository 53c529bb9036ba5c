extends Node3D
## Says what an export has of this project's files, and how high its floor is. Its visible top is at 0.125 m.


func _ready() -> void:
	var simulation: ThrongSimulation = $World.simulation
	print("floor %s" % simulation.get_floor_at(Vector3.ZERO).y)
	for number: int in [1, 2, 3]:
		var errors: PackedStringArray = ThrongSimulation.check("res://levels/%d.toml" % number, {}).errors
		print("level %d %s" % [number, "loads" if errors.is_empty() else "fails"])
	var files: Array = Array(DirAccess.get_files_at("res://"))
	print("content ", files.filter(func(file: String) -> bool: return file.get_extension() == "toml"))
	get_tree().quit()
