extends SceneTree
## Saves frames of a sample's demo for tools/film. After -- it takes --demo, a scene, a folder, and a start and an end
## in seconds for each shot. Nothing is rendered between the shots.

## The game runs at 30 frames a second, of which every second one is kept.
const FRAMES_PER_SECOND: int = 30
const STRIDE: int = 2


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	RenderingServer.render_loop_enabled = false
	change_scene_to_file(arguments[1])
	var frame: int = 0
	for shot: int in range(3, arguments.size(), 2):
		while frame < FRAMES_PER_SECOND * float(arguments[shot + 1]):
			await process_frame
			frame += 1
			if frame >= FRAMES_PER_SECOND * float(arguments[shot]) and frame % STRIDE == 0:
				RenderingServer.force_draw()
				root.get_texture().get_image().save_png("%s/%06d.png" % [arguments[2], frame])
	quit()
