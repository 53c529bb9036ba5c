extends "suite.gd"
## Models and the crowd node, with no display.

const FIGURE: PackedScene = preload("res://art/figure.glb")
const MACHINE: String = """
machines.%s = { character = "%s", states = [{ name = "a", clip = "run" }] }
"""
## The share of an agent's speed at which a planted foot may slide.
const MOST_SLIDE: float = 0.15


## The figure as Godot imports a Mixamo rig: its bones are in centimetres under an armature that is scaled by 0.01, and
## it faces -Z.
func mixamo() -> PackedScene:
	var figure: Node = FIGURE.instantiate()
	var skeleton: Skeleton3D = figure.find_children("*", "Skeleton3D")[0]
	skeleton.transform = Transform3D(Basis(Vector3.UP, PI).scaled(Vector3.ONE * 0.01))
	for bone: int in skeleton.get_bone_count():
		var rest: Transform3D = skeleton.get_bone_rest(bone)
		skeleton.set_bone_rest(bone, Transform3D(rest.basis, 100.0 * rest.origin))
	for mesh: MeshInstance3D in figure.find_children("*", "MeshInstance3D"):
		mesh.skin = mesh.skin.duplicate()
		for bind: int in mesh.skin.get_bind_count():
			mesh.skin.set_bind_pose(bind, mesh.skin.get_bind_pose(bind).scaled(Vector3.ONE * 100.0))
	scale_position_keys(figure, 100.0)
	return pack(figure)


func scale_position_keys(figure: Node, factor: float) -> void:
	var player: AnimationPlayer = figure.get_node("AnimationPlayer")
	var library: AnimationLibrary = AnimationLibrary.new()
	for clip: String in player.get_animation_list():
		var animation: Animation = player.get_animation(clip).duplicate()
		for track: int in animation.get_track_count():
			if animation.track_get_type(track) == Animation.TYPE_POSITION_3D:
				for key: int in animation.track_get_key_count(track):
					animation.track_set_key_value(track, key, animation.track_get_key_value(track, key) * factor)
		library.add_animation(clip, animation)
	player.remove_animation_library("")
	player.add_animation_library("", library)


## A box on a lever that turns a quarter in a second, with no skeleton.
func lever() -> PackedScene:
	var scene: Node3D = Node3D.new()
	var arm: Node3D = add(Node3D.new(), {name = "Arm", position = Vector3.UP}, scene)
	add(MeshInstance3D.new(), {name = "Weight", mesh = BoxMesh.new(), position = Vector3(0, 0, 2)}, arm)
	add(MeshInstance3D.new(), {name = "Base", mesh = BoxMesh.new()}, scene)
	var swing: Animation = Animation.new()
	swing.track_set_path(swing.add_track(Animation.TYPE_ROTATION_3D), "Arm")
	swing.rotation_track_insert_key(0, 0.0, Quaternion.IDENTITY)
	swing.rotation_track_insert_key(0, 1.0, Quaternion(Vector3.UP, PI / 2.0))
	var library: AnimationLibrary = AnimationLibrary.new()
	library.add_animation("run", swing)
	add(AnimationPlayer.new(), {name = "AnimationPlayer"}, scene).add_animation_library("", library)
	return pack(scene)


## Where the figure's sixteen joints are, in its run.
func joints_of(scene: PackedScene, character: String = "") -> PackedVector3Array:
	var text: String = "characters.figure = { %s }\nunits.u.machine = 'm'" % character + MACHINE % ["m", "figure"]
	var world: ThrongWorld = world_of(text, {models = models_of(scene)})
	add(ThrongCrowd.new(), {}, world)
	var agent: int = world.simulation.spawn("u", 1, {})[0]
	run(world, 7)
	var pose: Array[Transform3D] = world.simulation.get_pose(agent, 1.0)
	world.free()
	return pose.slice(0, 16).map(func(joint: Transform3D) -> Vector3: return joint.origin)


func check_alike(found: PackedVector3Array, wanted: PackedVector3Array, factor: float = 1.0) -> void:
	same(found.size(), 16)
	for joint: int in found.size():
		check(found[joint].distance_to(wanted[joint] * factor) < 0.01, "joint %d at %s" % [joint, wanted[joint]])


func test_a_mixamo_rig_needs_only_a_facing() -> void:
	var character: ThrongCharacter = model_of(mixamo()).get_character()
	var height: float = model_of(FIGURE).get_character().get_height()
	same([character.get_facing(), character.get_height(), character.get_roles().death.clip], ["-z", height, "death"])
	check_alike(joints_of(mixamo(), "facing = 'auto'"), joints_of(FIGURE))
	check_alike(joints_of(mixamo(), "facing = '-z', height = %f" % (2.0 * height)), joints_of(FIGURE), 2.0)


func test_position_keys_are_multiplied_by_the_motion_scale() -> void:
	var figure: Node = FIGURE.instantiate()
	scale_position_keys(figure, 0.25)
	figure.find_children("*", "Skeleton3D")[0].motion_scale = 4.0
	check_alike(joints_of(pack(figure)), joints_of(FIGURE))


func test_one_crowd_draws_every_character_and_one_needs_no_skeleton() -> void:
	var models: Array[ThrongModel] = [model_of(FIGURE), model_of(lever())]
	models[1].character_name = "lever"
	var text: String = "characters = { figure = {}, lever = {} }" + MACHINE % ["m", "figure"] + MACHINE % ["n", "lever"]
	text += "units = { man.machine = 'm', giant = { machine = 'm', scale = 3 }, engine.machine = 'n' }"
	var world: ThrongWorld = world_of(text, {models = models})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {skeletons = 1}, world)
	var only_men: ThrongCrowd = add(ThrongCrowd.new(), {units = ["man"]}, world)
	add(Camera3D.new(), {current = true, position = Vector3(0, 1, 8)})
	var engine: int = world.simulation.spawn("engine", 1, {})[0]
	world.simulation.spawn("man", 20, {position = Vector3(0, 0, -60)})
	world.simulation.spawn("giant", 3, {position = Vector3(0, 0, -90)})
	run(world, 15)
	crowd.refresh()
	only_men.refresh()
	same([crowd.drawn, only_men.drawn], [24, 20])
	var weight: Vector3 = crowd.get_scene_of(engine).get_node("Arm/Weight").global_position
	check(weight.distance_to(Vector3(sqrt(2.0), 1, sqrt(2.0))) < 0.01, "half the swing, but got %s" % weight)


## The median speed of a planted foot, as a share of its agent's. A foot is planted in the fifth of the time in which it
## is lowest.
func slide(scene: PackedScene, feet: Array, speed: float) -> float:
	var models: Array[ThrongModel] = models_of(scene)
	var text: String = "include = 'builtin:figure.toml'\nunits.u = { machine = 'figure', speed = %f, scale = %f }"
	var world: ThrongWorld = world_of(text % [speed, 1.8 / models[0].get_character().get_height()], {models = models})
	var names: Array = world.models[0].get_rig().joints.map(func(joint: Dictionary) -> String: return joint.name)
	var agents: PackedInt64Array = world.simulation.spawn("u", 1, {})
	world.move_to(agents, Vector3(0, 0, 999))
	run(world, 60)
	var samples: Array = feet.map(func(_foot: String) -> Array: return [])
	for _tick: int in 300:
		world.step()
		var from: Array[Transform3D] = world.simulation.get_pose(agents[0], 0.4)
		var to: Array[Transform3D] = world.simulation.get_pose(agents[0], 0.6)
		for foot: int in feet.size():
			var joint: int = names.find(feet[foot])
			assert(joint >= 0, "no joint is called " + feet[foot])
			var moved: float = absf(to[joint].origin.z - from[joint].origin.z)
			samples[foot].append(Vector2(from[joint].origin.y, moved / (0.2 / 30.0) / speed))
	world.free()
	var planted: Array = []
	for own: Array in samples:
		own.sort()
		planted.append_array(own.slice(0, 60).map(func(sample: Vector2) -> float: return sample.y))
	planted.sort()
	return planted[planted.size() >> 1]


func test_the_public_characters_keep_their_feet_planted() -> void:
	var all_feet: Dictionary = {
		Knight = ["toes.l", "toes.r"],
		Rogue = ["toes.l", "toes.r"],
		Mannequiny = ["ball.l", "ball.r"],
		RobotExpressive = ["Foot.L", "Foot.R"],
		Alpaca = ["FF.L", "FF.R", "FFB.L", "FFB.R"],
		Fox = ["b_RightHand_08", "b_LeftHand_011", "b_LeftFoot02_018", "b_RightFoot02_022"],
	}
	for character: String in all_feet:
		var scene: PackedScene = public_character(character)
		if scene == null:
			return
		for speed: float in [1.3, 3.0]:
			var found: float = slide(scene, all_feet[character], speed)
			check(found < MOST_SLIDE, "%s not to slide at %.1f m/s, but got %.2f" % [character, speed, found])


func test_a_new_unit_would_have_the_foxs_shape_and_a_pack_one_scale() -> void:
	var characters: Array[ThrongCharacter] = []
	for character: String in ["Fox", "Knight", "Rogue"]:
		var scene: PackedScene = public_character(character)
		if scene == null:
			return
		characters.append(model_of(scene).get_character())
	var fox: ThrongCharacter = characters[0]
	var size: Vector2 = Vector2(fox.get_body_radius(), fox.get_height()) * fox.get_likely_scale()
	# It is 79 cm tall in its file, and its body is a metre long without its tail.
	check(absf(size.y - 0.79) < 0.02 and size.x > 0.5 and size.x < 0.78, "a fox's radius and height, but got %s" % size)
	same(characters[1].get_likely_scale(), characters[2].get_likely_scale())


func test_skeletons_go_to_the_nearest_and_come_back() -> void:
	var world: ThrongWorld = world_of("include = 'builtin:soldiers.toml'", {models = models_of(FIGURE)})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {skeletons = 1}, world)
	var heard: Array = []
	crowd.skeleton_given.connect(func(agent: int, _scene: Node) -> void: heard.append(agent))
	crowd.skeleton_taken.connect(func(agent: int, _scene: Node) -> void: heard.append(-agent))
	var camera: Camera3D = add(Camera3D.new(), {current = true, position = Vector3(0, 1, 4)})
	var men: PackedInt64Array = world.simulation.spawn("swordsman", 2, {positions = [Vector3.ZERO, Vector3(50, 0, 0)]})
	crowd.refresh()
	var scene: Node = crowd.get_scene_of(men[0])
	camera.position.x = 50.0
	crowd.refresh()
	same([heard, crowd.get_scene_of(men[1]), crowd.drawn], [[men[0], -men[0], men[1]], scene, 1])


func test_the_dead_fall_as_ragdolls_or_lie_as_corpses() -> void:
	var world: ThrongWorld = world_of("include = 'builtin:soldiers.toml'", {models = models_of(FIGURE)})
	var crowd: ThrongCrowd = add(ThrongCrowd.new(), {skeletons = 1, ragdolls = 1, corpses = 9}, world)
	add(CollisionShape3D.new(), {shape = WorldBoundaryShape3D.new()}, add(StaticBody3D.new(), {}))
	add(Camera3D.new(), {current = true, position = Vector3(0, 1, 4)})
	var men: PackedInt64Array = world.simulation.spawn("swordsman", 2, {positions = [Vector3.ZERO, Vector3(0, 0, -50)]})
	crowd.refresh()
	var scene: Node = crowd.get_scene_of(men[0])
	world.simulation.damage(men, 999.0)
	for _tick: int in 120:
		world.step()
		crowd.refresh()
		await physics_frame
	var bodies: Array[Node] = scene.find_children("*", "PhysicalBone3D", true, false)
	same([world.simulation.get_agents(), crowd.drawn, bodies.size() >= 9], [[], 1, true])
	for body: PhysicalBone3D in bodies:
		var place: Vector3 = body.global_position
		check(place.y > 0.0 and place.y < 0.6 and place.length() < 4.0, "%s on the ground near by" % place)
	world.load_state(world.save_state())
	crowd.refresh()
	same(crowd.drawn, 0)


func test_fields_of_many_agents_are_read_at_once() -> void:
	var simulation: ThrongSimulation = world_of("include = 'builtin:soldiers.toml'").simulation
	var agents: PackedInt64Array = simulation.spawn("archer", 3, {team = 1, columns = 3, spacing = 2.0})
	simulation.remove([agents[1]])
	simulation.step()
	var found: Dictionary = simulation.read_agents(agents, ["exists", "health", "team", "position"])
	same([found.exists, found.health, found.team], [[1, 0, 1], [60.0, 0.0, 60.0], [1, 0, 1]])
	same(found.position[2], Vector3(2, 0, 0))
	var fields: PackedStringArray = simulation.get_agent(agents[0]).keys()
	same(simulation.read_agents(agents, fields).keys(), fields)
	simulation.read_agents(agents, ["helth"])
	expect_error(["/World", "helth"])


func test_a_crowd_says_what_it_cannot_draw() -> void:
	var world: ThrongWorld = world_of("characters.figure = {}\nunits.rock = {}", {models = models_of(FIGURE)})
	add(ThrongCrowd.new(), {name = "Empty"}, world)
	expect_error(["/Empty", "nothing to draw"])
	world.free()
	var models: Array[ThrongModel] = [model_of(FIGURE), model_of(lever())]
	models[1].character_name = "lever"
	models[0].hidden_by_unit = {archer = ["Sheild"]}
	world = world_of("include = 'builtin:soldiers.toml'\ncharacters.lever = {}", {models = models})
	add(ThrongCrowd.new(), {name = "Misfit", model = models[1], units = ["archer"]}, world)
	expect_error(["/Misfit", '"archer" has the character "figure"', '"lever" does not fit'])
	add(ThrongCrowd.new(), {name = "Typo", units = ["archer", "knigt"]}, world)
	expect_error(["/Typo", "knigt", "Sheild"])


func test_odd_scenes_do_no_harm() -> void:
	var flat: Node = FIGURE.instantiate()
	flat.find_children("*", "Skeleton3D")[0].set_bone_rest(3, Transform3D(Basis.from_scale(Vector3.ZERO)))
	flat.scale = Vector3(-1, 1, 1)
	same(joints_of(pack(flat)).size(), 16)
	add(ThrongWorld.new(), {name = "Bare", content = "builtin:figure.toml", models = models_of(pack(Node.new()))})
	expect_error(["/Bare", "no meshes"])
