// Poses an instance from its record and the baked clips. Call throng_skin() from the vertex() of your own shader.

uniform highp sampler2D throng_clips : filter_nearest, repeat_disable;
uniform highp sampler2D throng_records : filter_nearest, repeat_disable;
uniform int throng_bindings = 1;
uniform int throng_frames_per_row = 1;
uniform vec4 throng_team_colors[32] : source_color;

// Texel 0 is the position and the scale, 1 the facing, the team and the health, 2 the frames and 3 their weights.
vec4 throng_record(int index, int texel) {
	return texelFetch(throng_records, ivec2((index % 256) * 4 + texel, index / 256), 0);
}

// Transposed: its columns are the rows of the skinning matrix.
mat4 throng_matrix(int frame, int binding) {
	ivec2 at = ivec2(((frame % throng_frames_per_row) * throng_bindings + binding) * 3, frame / throng_frames_per_row);
	return mat4(
		texelFetch(throng_clips, at, 0),
		texelFetch(throng_clips, at + ivec2(1, 0), 0),
		texelFetch(throng_clips, at + ivec2(2, 0), 0),
		vec4(0.0, 0.0, 0.0, 1.0));
}

// From the mesh to the world. Pass INSTANCE_ID, CUSTOM0 and CUSTOM1.
mat4 throng_skin(int index, vec4 bindings, vec4 weights) {
	vec4 frames = throng_record(index, 2);
	vec4 shares = throng_record(index, 3) / dot(weights, vec4(1.0));
	mat4 skin = mat4(0.0);
	for (int motion = 0; motion < 4; motion++) {
		for (int bone = 0; bone < 4; bone++) {
			float weight = shares[motion] * weights[bone];
			if (weight > 0.0) {
				int frame = int(frames[motion]);
				float along = fract(frames[motion]);
				skin += throng_matrix(frame, int(bindings[bone])) * (weight * (1.0 - along));
				skin += throng_matrix(frame + 1, int(bindings[bone])) * (weight * along);
			}
		}
	}
	vec4 place = throng_record(index, 0);
	vec2 facing = normalize(throng_record(index, 1).xy) * place.w;
	return mat4(
		vec4(facing.y, 0.0, -facing.x, 0.0),
		vec4(0.0, place.w, 0.0, 0.0),
		vec4(facing.x, 0.0, facing.y, 0.0),
		vec4(place.xyz, 1.0)) * transpose(skin);
}
