// Reads an instance's sprite, and finds its frame in the atlas. Use it in the vertex() of your own canvas_item shader,
// with the render mode world_vertex_coords, as sprites.gdshader does.

// Eight texels for each sprite, with a byte in each channel.
uniform highp sampler2D throng_sprites : filter_nearest, repeat_disable;
// First, a texel for each unit type: its first clip's texel, its radius and its height in pixels, and how many clips it has.
// A clip has a texel for each 16th of a turn: its first frame's texel, how many frames it has, and -1 if it is mirrored.
// A frame has two: its rectangle in the atlas; and its corner from the feet, with the share of the clip at which it ends.
uniform highp sampler2D throng_table : filter_nearest, repeat_disable;
// The sprite of instance 0.
uniform int throng_first = 0;
uniform float throng_pixels_per_metre = 32.0;
uniform vec4 throng_team_colors[32] : source_color;

struct ThrongSprite {
	// In global pixels: the ground under it, and its feet, which are higher if it flies.
	vec2 ground;
	vec2 feet;
	float scale;
	int unit;
	int clip;
	// From 0 to 1, through its clip.
	float time;
	// In 256ths of a turn: 0 faces down, and 64 right.
	int direction;
	int team;
	vec3 tint;
	float health;
	// Seconds, up to 2.55.
	float since_hit;
	// Seconds, up to 25.4, or -1 while it lives.
	float since_died;
	bool is_selected;
	float variety;
};

uvec4 throng_bytes(int index, int texel) {
	int at = throng_first + index;
	return uvec4(texelFetch(throng_sprites, ivec2((at % 256) * 8 + texel, at / 256), 0) * 255.0 + 0.5);
}

float throng_float(int index, int texel) {
	uvec4 bytes = throng_bytes(index, texel);
	return uintBitsToFloat(bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u));
}

// Pass INSTANCE_ID.
ThrongSprite throng_sprite(int index) {
	ivec4 kind = ivec4(throng_bytes(index, 4));
	ivec4 motion = ivec4(throng_bytes(index, 5));
	vec4 color = vec4(throng_bytes(index, 6)) / 255.0;
	vec4 state = vec4(throng_bytes(index, 7));
	ThrongSprite sprite;
	sprite.ground = vec2(throng_float(index, 0), throng_float(index, 2)) * throng_pixels_per_metre;
	sprite.feet = sprite.ground - vec2(0.0, throng_float(index, 1) * throng_pixels_per_metre);
	sprite.scale = throng_float(index, 3);
	sprite.unit = kind.x + 256 * kind.y;
	sprite.clip = kind.z + 256 * kind.w;
	sprite.time = float(motion.x + 256 * motion.y) / 65536.0;
	sprite.direction = motion.z;
	sprite.team = motion.w;
	sprite.tint = color.rgb;
	sprite.health = color.a;
	sprite.since_hit = state.x / 100.0;
	sprite.since_died = state.y > 0.0 ? (state.y - 1.0) / 10.0 : -1.0;
	sprite.is_selected = state.z > 0.0;
	sprite.variety = state.w / 255.0;
	return sprite;
}

vec4 throng_entry(int at) {
	return texelFetch(throng_table, ivec2(at % 1024, at / 1024), 0);
}

// For a corner of the quad, from 0 to 1 each way: its global position, and its pixel in the atlas.
vec4 throng_corner(ThrongSprite sprite, vec2 corner) {
	vec4 unit = throng_entry(sprite.unit);
	vec4 clip = throng_entry(int(unit.x) + 16 * min(sprite.clip, int(unit.w) - 1) + sprite.direction / 16);
	int frame = int(clip.x);
	int last = frame + 2 * (int(clip.y) - 1);
	while (frame < last && sprite.time >= throng_entry(frame + 1).z) {
		frame += 2;
	}
	vec4 region = throng_entry(frame);
	vec2 from_feet = (throng_entry(frame + 1).xy + corner * region.zw) * vec2(clip.z, 1.0);
	return vec4(sprite.feet + sprite.scale * from_feet, region.xy + corner * region.zw);
}
