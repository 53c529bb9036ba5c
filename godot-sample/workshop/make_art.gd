extends SceneTree
## Writes the samples' characters into res://art. godot-sample/run calls it.

const Mounts: GDScript = preload("mounts.gd")
const People: GDScript = preload("people.gd")


func _initialize() -> void:
	for character: String in ["spearman", "archer", "healer", "giant", "hero", "ghoul", "bowman"]:
		Callable(People, character).call().save("res://art/%s.scn" % character)
	for character: String in ["rider", "catapult", "ram"]:
		Callable(Mounts, character).call().save("res://art/%s.scn" % character)
	quit()
