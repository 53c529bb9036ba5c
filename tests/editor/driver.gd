@tool
extends EditorPlugin
## Follows the first steps of docs/godot.md in the real editor, from an empty project to a running fight, and then
## mistreats the content file. It also makes the games of docs/tutorial-godot.md and docs/godot-2d.md. The project
## has the add-on, the code of those pages, and the characters hero.glb, villain.glb and creep.glb.

const CONTENT: String = "res://throng.toml"
const SCENE: String = "res://main.tscn"
const FLAT_SCENE: String = "res://flat.tscn"
const DEFENCE_SCENE: String = "res://defence.tscn"
const GRASS: Color = Color(0.25, 0.35, 0.2)
const COMMENT: String = "# Über-units: keep this.\n"
## How long anything may take to happen, on a slow machine with a software renderer.
const PATIENCE_SECONDS: float = 240.0

var _failures: int = 0
var _throng: EditorPlugin
var _world: ThrongWorld
var _root: Node


func _enter_tree() -> void:
	_run.call_deferred()


func _run() -> void:
	# With no GPU, drawing every frame takes most of the time. It draws once after each step.
	RenderingServer.render_loop_enabled = false
	ProjectSettings.set_setting("editor/run/main_run_args", "--headless")
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	await _until(
		"the import", func() -> bool: return not files.is_scanning() and ResourceLoader.exists("res://hero.glb")
	)
	await _frames(30)
	_throng = get_parent().get_node("Throng")
	for step: Callable in [
		_make_a_level,
		_drop_two_characters,
		_take_the_ground_from_the_level,
		_edit_a_unit_and_undo,
		_add_places,
		_drag_a_handle,
		_misspell_names,
		_break_and_delete_the_file,
		_preview_ten_thousand,
		_play_and_debug,
		_make_a_tower_defence,
		_make_a_2d_game,
		_read_the_help,
	]:
		print("test", step.get_method())
		await step.call()
		RenderingServer.force_draw()
	print("failures: %d" % _failures)
	get_tree().quit(mini(_failures, 1))


func _make_a_level() -> void:
	var root: Node3D = _start_level()
	var level: Node = root.get_node("Level")
	var grass: Material = _paint(GRASS)
	_add(root, level, CSGBox3D.new(), {size = Vector3(160, 1, 160), position = Vector3(0, -0.5, 0), material = grass})
	_add(root, level, CSGBox3D.new(), {size = Vector3(3, 6, 3)})
	_add(root, root, Camera3D.new(), {position = Vector3(22, 14, 0), rotation = Vector3(-0.6, PI / 2.0, 0)})
	_add(root, root, DirectionalLight3D.new(), {rotation = Vector3(-0.8, 1.0, 0)})
	await _open(root, SCENE)
	_root.get_node("Level").bake_navigation_mesh(false)


func _start_level() -> Node3D:
	var root: Node3D = Node3D.new()
	root.name = "Main"
	_add(root, root, NavigationRegion3D.new(), {name = "Level", navigation_mesh = NavigationMesh.new()})
	return root


func _paint(color: Color) -> Material:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	return material


func _save(root: Node, path: String) -> void:
	var scene: PackedScene = PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)


## Saves a new scene, and opens it over the Throng panel.
func _open(root: Node, path: String) -> void:
	var screen: String = "2D" if root is Node2D else "3D"
	_save(root, path)
	EditorInterface.open_scene_from_path(path)
	EditorInterface.set_main_screen_editor(screen)
	make_bottom_panel_item_visible(_throng.panel)
	await _frames(5)
	_root = EditorInterface.get_edited_scene_root()
	_throng.update()


func _drop_two_characters() -> void:
	for character: String in ["hero", "villain"]:
		await _drop("res://%s.glb" % character, _throng.panel.new_unit)
		_check(_throng.panel.message.text.begins_with("Made " + character), _throng.panel.message.text)
		_throng.update()
	_world = _root.get_node("ThrongWorld")
	var model: ThrongModel = EditorInterface.get_inspector().get_edited_object()
	var box: String = ThrongModel.PART_PREFIX + model.get_parts()[0]
	_check(model.get_property_list().any(func(own: Dictionary) -> bool: return own.name == box), "a box for a part")
	await _look_from(Vector3(30, 22, 30))
	await _until("a preview of both", func() -> bool: return _throng.preview.crowd.drawn == 200)
	_history().undo()
	_check("villain" not in _text() and not _root.has_node("ThrongWorld/VillainSpawner"), "the unit to be undone")
	_history().redo()
	_check("[units.villain]" in _text() and _world.check().errors.is_empty(), "the unit to be back")
	await _keep_picture("editor-new-unit")


func _take_the_ground_from_the_level() -> void:
	_world.level = _root.get_node("Level")
	await _until("the ground to be drawn", func() -> bool: return _throng.preview.ground.multimesh.instance_count > 0)
	await _frames(3)
	var simulation: ThrongSimulation = _throng.preview.crowd.get_simulation()
	var places: PackedVector3Array = simulation.read_agents(simulation.get_agents(), ["position"]).position
	var stands: Callable = func(place: Vector3) -> bool: return absf(place.y) < 0.02
	_check(places.size() == 200 and Array(places).all(stands), "all to stand on the floor, as %s" % places[0])


func _edit_a_unit_and_undo() -> void:
	_write(COMMENT + _text())
	var before: String = _text()
	EditorInterface.edit_node(_root.get_node("ThrongWorld/HeroSpawner"))
	_throng.update()
	_throng.panel.inspect("units", "hero")
	await _frames(5)
	_find_property("health").emit_changed("health", 250.0)
	await _frames(2)
	_check("health = 250" in _text() and _text().begins_with(COMMENT), "the edit and the comment in:\n" + _text())
	var choices: OptionButton = _find_property("tree").find_children("*", "OptionButton", true, false)[0]
	_check(choices.get_item_text(choices.item_count - 1) == "fighter", "a list of the trees")
	var headings: Array[Node] = EditorInterface.get_inspector().find_children(
		"*", "EditorInspectorCategory", true, false
	)
	var health_y: float = _find_property("health").global_position.y
	var is_above: Callable = func(own: Control) -> bool:
		return own.is_visible_in_tree() and own.global_position.y < health_y
	_check(headings.filter(is_above).size() == 1, "one heading over the unit, and none for its script")
	await _keep_picture("editor-unit")
	_history(EditorInterface.get_inspector().get_edited_object()).undo()
	_check(_text() == before, "the same text after an undo, but got:\n" + _text())


func _add_places() -> void:
	var before: String = _text()
	_set_all(_throng.panel.inspect("units", "hero"), {"places/add_a_name": "escort", "places/escort/count": 4})
	var places: Dictionary = _world.get_outline().get_table(["units", "hero", "places"])
	_check(places == {"escort": {"count": 4}} and _world.check().errors.is_empty(), "places, but got %s" % places)
	_write(before)
	_throng.update()


func _drag_a_handle() -> void:
	var spawner: ThrongSpawner = _root.get_node("ThrongWorld/HeroSpawner")
	var gizmo: EditorNode3DGizmo = spawner.get_gizmos()[0]
	var camera: Camera3D = EditorInterface.get_editor_viewport_3d().get_camera_3d()
	# Half the width of 20 columns, which are three radii apart.
	var half: float = 30.0 * _world.get_outline().get_number(["units", "hero", "radius"])
	gizmo.get_plugin()._set_handle(
		gizmo, 0, false, camera, camera.unproject_position(spawner.to_global(Vector3(half, 0, 0)))
	)
	gizmo.get_plugin()._commit_handle(gizmo, 0, false, 0, false)
	_check(spawner.columns == 20, "20 columns, but got %d" % spawner.columns)
	_history().undo()
	_check(spawner.columns == 0, "the drag to be undone")


func _misspell_names() -> void:
	var spawner: ThrongSpawner = _root.get_node("ThrongWorld/HeroSpawner")
	spawner.prefab = "herro"
	_check('Did you mean "hero"' in " ".join(spawner._get_configuration_warnings()), "a warning with a suggestion")
	spawner.prefab = "hero"
	var before: String = _text()
	_write(before.replace('tree = "fighter"', 'tree = "figter"'))
	var line: int = 1 + before.left(before.find('tree = "fighter"')).count("\n")
	await _until("a problem", func() -> bool: return not _world.problems.is_empty())
	_check(
		"throng.toml:%d" % line in _throng.panel.problems.get_item_text(0), "line %d in %s" % [line, _world.problems]
	)
	_write(before)
	await _until("no problem", func() -> bool: return _world.problems.is_empty())


func _break_and_delete_the_file() -> void:
	var before: String = _text()
	var hero: Object = _throng.panel.inspect("units", "hero")
	_write(before + "[[[")
	hero.set("speed", 4.5)
	_check(_text() == before + "[[[", "a broken file to be left alone")
	_write(before + "# Mended.\n")
	await _until("the edit that waited", func() -> bool: return "speed = 4.5" in _text() and "# Mended." in _text())
	DirAccess.remove_absolute(CONTENT)
	_throng.update()
	hero.set("mass", 2.0)
	_throng.update()
	_find_button(_throng.panel, "Write the deleted file again").pressed.emit()
	_check("mass = 2" in _text() and "speed = 4.5" in _text(), "the file to be back with its edits")


func _preview_ten_thousand() -> void:
	var spawner: ThrongSpawner = _root.get_node("ThrongWorld/HeroSpawner")
	_world.level = null
	spawner.initial_count = 9900
	await _look_from(Vector3(110, 150, 60))
	await _until("a preview of 10,000", func() -> bool: return _throng.preview.crowd.drawn == 10000)
	spawner.position.x += 1.0
	var start: int = Time.get_ticks_usec()
	_throng.preview._process(0.0)
	print("  Moving a spawner of 9,900 takes the preview %.1f ms" % ((Time.get_ticks_usec() - start) / 1e3))
	await _keep_picture("editor-10000")
	spawner.initial_count = 100
	_world.level = _root.get_node("Level")


func _play_and_debug() -> void:
	await _look_from(Vector3(30, 22, 30))
	EditorInterface.save_scene()
	EditorInterface.play_current_scene()
	var panel: Control = _throng.debugger.panels[0]
	await _until("the game", func() -> bool: return panel.state.get("tick", 0) > 1)
	panel.next.pressed.emit()
	await _until("a fight", func() -> bool: return "fight" in panel.state.get("tree_states", {}))
	await _until("a blow", func() -> bool: return "attack" in panel.state.get("machine_states", {}))
	panel.pause.button_pressed = true
	panel.pause.pressed.emit()
	await _until("a pause", func() -> bool: return panel.state.paused)
	var tick: int = panel.state.tick
	panel.step.pressed.emit()
	await _until("one tick", func() -> bool: return panel.state.tick == tick + 1)
	for section: String in ["States", "Transitions", "Crossfades"]:
		_check(not panel.state.sections[section].is_empty(), section + " in the debugger")
	_show(panel)
	await _keep_picture("editor-debugger")
	_throng.panel.inspect("units", "hero").set("health", 777.0)
	await _until("the game to reload", func() -> bool: return "of 777 health" in panel.state.title)
	EditorInterface.stop_playing_scene()


## The steps of docs/tutorial-godot.md. All its content is made in the panel and the inspector.
func _make_a_tower_defence() -> void:
	await _open(_make_maze(), DEFENCE_SCENE)
	_root.get_node("Level").bake_navigation_mesh(false)
	await _drop("res://creep.glb", _throng.panel.new_unit)
	_throng.update()
	_world = _root.get_node("ThrongWorld")
	await _look_from(Vector3(2, 9, 3), Vector3(0, 0, -14))
	await _keep_picture("tutorial-creeps")
	_world.level = _root.get_node("Level")
	_set_all(_world.get_node("CreepSpawner"), {position = Vector3(-28, 0, -10), team = "red", initial_count = 0})
	_set_all(_throng.panel.inspect("units", "creep"), {"tree": "(none)", "attack/enabled": false, "health": 40.0})
	_root.set_script(load("res://defence.gd"))
	_define_tower()
	_world.get_node("ThrongCrowd").props = {"tower": _make_tower()}
	var first: Dictionary = {name = "TowerSpawner", prefab = "tower", initial_count = 1, position = Vector3(-4, 0, 8)}
	_add(_root, _world, ThrongSpawner.new(), first)
	_world.ticked.connect(Callable(_root, "keep_score"), CONNECT_PERSIST)
	_check(_world.check().errors.is_empty(), "content that loads, but got %s" % _world.check().errors)
	await _until("a tower", func() -> bool: return _throng.preview.find_child("Turret", true, false) != null)
	await _look_from(Vector3(3, 6, 12), Vector3(-4, 1, 8))
	await _keep_picture("tutorial-tower")
	EditorInterface.save_scene()


func _make_maze() -> Node3D:
	var root: Node3D = _start_level()
	var stone: Material = _paint(Color(0.42, 0.4, 0.36))
	for box: Dictionary in [
		{name = "Floor", size = Vector3(80, 1, 40), position = Vector3(0, -0.5, 0), material = _paint(GRASS)},
		{name = "FirstWall", size = Vector3(2, 2, 30), position = Vector3(-12, 1, -5), material = stone},
		{name = "SecondWall", size = Vector3(2, 2, 30), position = Vector3(12, 1, 5), material = stone},
	]:
		_add(root, root.get_node("Level"), CSGBox3D.new(), box)
	var base: Dictionary = {name = "Base", radius = 5.0, height = 0.1, position = Vector3(30, 0, 10)}
	_add(root, root, CSGCylinder3D.new(), base).material = _paint(Color(0.2, 0.4, 0.8))
	var camera: Dictionary = {name = "Camera", position = Vector3(0, 42, 38), fov = 55.0}
	_add(root, root, Camera3D.new(), camera).rotation_degrees = Vector3(-50, 0, 0)
	var sun: Dictionary = {name = "Sun", rotation_degrees = Vector3(-50, 50, 0), shadow_enabled = true}
	_add(root, root, DirectionalLight3D.new(), sun)
	_add(root, root, Label.new(), {name = "Status"})
	return root


func _define_tower() -> void:
	_throng.panel.definitions.get_root().get_child(0).select(0)
	_throng.panel.find_children("*", "LineEdit", true, false)[0].text_submitted.emit("tower")
	var tower: Dictionary = {
		"footprint/enabled": true,
		"footprint/radius": 1.2,
		"height": 3.0,
		"sight": 16.0,
		"attack/enabled": true,
		"attack/range": 14.0,
		"attack/damage": "20",
		"attack/area": 1.0,
		"attack/cooldown": 0.5,
		"attack/projectile_speed": 30.0,
		"attack/turret/enabled": true,
		"attack/turret/turn_speed": 4.0,
	}
	_set_all(EditorInterface.get_inspector().get_edited_object(), tower)
	var printed: Dictionary = ThrongToml.parse(FileAccess.get_file_as_bytes("res://tower.txt")).value.units.tower
	var made: Dictionary = _world.get_outline().get_table(["units", "tower"])
	_check(made == printed, "the tower that the page shows, but got %s" % made)


func _make_tower() -> PackedScene:
	var root: Node3D = Node3D.new()
	root.name = "Tower"
	var body: Dictionary = {name = "Body", radius = 1.2, height = 3.0, position = Vector3(0, 1.5, 0)}
	_add(root, root, CSGCylinder3D.new(), body).material = _paint(Color(0.2, 0.3, 0.55))
	var turret: Node3D = _add(root, root, Node3D.new(), {name = "Turret", position = Vector3(0, 3.2, 0)})
	var barrel: Dictionary = {name = "Barrel", size = Vector3(0.4, 0.4, 2.4), position = Vector3(0, 0, 0.8)}
	_add(root, turret, CSGBox3D.new(), barrel).material = _paint(Color(0.2, 0.2, 0.25))
	_save(root, "res://tower.tscn")
	return load("res://tower.tscn")


## The first steps of docs/godot-2d.md.
func _make_a_2d_game() -> void:
	var root: Node2D = Node2D.new()
	root.name = "Flat"
	await _open(root, FLAT_SCENE)
	for character: String in ["knight", "slime"]:
		ResourceSaver.save(_make_frames(), "res://%s.tres" % character)
		await _drop("res://%s.tres" % character, _throng.panel.new_unit)
		_check(_throng.panel.message.text.begins_with("Made " + character), _throng.panel.message.text)
		_throng.update()
	var world: ThrongWorld = EditorInterface.get_edited_scene_root().get_node("ThrongWorld")
	# Its body is 16 by 24 pixels, at 32 to the metre.
	var unit: Dictionary = world.get_outline().get_table(["units", "slime"])
	_check(unit.radius == 0.25 and unit.height == 0.75, "the body's size, but got %s" % unit)
	await _until("a preview of both", func() -> bool: return _throng.preview.crowd_2d.drawn > 100)
	world.tiles = _add(_root, _root, _make_tiles(), {name = "Tiles"})
	_root.move_child(world.tiles, 0)
	_root.set_script(load("res://flat.gd"))
	await _keep_picture("editor-2d")
	EditorInterface.save_scene()


## Grass, with a wall that collides down its middle.
func _make_tiles() -> TileMapLayer:
	var image: Image = Image.create_empty(64, 32, false, Image.FORMAT_RGB8)
	image.fill_rect(Rect2i(0, 0, 32, 32), Color.DARK_GREEN)
	var source: TileSetAtlasSource = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(image)
	source.texture_region_size = Vector2i(32, 32)
	var layer: TileMapLayer = TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.tile_size = source.texture_region_size
	layer.tile_set.add_physics_layer()
	layer.tile_set.add_source(source, 0)
	[Vector2i.ZERO, Vector2i.RIGHT].map(source.create_tile)
	var wall: TileData = source.get_tile_data(Vector2i.RIGHT, 0)
	wall.add_collision_polygon(0)
	wall.set_collision_polygon_points(0, 0, [Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)])
	for column: int in 36:
		for row: int in 20:
			layer.set_cell(Vector2i(column, row), 0, Vector2i.RIGHT if column == 18 else Vector2i.ZERO)
	return layer


func _make_frames() -> SpriteFrames:
	var frames: SpriteFrames = SpriteFrames.new()
	for animation: String in ["idle", "walk_side", "attack_side", "death"]:
		var image: Image = Image.create_empty(32, 32, false, Image.FORMAT_RGBA8)
		image.fill_rect(Rect2i(8, 8, 16, 24), Color.DIM_GRAY if animation == "death" else Color.WHITE)
		frames.add_animation(animation)
		frames.add_frame(animation, ImageTexture.create_from_image(image), 3.0)
	return frames


func _read_the_help() -> void:
	var editor: ScriptEditor = EditorInterface.get_script_editor()
	var private: RegEx = RegEx.create_from_string("(?m)^(?:var|func|const) (_\\w+)")
	var preloaded: RegEx = RegEx.create_from_string("\\b[A-Z]\\w* = <Object>")
	for found: Dictionary in ProjectSettings.get_global_class_list():
		editor.goto_help("class_name:" + found["class"])
		await _frames(1)
		var pages: Array[Node] = editor.find_children(found["class"], "EditorHelp", true, false)
		var text: String = pages[0].find_children("*", "RichTextLabel", true, false)[0].get_parsed_text()
		_check(
			"Description" in text and preloaded.search(text) == null,
			"a page for %s with no script in it" % found["class"]
		)
		for member: RegExMatch in private.search_all(FileAccess.get_file_as_string(found.path)):
			var listed: RegEx = RegEx.create_from_string("\\b%s\\b" % member.get_string(1))
			var is_for_scripts: bool = member.get_string(1) == "_world_started"
			_check(
				is_for_scripts or listed.search(text) == null, "no %s in %s" % [member.get_string(1), found["class"]]
			)


## As the FileSystem dock drags a file, with the mouse.
func _drop(path: String, target: Control) -> void:
	_throng.panel.force_drag({type = "files", files = PackedStringArray([path])}, null)
	var motion: InputEventMouseMotion = InputEventMouseMotion.new()
	var release: InputEventMouseButton = InputEventMouseButton.new()
	release.button_index = MOUSE_BUTTON_LEFT
	for event: InputEventMouse in [motion, release]:
		event.position = target.get_global_rect().get_center()
		event.global_position = event.position
		target.get_viewport().warp_mouse(event.position)
		await _frames(2)
		target.get_viewport().push_input(event)
	await _frames(2)


func _look_from(place: Vector3, target: Vector3 = Vector3(0, 0, -0.4 * place.x)) -> void:
	await _frames(2)
	EditorInterface.get_editor_viewport_3d().get_camera_3d().look_at_from_position(place, target)


## Brings a tab of a bottom panel to the front.
func _show(control: Control) -> void:
	var node: Node = control
	while node.get_parent() != null:
		if node.get_parent() is TabContainer:
			node.get_parent().current_tab = node.get_parent().get_tab_idx_from_control(node)
		node = node.get_parent()


func _find_property(property: String) -> EditorProperty:
	var all: Array[Node] = EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	return all.filter(func(own: EditorProperty) -> bool: return own.get_edited_property() == property)[0]


func _find_button(under: Node, text: String) -> Button:
	return under.find_children("*", "Button", true, false).filter(func(own: Button) -> bool: return own.text == text)[0]


func _history(of: Object = _root) -> UndoRedo:
	return get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(of))


func _add(root: Node, parent: Node, node: Node, properties: Dictionary) -> Node:
	for property: String in properties:
		node.set(property, properties[property])
	parent.add_child(node, true)
	node.owner = root
	return node


func _set_all(object: Object, properties: Dictionary) -> void:
	for property: String in properties:
		_check(object.get(property) != null, "a property " + property)
		object.set(property, properties[property])


func _text() -> String:
	return FileAccess.get_file_as_string(CONTENT)


func _write(text: String) -> void:
	var file: FileAccess = FileAccess.open(CONTENT, FileAccess.WRITE)
	file.store_string(text)
	file.close()


func _check(holds: bool, what: String) -> void:
	if not holds:
		_failures += 1
		print("  FAILED: expected " + what)


func _until(what: String, holds: Callable) -> void:
	var deadline: float = Time.get_ticks_msec() + 1000.0 * PATIENCE_SECONDS
	while not holds.call():
		if Time.get_ticks_msec() > deadline:
			_check(false, what)
			return
		await get_tree().process_frame


func _frames(count: int) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func _keep_picture(title: String) -> void:
	if OS.has_environment("THRONG_PICTURES"):
		await get_tree().create_timer(1.0).timeout
		RenderingServer.force_draw()
		get_viewport().get_texture().get_image().save_png(
			OS.get_environment("THRONG_PICTURES").path_join(title + ".png")
		)
