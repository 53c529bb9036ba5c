// Poses an instance from its record and the baked clips. Call throng_skin() from the vertex() of your own shader.

uniform highp sampler2D throng_clips : filter_nearest, repeat_disable;
uniform highp sampler2D throng_records : filter_nearest, repeat_disable;
uniform highp sampler2D throng_previous_records : filter_nearest, repeat_disable;
// For motion vectors, Godot runs vertex() a second time, with the node's transform of the last frame. The node is moved
// between two heights, so that the runs can be told apart. This is its present one.
uniform float throng_lift = 0.0;
uniform int throng_bindings = 1;
uniform int throng_frames_per_row = 1;
// The frame that has the upper layer's mask, or -1.
uniform int throng_mask_frame = -1;
// The record of instance 0.
uniform int throng_first = 0;
// 0 is the finest. From 2 on frames are not blended, and from 3 on motions and layers are not.
uniform int throng_level = 0;
// A real skeleton has already posed the mesh.
uniform bool throng_posed = false;
// The dead sink into the ground after so long, unless it is 0.
uniform float throng_corpse_seconds = 0.0;
uniform vec4 throng_team_colors[32] : source_color;

// Texel 0 is the position and the scale, 1 the facing, the team and the health, 2 the frames and 3 their weights.
vec4 throng_record(int index, int texel) {
	int at = throng_first + index;
	return texelFetch(throng_records, ivec2((at % 256) * 4 + texel, at / 256), 0);
}

// Texel 0 is its variety, the seconds since it was hit, those since it died or -1, and its radius if it is selected.
// 1 is its tint as 0xRRGGBB, the bits of its effects, the bits of its hidden parts, and its height.
// 2 is two frames of the upper layer, and their weights. 3 is what ThrongCrowd.set_custom gave it.
vec4 throng_look(int index, int texel) {
	int at = throng_first + index;
	return texelFetch(throng_records, ivec2((at % 256) * 4 + texel, at / 256 + textureSize(throng_records, 0).y / 2), 0);
}

// In sRGB.
vec3 throng_tint(int index) {
	int bits = int(throng_look(index, 1).x);
	return vec3(float(bits >> 16), float((bits >> 8) & 255), float(bits & 255)) / 255.0;
}

// Pass OUTPUT_IS_SRGB.
vec3 throng_from_srgb(vec3 color, bool output_is_srgb) {
	vec3 linear = mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
	return output_is_srgb ? color : linear;
}

// Each of the dead turns its own way as it falls, so that a rank does not lie in a row.
float throng_fall_yaw(float own_variety, float since_died) {
	return (fract(61.0 * own_variety) - 0.5) * 3.0 * smoothstep(0.0, 0.7, since_died);
}

// Whether the agent hides the part that a vertex belongs to. Pass INSTANCE_ID and CUSTOM2.x.
bool throng_hides(int index, float part) {
	return !throng_posed && part < 23.5 && ((int(throng_look(index, 1).z) >> int(part + 0.5)) & 1) == 1;
}

ivec2 throng_texel(int frame, int binding) {
	return ivec2(((frame % throng_frames_per_row) * throng_bindings + binding) * 3, frame / throng_frames_per_row);
}

// Transposed: its columns are the rows of the skinning matrix.
mat4 throng_matrix(int frame, int binding) {
	ivec2 at = throng_texel(frame, binding);
	return mat4(
		texelFetch(throng_clips, at, 0),
		texelFetch(throng_clips, at + ivec2(1, 0), 0),
		texelFetch(throng_clips, at + ivec2(2, 0), 0),
		vec4(0.0, 0.0, 0.0, 1.0));
}

// One binding's matrix in a blend of motions, transposed.
mat4 throng_blend(vec4 frames, vec4 shares, int binding) {
	mat4 sum = mat4(0.0);
	for (int motion = 0; motion < 4; motion++) {
		if (shares[motion] > 0.0 && throng_level >= 2) {
			sum += throng_matrix(int(frames[motion] + 0.5), binding) * shares[motion];
		} else if (shares[motion] > 0.0) {
			float along = fract(frames[motion]);
			sum += throng_matrix(int(frames[motion]), binding) * (shares[motion] * (1.0 - along));
			sum += throng_matrix(int(frames[motion]) + 1, binding) * (shares[motion] * along);
		}
	}
	return sum;
}

vec4 throng_record_then(int index, int texel, bool is_previous) {
	int at = throng_first + index;
	ivec2 place = ivec2((at % 256) * 4 + texel, at / 256);
	return is_previous ? texelFetch(throng_previous_records, place, 0) : texelFetch(throng_records, place, 0);
}

// As throng_skin(), and with motion vectors. Pass MODEL_MATRIX[3].y as `lift`.
mat4 throng_moving_skin(int index, vec4 bindings, vec4 weights, float lift) {
	if (throng_posed) {
		return mat4(1.0);
	}
	bool is_previous = abs(lift - throng_lift) > 0.0005;
	vec4 frames = throng_record_then(index, 2, is_previous);
	vec4 shares = throng_record_then(index, 3, is_previous);
	vec4 layer = vec4(0.0);
	if (throng_level >= 3) {
		vec2 first = shares.x >= shares.y ? vec2(frames.x, shares.x) : vec2(frames.y, shares.y);
		vec2 second = shares.z >= shares.w ? vec2(frames.z, shares.z) : vec2(frames.w, shares.w);
		frames.x = first.y >= second.y ? first.x : second.x;
		shares = vec4(1.0, 0.0, 0.0, 0.0);
	} else if (throng_mask_frame >= 0) {
		layer = throng_look(index, 2);
	}
	float layer_weight = layer.z + layer.w;
	mat4 skin = mat4(0.0);
	for (int bone = 0; bone < 4; bone++) {
		if (weights[bone] > 0.0) {
			int binding = int(bindings[bone] + 0.5);
			mat4 own = throng_blend(frames, shares, binding);
			vec2 mask = layer_weight > 0.0 ? texelFetch(throng_clips, throng_texel(throng_mask_frame, binding), 0).xy : vec2(0.0);
			if (mask.x > 0.0) {
				mat4 over = throng_blend(vec4(layer.xy, 0.0, 0.0), vec4(layer.zw / layer_weight, 0.0, 0.0), binding);
				over = mask.y < 0.0 ? over : over * throng_blend(frames, shares, int(mask.y + 0.5));
				own += (over - own) * (mask.x * layer_weight);
			}
			skin += own * (weights[bone] / dot(weights, vec4(1.0)));
		}
	}
	vec4 place = throng_record_then(index, 0, is_previous) - vec4(0.0, lift, 0.0, 0.0);
	vec2 facing = normalize(throng_record_then(index, 1, is_previous).xy) * place.w;
	vec4 look = throng_look(index, 0);
	if (look.z >= 0.0) {
		float yaw = throng_fall_yaw(look.x, look.z);
		facing = facing * cos(yaw) + vec2(facing.y, -facing.x) * sin(yaw);
		float sunk = throng_corpse_seconds > 0.0 ? max(look.z - throng_corpse_seconds, 0.0) / 6.0 : 0.0;
		if (sunk >= 1.0) {
			return mat4(vec4(0.0), vec4(0.0), vec4(0.0), vec4(place.xyz, 1.0));
		}
		place.y -= 0.3 * sunk * throng_look(index, 1).w;
	}
	return mat4(
		vec4(facing.y, 0.0, -facing.x, 0.0),
		vec4(0.0, place.w, 0.0, 0.0),
		vec4(facing.x, 0.0, facing.y, 0.0),
		vec4(place.xyz, 1.0)) * transpose(skin);
}

// From the mesh to the world. Pass INSTANCE_ID, CUSTOM0 and CUSTOM1.
mat4 throng_skin(int index, vec4 bindings, vec4 weights) {
	return throng_moving_skin(index, bindings, weights, throng_lift);
}
