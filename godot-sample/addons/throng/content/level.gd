@tool
extends RefCounted
## Reads a level's navigation regions, links and obstacles as the ground that ThrongSimulation takes.

## A bake leaves a mesh up to so many of its cells above the floor.
const BAKED_CELLS: float = 2.0
## What a link's metadata can say.
const LINK_KEYS: PackedStringArray = ["seconds", "capacity", "motion", "state", "units", "teams"]
## The metadata in which a region of a dedicated server has the triangles of its meshes, by their nodes' paths.
const KEPT_FACES: StringName = &"throng_faces"


## The ground under a node, or a `problem`.
static func read(level: Node3D) -> Dictionary:
	var ground: Dictionary = {vertices = PackedVector3Array(), indices = PackedInt32Array(), grow = INF}
	var faces: PackedVector3Array = []
	for region: NavigationRegion3D in _find_regions(level):
		var found: Dictionary = _find_faces(region)
		if found.has("problem"):
			return found
		faces.append_array(found.faces)
	for region: NavigationRegion3D in _find_regions(level):
		var mesh: NavigationMesh = region.navigation_mesh
		if mesh == null or mesh.get_polygon_count() == 0:
			return {problem = "the navigation region %s has not been baked" % region.name}
		var lift: float = BAKED_CELLS * mesh.cell_height
		var baked: PackedVector3Array = region.global_transform * mesh.get_vertices()
		ground.indices.append_array(_triangles(mesh, ground.vertices.size()))
		ground.vertices.append_array(
			ThrongFloor.settle(baked, faces, mesh.cell_height, lift + mesh.agent_max_climb, lift)
		)
		ground.grow = minf(ground.grow, mesh.agent_radius)
	if ground.indices.is_empty():
		return {problem = "its level %s has no NavigationRegion3D" % level.name}
	return ground.merged(_read_additions(level))


## One region as it was baked. It may be null.
static func read_region(region: NavigationRegion3D) -> Dictionary:
	if region == null:
		return {}
	var mesh: NavigationMesh = region.navigation_mesh if region.navigation_mesh != null else NavigationMesh.new()
	var vertices: PackedVector3Array = region.global_transform * mesh.get_vertices()
	return {vertices = vertices, indices = _triangles(mesh, 0), grow = mesh.agent_radius}


## Differs whenever the ground would. [param level] may be null.
static func describe(level: Node3D) -> Array:
	var described: Array = []
	if level == null or not level.is_inside_tree():
		return described
	for region: NavigationRegion3D in _find_regions(level):
		described.append(region.global_transform)
		if region.navigation_mesh != null:
			described.append(region.navigation_mesh.get_vertices())
	return described + [_read_additions(level)]


## Has each region of a scene that is being exported keep the triangles of its meshes, and says whether it has a region.
static func keep_faces(scene: Node) -> bool:
	var regions: Array[Node] = _find(scene, "NavigationRegion3D")
	for region: Node in regions:
		var kept: Dictionary = {}
		for node: Node in _find(region, "Node3D"):
			if node is MeshInstance3D or node.is_class("GridMap"):
				kept[str(region.get_path_to(node))] = _faces_of(node)
		region.set_meta(KEPT_FACES, kept)
	return not regions.is_empty()


static func _find(level: Node, type: String) -> Array[Node]:
	var found: Array[Node] = level.find_children("*", type, true, false)
	if level.is_class(type):
		found.push_front(level)
	return found


static func _find_regions(level: Node) -> Array:
	return _find(level, "NavigationRegion3D").filter(func(region: Node) -> bool: return region.enabled)


static func _triangles(mesh: NavigationMesh, first_vertex: int) -> PackedInt32Array:
	var indices: PackedInt32Array = []
	for index: int in mesh.get_polygon_count():
		var polygon: PackedInt32Array = mesh.get_polygon(index)
		for corner: int in range(2, polygon.size()):
			for at: int in [0, corner - 1, corner]:
				indices.append(first_vertex + polygon[at])
	return indices


## The `faces` of what a region was baked from: the meshes, shapes and grid maps under it. Or else a `problem`.
static func _find_faces(region: Node) -> Dictionary:
	var faces: PackedVector3Array = []
	var kept: Dictionary = region.get_meta(KEPT_FACES, {})
	for node: Node in _find(region, "Node3D"):
		var path: String = str(region.get_path_to(node))
		if not kept.has(path) and _is_stripped(node):
			var advice: String = "Keep its mesh in the export, or the floors would differ from the clients'"
			return {problem = "the export has stripped %s of the region %s. %s" % [path, region.name, advice]}
		faces.append_array(node.global_transform * (kept[path] if kept.has(path) else _faces_of(node)))
	return {faces = faces}


static func _is_stripped(node: Node) -> bool:
	var meshes: Array = [node.mesh] if node.is_class("CSGMesh3D") else _meshes_of(node)
	return meshes.any(func(mesh: Variant) -> bool: return mesh is PlaceholderMesh)


## In the node's own space.
static func _faces_of(node: Node) -> PackedVector3Array:
	var faces: PackedVector3Array = []
	var pairs: Array = _meshes_of(node)
	for at: int in range(0, pairs.size(), 2):
		faces.append_array(pairs[at] * pairs[at + 1].get_faces())
	return faces


## A transform and a mesh in turn.
static func _meshes_of(node: Node) -> Array:
	if node is MeshInstance3D:
		return [Transform3D.IDENTITY, node.mesh] if node.mesh != null else []
	if node.is_class("CSGShape3D") and node.is_root_shape() and node.get_meshes().is_empty():
		# It would otherwise make its mesh at the end of the frame, after the world has started.
		node.call("_update_shape")
	return node.get_meshes() if node.is_class("CSGShape3D") or node.is_class("GridMap") else []


## What is not baked into the regions.
static func _read_additions(level: Node) -> Dictionary:
	var is_unbaked: Callable = func(own: NavigationObstacle3D) -> bool: return not own.affect_navigation_mesh
	var obstacles: Array = _find(level, "NavigationObstacle3D").filter(is_unbaked).map(_read_obstacle)
	return {
		links = _find(level, "NavigationLink3D").map(_read_link),
		obstacles = obstacles.filter(func(own: Dictionary) -> bool: return not own.is_empty()),
	}


static func _read_link(link: NavigationLink3D) -> Dictionary:
	var from: Vector3 = link.get_global_start_position()
	var to: Vector3 = link.get_global_end_position()
	var read: Dictionary = {name = str(link.name), from = from, to = to, one_way = not link.bidirectional}
	read.open = link.enabled
	if link.enter_cost != 0.0 or link.travel_cost != 1.0:
		read.cost = link.enter_cost + link.travel_cost * from.distance_to(to)
	for key: String in LINK_KEYS:
		if link.has_meta(key):
			read[key] = link.get_meta(key)
	return read


## One with vertices is taken as the box around them.
static func _read_obstacle(obstacle: NavigationObstacle3D) -> Dictionary:
	var top: Vector3 = Vector3.UP * obstacle.height
	var read: Dictionary = {name = str(obstacle.name), top = obstacle.global_position + top, radius = obstacle.radius}
	if obstacle.vertices.is_empty():
		return read if obstacle.radius > 0.0 else {}
	var box: AABB = AABB(obstacle.vertices[0], Vector3.ZERO)
	for vertex: Vector3 in obstacle.vertices:
		box = box.expand(vertex)
	var size: Vector3 = box.size * obstacle.global_basis.get_scale()
	read.top = obstacle.to_global(box.get_center()) + top
	return read.merged({radius = 0.0, size = Vector2(size.x, size.z), yaw = obstacle.global_rotation.y}, true)
