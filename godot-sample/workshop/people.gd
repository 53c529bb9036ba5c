extends RefCounted
## Those who walk on two legs. All have the bones and the clips of Throng's figure.

const Builder: GDScript = preload("builder.gd")
const FIGURE: PackedScene = preload("res://art/figure.glb")


static func spearman() -> Builder:
	var man: Builder = body("team", "skin")
	man.box("head", "steel", Vector3(0, 0.24, 0), Vector3(0.36, 0.07, 0.36))
	man.box("forearm.l", "team", Vector3(0.08, -0.15, 0), Vector3(0.05, 0.5, 0.7))
	add_spear(man)
	return man


static func archer(cloth: String = "team", flesh: String = "skin") -> Builder:
	var man: Builder = body(cloth, flesh)
	man.box("head", "leather", Vector3(0, 0.17, -0.05), Vector3(0.27, 0.24, 0.24))
	man.box("spine", "wood", Vector3(-0.1, 0.35, -0.19), Vector3(0.12, 0.6, 0.12), -0.2)
	man.box("hand.l", "wood", Vector3(0, -0.04, 0), Vector3(0.05, 0.05, 0.5))
	for end: float in [-1.0, 1.0]:
		man.box("hand.l", "wood", Vector3(0, 0.08, 0.44 * end), Vector3(0.05, 0.05, 0.5), -0.5 * end)
	man.box("hand.l", "linen", Vector3(0, 0.2, 0), Vector3(0.015, 0.015, 1.3))
	return man


static func healer() -> Builder:
	var man: Builder = body("linen", "skin")
	man.box("hips", "linen", Vector3(0, -0.3, 0), Vector3(0.5, 0.7, 0.42))
	man.box("spine", "team", Vector3(0, 0.2, 0), Vector3(0.14, 0.52, 0.28))
	man.box("hand.r", "wood", Vector3(0, 0, 0.15), Vector3(0.04, 0.04, 1.5))
	man.box("hand.r", "gold", Vector3(0, 0, 0.95), Vector3.ONE * 0.16)
	return man


static func villager() -> Builder:
	var man: Builder = body("team", "skin")
	man.box("head", "wood", Vector3(0, 0.24, 0), Vector3(0.34, 0.06, 0.34))
	man.box("hand.r", "wood", Vector3(0, 0, 0.25), Vector3(0.04, 0.04, 0.7))
	man.box("hand.r", "steel", Vector3(0, -0.07, 0.55), Vector3(0.03, 0.2, 0.12))
	return man


static func giant() -> Builder:
	var man: Builder = body("stone", "stone")
	man.box("spine", "stone", Vector3(0, 0.32, -0.02), Vector3(0.66, 0.32, 0.38))
	man.box("hips", "team", Vector3(0, -0.08, 0), Vector3(0.46, 0.36, 0.32))
	man.boxes("head", "linen", Vector3(0.14, 0.25, 0.03), Vector3(0.05, 0.2, 0.05), 0.4)
	man.box("hand.r", "wood", Vector3(0, 0, 0.2), Vector3(0.07, 0.07, 0.6))
	man.box("hand.r", "wood", Vector3(0, 0, 0.65), Vector3(0.18, 0.18, 0.45))
	return man


static func hero() -> Builder:
	var man: Builder = body("steel", "skin")
	man.box("head", "gold", Vector3(0, 0.23, 0), Vector3(0.27, 0.14, 0.28))
	man.box("spine", "royal", Vector3(0, 0.02, -0.24), Vector3(0.5, 0.9, 0.03), 0.22)
	man.boxes("upper_arm.", "steel", Vector3(0.02, 0.02, 0), Vector3(0.2, 0.14, 0.22))
	man.box("hand.r", "steel", Vector3(0, 0, 0.65), Vector3(0.03, 0.12, 1.4))
	return man


## It goes with its arms held out.
static func ghoul() -> Builder:
	var man: Builder = body("leather", "rot")
	for clip: String in ["walk", "run"]:
		man.pitch(clip, "upper_arm.l", [-1.5, -1.8, -1.5])
		man.pitch(clip, "upper_arm.r", [-1.7, -1.4, -1.7])
		man.pitch(clip, "forearm.l", [-0.2])
		man.pitch(clip, "forearm.r", [-0.1])
	return man


static func bowman() -> Builder:
	return archer("team", "rot")


static func body(cloth: String, flesh: String) -> Builder:
	var man: Builder = Builder.new(FIGURE)
	man.box("hips", "leather", Vector3(0, 0.02, 0), Vector3(0.38, 0.18, 0.24))
	man.box("spine", cloth, Vector3(0, 0.23, 0), Vector3(0.42, 0.44, 0.26))
	man.box("head", flesh, Vector3(0, 0.11, 0.01), Vector3.ONE * 0.22)
	man.boxes("upper_arm.", cloth, Vector3(0, -0.12, 0), Vector3(0.13, 0.34, 0.14))
	man.boxes("forearm.", flesh, Vector3(0, -0.16, 0), Vector3(0.1, 0.32, 0.1))
	man.boxes("thigh.", cloth, Vector3(0, -0.24, 0), Vector3(0.17, 0.44, 0.18))
	man.boxes("shin.", "leather", Vector3(0, -0.21, 0), Vector3(0.14, 0.44, 0.15))
	man.boxes("foot.", "leather", Vector3(0, -0.025, 0.05), Vector3(0.14, 0.09, 0.26))
	return man


static func add_spear(man: Builder) -> void:
	man.box("hand.r", "wood", Vector3(0, 0, 0.5), Vector3(0.045, 0.045, 2.4))
	man.box("hand.r", "steel", Vector3(0, 0, 1.8), Vector3(0.03, 0.1, 0.3))
