extends RefCounted
## The rider, and the engines on wheels.

const Builder: GDScript = preload("builder.gd")
const People: GDScript = preload("people.gd")
## Where each of the horse's legs hangs, and how far it is through a stride of the walk and of the run.
const LEGS: Dictionary = {
	"fore.l": [Vector3(0.18, -0.15, 0.55), 0, 0],
	"fore.r": [Vector3(-0.18, -0.15, 0.55), 2, 1],
	"hind.l": [Vector3(0.18, -0.15, -0.55), 2, 2],
	"hind.r": [Vector3(-0.18, -0.15, -0.55), 0, 3],
}


static func rider() -> Builder:
	var man: Builder = People.body("team", "skin")
	man.box("head", "steel", Vector3(0, 0.17, 0), Vector3(0.27, 0.26, 0.28))
	People.add_spear(man)
	man.bone("horse", "root", Vector3(0, 1.1, 0))
	man.box("horse", "horse", Vector3.ZERO, Vector3(0.52, 0.55, 1.5))
	man.box("horse", "team", Vector3(0, 0.02, -0.05), Vector3(0.57, 0.56, 0.75))
	man.box("horse", "horse", Vector3(0, 0.42, 0.8), Vector3(0.24, 0.8, 0.34), 0.55)
	man.box("horse", "horse", Vector3(0, 0.68, 1.17), Vector3(0.22, 0.24, 0.58), 0.6)
	man.box("horse", "leather", Vector3(0, -0.1, -0.9), Vector3(0.1, 0.65, 0.12), 0.4)
	for leg: String in LEGS:
		_add_leg(man, leg)
	for clip: String in man.get_clips():
		if clip != "death":
			man.shift(clip, "hips", [Vector3(0, 0.5, 0)])
			man.turn(clip, "thigh.l", [Vector3(-0.9, 0, 0.6)])
			man.turn(clip, "thigh.r", [Vector3(-0.9, 0, -0.6)])
			for joint: String in ["shin.l", "shin.r"]:
				man.pitch(clip, joint, [1.1])
	man.shift("death", "horse", [Vector3.ZERO, Vector3(0.3, -0.3, 0), Vector3(0.7, -0.82, 0)])
	man.turn("death", "horse", [Vector3.ZERO, Vector3(0, 0, -0.5), Vector3(0, 0, -1.5)])
	return man


static func catapult() -> Builder:
	var engine: Builder = _cart()
	engine.boxes("cart", "wood", Vector3(0.55, 0.6, 0.45), Vector3(0.16, 1.3, 0.16))
	engine.boxes("cart", "wood", Vector3(0.55, 0.55, 0.85), Vector3(0.12, 1.3, 0.12), -0.6)
	engine.box("cart", "team", Vector3(0, 1.2, 0.45), Vector3(1.35, 0.28, 0.28))
	engine.bone("arm", "cart", Vector3(0, 0.15, 0.3))
	engine.box("arm", "wood", Vector3(0, 0.25, -0.95), Vector3(0.16, 0.16, 2.0), 0.25)
	engine.box("arm", "steel", Vector3(0, 0.6, -1.9), Vector3(0.45, 0.25, 0.45), 0.25)
	engine.pitch("shoot", "arm", [0.0, -0.05, -0.1, -0.1, 1.3, 1.2, 0.9, 0.4, 0.0])
	return engine


static func ram() -> Builder:
	var engine: Builder = _cart()
	for end: float in [-0.9, 0.9]:
		engine.boxes("cart", "wood", Vector3(0.55, 0.6, end), Vector3(0.14, 1.2, 0.14))
	engine.box("cart", "team", Vector3(0, 1.25, 0), Vector3(1.5, 0.14, 2.4))
	engine.box("cart", "team", Vector3(0, 1.42, 0), Vector3(0.8, 0.22, 2.4))
	engine.bone("log", "cart", Vector3(0, 0.6, 0))
	engine.box("log", "wood", Vector3.ZERO, Vector3(0.38, 0.38, 3.0))
	engine.box("log", "steel", Vector3(0, 0, 1.55), Vector3.ONE * 0.48)
	var swing: Array = [0.0, -0.4, -0.7, -0.8, 0.7, 0.5, 0.3, 0.1, 0.0]
	engine.shift("attack", "log", swing.map(func(reach: float) -> Vector3: return Vector3(0, 0, reach)))
	return engine


## A hoof goes back while it is down, and is lifted by the knee as it comes forward.
static func _add_leg(man: Builder, leg: String) -> void:
	man.bone(leg, "horse", LEGS[leg][0])
	man.bone("knee." + leg, leg, Vector3(0, -0.48, 0))
	man.bone("hoof." + leg, "knee." + leg, Vector3(0, -0.47, 0))
	man.box(leg, "horse", Vector3(0, -0.22, 0), Vector3(0.17, 0.52, 0.22))
	man.box("knee." + leg, "leather", Vector3(0, -0.23, 0), Vector3(0.12, 0.48, 0.13))
	for gait: Array in [["walk", LEGS[leg][1], 0.35], ["run", LEGS[leg][2], 0.75]]:
		var hips: Array = []
		var knees: Array = []
		for key: int in range(gait[1], gait[1] + 5):
			hips.append([-1.0, 0.0, 1.0, -0.5][key % 4] * gait[2])
			knees.append([0.0, 0.0, 0.2, 2.0][key % 4] * gait[2])
		man.pitch(gait[0], leg, hips)
		man.pitch(gait[0], "knee." + leg, knees)


static func _cart() -> Builder:
	var engine: Builder = Builder.new()
	engine.bone("cart", "", Vector3(0, 0.45, 0))
	engine.boxes("cart", "wood", Vector3(0.55, 0, 0), Vector3(0.2, 0.2, 2.6))
	for end: float in [-0.9, 0.9]:
		var axle: String = "front" if end > 0.0 else "back"
		engine.bone(axle, "cart", Vector3(0, 0, end))
		engine.box(axle, "wood", Vector3.ZERO, Vector3(1.8, 0.14, 0.14))
		engine.wheel(axle, Vector3(0.78, 0, 0), 0.45)
		engine.wheel(axle, Vector3(-0.78, 0, 0), 0.45)
		engine.pitch("walk", axle, [0.0, PI / 2.0, PI, 1.5 * PI, TAU])
	engine.shift("idle", "cart", [Vector3.ZERO])
	engine.shift("hit", "cart", [Vector3.ZERO, Vector3(0, 0.04, -0.05), Vector3.ZERO])
	engine.turn("death", "cart", [Vector3.ZERO, Vector3(0.1, 0, 0.9), Vector3(0.1, 0, 1.3)])
	return engine
