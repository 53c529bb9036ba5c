extends SceneTree
## Writes the samples' characters and pictures into res://art. godot-sample/run calls it.

const Mounts: GDScript = preload("mounts.gd")
const People: GDScript = preload("people.gd")
const Pixels: GDScript = preload("pixels.gd")


func _initialize() -> void:
	for character: String in ["spearman", "archer", "healer", "giant", "hero", "ghoul", "villager", "bowman"]:
		Callable(People, character).call().save("res://art/%s.scn" % character)
	for character: String in ["rider", "catapult", "ram"]:
		Callable(Mounts, character).call().save("res://art/%s.scn" % character)
	var pictures: Dictionary = {
		ranger = Pixels.sheet(Color(0.25, 0.5, 0.95), Color(0.98, 0.82, 0.65), Color.WHITE),
		imp = Pixels.sheet(Color(0.4, 0.16, 0.3), Color(0.86, 0.27, 0.2), Color(0.85, 0.8, 0.65)),
		pale = Pixels.sheet(Color(0.7, 0.7, 0.7), Color.WHITE, Color.WHITE),
		gem = Pixels.diamond(3, Color.WHITE),
		blade = Pixels.diamond(7, Color.WHITE),
		tree = Pixels.tree(),
		tower = Pixels.tower(),
		tiles = Pixels.tile_set(),
	}
	for picture: String in pictures:
		ResourceSaver.save(pictures[picture], "res://art/%s.res" % picture)
	quit()
