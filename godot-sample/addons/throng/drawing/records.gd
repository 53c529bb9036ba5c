@tool
extends RefCounted
## Reads and uploads the texels of a draw list: rows of records, and then as many of looks.

## Records in a row. crowd.gdshaderinc has the same number.
const ROW: int = 256
## Of a record, and of a look.
const BYTES: int = 64
## Where in a look these are, in floats.
const VARIETY: int = 0
const SINCE_DIED: int = 2
const TINT: int = 4
const HIDDEN_PARTS: int = 6


## With [constant Image.FORMAT_RGBA8] it takes sprites, which have eight texels each.
static func upload(texels: PackedByteArray, texture: ImageTexture, format: Image.Format = Image.FORMAT_RGBAF) -> void:
	var is_floats: bool = format == Image.FORMAT_RGBAF
	var width: int = ROW * (4 if is_floats else 8)
	var rows: int = roundi(float(texels.size()) / (width * (16 if is_floats else 4)))
	var image: Image = Image.create_from_data(width, rows, false, format, texels)
	if rows == texture.get_height():
		texture.update(image)
	else:
		texture.set_image(image)


static func get_place(texels: PackedByteArray, index: int) -> Transform3D:
	var record: PackedFloat32Array = texels.slice(index * BYTES, index * BYTES + 24).to_float32_array()
	var turn: Basis = Basis(Vector3.UP, atan2(record[4], record[5])).scaled(Vector3.ONE * record[3])
	return Transform3D(turn, Vector3(record[0], record[1], record[2]))


## The first places, as [member MultiMesh.buffer] takes them.
static func get_transforms(texels: PackedByteArray, count: int) -> PackedFloat32Array:
	var floats: PackedFloat32Array = []
	for index: int in count:
		var place: Transform3D = get_place(texels, index)
		for row: int in 3:
			floats.append_array([place.basis.x[row], place.basis.y[row], place.basis.z[row], place.origin[row]])
	return floats


static func get_look(texels: PackedByteArray, index: int, field: int) -> float:
	return texels.decode_float((texels.size() >> 1) + index * BYTES + 4 * field)


## One record and its look, as the texels of an image that is 4 by 2.
static func copy(texels: PackedByteArray, index: int) -> PackedByteArray:
	var look: int = (texels.size() >> 1) + index * BYTES
	return texels.slice(index * BYTES, (index + 1) * BYTES) + texels.slice(look, look + BYTES)


## Makes a [MultiMesh] draw so many instances. All have the [param identity], as a shader places them.
static func show_instances(multimesh: MultiMesh, count: int, identity: PackedFloat32Array) -> void:
	if count > multimesh.instance_count:
		var identities: PackedFloat32Array = identity
		multimesh.instance_count = nearest_po2(maxi(count, 64))
		while identities.size() < identity.size() * multimesh.instance_count:
			identities = identities + identities
		multimesh.buffer = identities
	multimesh.visible_instance_count = count
