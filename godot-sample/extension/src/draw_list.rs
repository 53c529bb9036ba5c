//! A draw list, with its records and looks laid out as one texture.

use crate::bridge::*;
use crate::scope::*;
use crate::simulation::ThrongSimulation;
use crate::sys::*;
use godot::prelude::*;

/// Records in a row of the texture. crowd.gdshaderinc has the same number.
const ROW: usize = 256;
/// Of a record, and of a look.
const BYTES: usize = 64;
const SPRITE_BYTES: usize = size_of::<throng_sprite>();

/// Culls a world's agents for one camera, and sorts them into batches by machine and level of detail. `ThrongCrowd` has
/// one. Use your own to feed another renderer.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct ThrongDrawList {
    who: GString,
    simulation: Gd<ThrongSimulation>,
    pub handle: Owned<throng_draw_list>,
    bakes: Vec<Owned<throng_bake>>,
    /// Rows of records, and then as many of looks.
    texels: PackedByteArray,
    /// As many rows of the last frame's records, if the options ask for them.
    previous_texels: PackedByteArray,
    /// Rows of sprites, of which the last update wrote `sprite_count`.
    sprite_texels: PackedByteArray,
    sprite_count: usize,
}

impl ThrongDrawList {
    pub fn run<T>(&self, work: impl FnOnce(&mut Scope) -> Outcome<T>) -> Option<T> {
        self.simulation.bind().run(work)
    }

    pub fn world(&self) -> throng_world {
        self.simulation.bind().world.0
    }

    /// Gives the texture the size that its records need. It keeps its size for as long as they fit and fill half of it.
    /// Only when it grows must they be copied, as the list writes into it.
    fn lay_out(&mut self) {
        let info: throng_draw_list_info =
            get!(self.who, sized throng_draw_list_get_info(self.handle.0)).unwrap_or_default();
        let (needed, length) = (info.count.div_ceil(ROW).max(1), info.count * BYTES);
        let rows = self.texels.len() / (2 * ROW * BYTES);
        if needed > rows || 2 * needed < rows {
            let half = (needed + needed / 8) * ROW * BYTES;
            if needed <= rows {
                let looks = rows * ROW * BYTES;
                self.texels.as_mut_slice().copy_within(looks..looks + length, half);
            }
            self.texels.resize(2 * half);
        }
        let half = self.texels.len() / 2;
        self.previous_texels.resize(if info.previous_records.is_null() { 0 } else { half });
        let (records, looks) = self.texels.as_mut_slice().split_at_mut(half);
        for (from, to) in [
            (info.records.cast::<u8>(), records),
            (info.looks.cast(), looks),
            (info.previous_records.cast(), self.previous_texels.as_mut_slice()),
        ] {
            if !from.is_null() {
                to[..length].copy_from_slice(unsafe { std::slice::from_raw_parts(from, length) });
            }
        }
    }
}

#[godot_api]
impl ThrongDrawList {
    /// An empty list for a simulation. `who` starts its error messages.
    #[func]
    fn create(simulation: Gd<ThrongSimulation>, who: GString) -> Option<Gd<Self>> {
        let handle = Owned(get!(who, throng_draw_list_create(std::ptr::null()))?, throng_draw_list_destroy);
        let (texels, previous_texels) = (PackedByteArray::from(vec![0; 2 * ROW * BYTES]), PackedByteArray::new());
        Some(Gd::from_object(Self {
            who,
            simulation,
            handle,
            bakes: Vec::new(),
            texels,
            previous_texels,
            sprite_texels: PackedByteArray::new(),
            sprite_count: 0,
        }))
    }

    /// `options` may have `level_sizes`, `hysteresis`, `shadow_distance`, `shadow_length`, `shadow_level`, `skeletons`,
    /// `corpses`, `previous_records` and `seen_by`. `ThrongCrowd` describes them.
    #[func]
    fn set_options(&self, options: VarDictionary) -> bool {
        let set = self.run(|scope| {
            let options =
                throng_draw_list_options { looks: true, ..FromScript::from_script(&options.to_variant(), scope)? };
            succeeded(unsafe { throng_draw_list_set_options(self.handle.0, &options) })
        });
        set.is_some()
    }

    /// Bakes a unit type's machine, so that all unit types with that machine are drawn. Returns the `texels` of an RGBAF
    /// image, its `width` and `height`, the `bindings` in a frame, `frames_per_row`, and the `mask_frame` of its upper
    /// layer or -1. Empty on an error.
    #[func]
    fn add_bake(&mut self, unit: u32, frames_per_second: f32) -> VarDictionary {
        let machine = self.simulation.bind().machine(unit);
        let baked = |machine: Owned<_>| get!(self.who, throng_bake_create_layered(machine.0, frames_per_second));
        let Some(bake) = machine.and_then(baked) else { return VarDictionary::new() };
        self.bakes.push(Owned(bake, throng_bake_destroy));
        describe_bake(&self.who, bake)
    }

    /// Drops its bakes and its corpses, as new content needs. It keeps the styles.
    #[func]
    fn clear_bakes(&mut self) {
        self.bakes.clear();
        call!(self.who, throng_draw_list_forget_frames(self.handle.0));
    }

    /// Fills it with what a camera sees, and returns its batches, those of the view first. Each has its `bake` and `level`,
    /// whether it is for `shadow`, its `first` record, their `count`, and a `box` around them.
    #[func]
    fn update(&mut self, eye: Vector3, view_projection: Projection, alpha: f32) -> Array<VarDictionary> {
        let matrix = view_projection.cols.map(|column| column.to_array());
        let bakes = Vec::from_iter(self.bakes.iter().map(|bake| bake.0));
        let (list, world, floats) = (self.handle.0, self.world(), matrix.as_flattened().as_ptr());
        let half = self.texels.len() / 2;
        let (records, looks) = self.texels.as_mut_slice().split_at_mut(half);
        let (records, looks, room) = (records.as_mut_ptr().cast(), looks.as_mut_ptr().cast(), half / BYTES);
        let (eye, count) = (to_c(eye), bakes.len());
        call!(
            self.who,
            throng_draw_list_update_into(list, world, eye, floats, bakes.as_ptr(), count, alpha, records, looks, room)
        );
        self.lay_out();
        let mut batches = Array::new();
        for own in list!(self.who, throng_draw_list_batches(list), throng_draw_batch) {
            let mut batch = fields! {
                bake: own.bake, level: own.level, shadow: own.shadow, first: own.first as i64, count: own.count as i64,
            };
            batch.set("box", &Aabb::new(from_c(own.low), from_c(own.high) - from_c(own.low)).to_variant());
            batches.push(&batch);
        }
        batches
    }

    /// An RGBAF image that is 1,024 wide. Its upper half has four texels for each record, and its lower half as many for
    /// each look. crowd.gdshaderinc says what they hold.
    #[func]
    fn get_texels(&self) -> PackedByteArray {
        self.texels.clone()
    }

    /// An image like the upper half of that, with each agent's record of the last frame. Empty unless the options ask for it.
    #[func]
    fn get_previous_texels(&self) -> PackedByteArray {
        self.previous_texels.clone()
    }

    /// An image like that of `get_texels` for any agents, whether or not they have machines. Their records have no frames.
    #[func]
    fn get_prop_texels(&self, agents: PackedInt64Array, alpha: f32) -> PackedByteArray {
        let count = agents.len();
        let mut props = vec![throng_prop::default(); count];
        let (list, world) = (self.handle.0, self.world());
        call!(self.who, throng_draw_list_props(list, world, ids(&agents), count, alpha, props.as_mut_ptr(), count));
        let half = count.max(1).next_multiple_of(ROW) * BYTES;
        let mut texels = vec![0; 2 * half];
        for (at, prop) in (0..).step_by(BYTES).zip(&props) {
            let bytes = unsafe { std::slice::from_raw_parts(std::ptr::from_ref(prop).cast::<u8>(), 2 * BYTES) };
            texels[at..][..BYTES].copy_from_slice(&bytes[..BYTES]);
            texels[half + at..][..BYTES].copy_from_slice(&bytes[BYTES..]);
        }
        texels.into()
    }

    /// Sorts the agents in an area of the ground as sprites, and returns how many there are. It is in metres of x and z.
    #[func]
    fn update_sprites(&mut self, area: Rect2, alpha: f32) -> u32 {
        let corner = |point: Vector2| to_c(Vector3::new(point.x, 0.0, point.y));
        let (list, low, high) = (self.handle.0, corner(area.position), corner(area.end()));
        let count = get!(self.who, throng_draw_list_update_sprites(list, self.world(), low, high, alpha));
        self.sprite_count = count.unwrap_or(0);
        // It keeps its size for as long as they fit and fill half of it.
        let needed = self.sprite_count.div_ceil(ROW).max(1);
        let rows = self.sprite_texels.len() / (ROW * SPRITE_BYTES);
        if needed > rows || 2 * needed < rows {
            self.sprite_texels.resize((needed + needed / 8) * ROW * SPRITE_BYTES);
        }
        if count.is_some() {
            let sprites = self.sprite_texels.as_mut_slice().as_mut_ptr().cast();
            call!(self.who, throng_draw_list_write_sprites(list, sprites, self.sprite_count));
        }
        self.sprite_count as u32
    }

    /// An RGBA8 image that is 2,048 wide, with eight texels for each sprite. sprites.gdshaderinc says what they hold.
    #[func]
    fn get_sprite_texels(&self) -> PackedByteArray {
        self.sprite_texels.clone()
    }

    /// For each of `count` lines across the ground, which are `step` metres apart from z = `back` on: how many sprites
    /// are drawn before those in front of it.
    #[func]
    fn count_sprites_behind(&self, back: f32, step: f32, count: u16) -> PackedInt32Array {
        let sprites = &self.sprite_texels.as_slice().as_chunks::<SPRITE_BYTES>().0[..self.sprite_count];
        let read = |bytes: &[u8; SPRITE_BYTES]| unsafe { bytes.as_ptr().cast::<throng_sprite>().read_unaligned() };
        let corpses = get!(self.who, throng_draw_list_corpse_sprites(self.handle.0)).unwrap_or(0).min(sprites.len());
        let mut passed = corpses;
        let behind = |line: u16| {
            passed += sprites[passed..].partition_point(|bytes| read(bytes).position.z < back + step * f32::from(line));
            passed as i32
        };
        (0..count).map(behind).collect()
    }
}

fn describe_bake(who: &GString, bake: throng_bake) -> VarDictionary {
    let own: throng_bake_info = get!(who, sized throng_bake_get_info(bake)).unwrap_or_default();
    let mask_frame: u32 = get!(who, throng_bake_mask_frame(bake)).unwrap_or(u32::MAX);
    let texels = PackedByteArray::from(copied(own.texels.cast::<u8>(), 16 * (own.width * own.height) as usize));
    fields! {
        texels: texels, width: own.width, height: own.height, bindings: own.bindings,
        frames_per_row: own.frames_per_row, mask_frame: mask_frame as i32,
    }
}
