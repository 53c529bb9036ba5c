//! Characters, from the arrays of an imported scene.

use crate::bridge::*;
use crate::scope::*;
use crate::sys::*;
use godot::prelude::*;

const WHO: &str = "ThrongCharacter";

/// A skeleton and its clips, in Throng's form. `ThrongModel` makes one from an imported scene.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct ThrongCharacter {
    pub handle: Owned<throng_character>,
}

/// Godot's own functions refuse a small determinant, as a rig in centimetres has, and a scale of 0.
fn decompose(basis: Basis) -> (Quaternion, Vector3) {
    let [x, y, z] = basis.to_cols();
    let sign = if basis.determinant() < 0.0 { -1.0 } else { 1.0 };
    let turn = || {
        let x = (x * sign).try_normalized()?;
        let z = x.cross((y * sign).try_normalized()?).try_normalized()?;
        let upright = Basis::from_cols(x, z.cross(x), z);
        upright.is_finite().then(|| upright.get_quaternion())
    };
    (turn().unwrap_or(Quaternion::IDENTITY), Vector3::new(x.length(), y.length(), z.length()) * sign)
}

fn joint(fields: &mut Fields, scope: &mut Scope) -> Outcome<throng_joint> {
    let rest = fields.or("rest", Transform3D::IDENTITY)?;
    let (Quaternion { x, y, z, w }, scale) = decompose(rest.basis);
    Ok(throng_joint {
        name: fields.take("name", |name| scope.text(name))?.unwrap_or_default(),
        parent: fields.or("parent", -1)? as u32,
        rest: throng_transform { translation: to_c(rest.origin), rotation: [x, y, z, w], scale: to_c(scale) },
    })
}

fn binding(fields: &mut Fields) -> Outcome<throng_binding> {
    let columns = Projection::from(fields.or("pose", Transform3D::IDENTITY)?).cols.map(|column| column.to_array());
    Ok(throng_binding {
        joint: fields.or("joint", 0)?,
        inverse_bind: std::array::from_fn(|at| columns[at / 4][at % 4]),
    })
}

fn track(fields: &mut Fields, length: f32, scope: &mut Scope) -> Outcome<throng_track> {
    let channel = fields.or("channel", 0)?;
    let width = if channel == THRONG_CHANNEL_ROTATION { 4 } else { 3 };
    let (times, values) = split_keys(fields.or("keys", PackedFloat32Array::new())?.as_slice(), width, length);
    let (times, time_count) = scope.keep(times);
    let (values, float_count) = scope.keep(values);
    let interpolation = (!fields.or("step", false)?).into();
    Ok(throng_track { joint: fields.or("joint", 0)?, channel, interpolation, times, time_count, values, float_count })
}

/// Splits Godot's keys, which are a time, a transition and a value each, and holds the ends out to the clip's.
fn split_keys(keys: &[f32], width: usize, length: f32) -> (Vec<f32>, Vec<f32>) {
    let mut keys = Vec::from_iter(keys.chunks_exact(2 + width).map(|key| (key[0], &key[2..])));
    keys.splice(..0, keys.first().filter(|key| key.0 > 0.0).map(|key| (0.0, key.1)));
    keys.extend(keys.last().filter(|key| key.0 < length).map(|key| (length, key.1)));
    (keys.iter().map(|key| key.0).collect(), keys.iter().flat_map(|key| key.1).copied().collect())
}

#[godot_api]
impl ThrongCharacter {
    /// Each joint has a `name`, a `parent` or -1, and a `rest`. Each binding has a `joint` and a `pose`.
    #[func]
    fn create(joints: Array<VarDictionary>, bindings: Array<VarDictionary>) -> Option<Gd<Self>> {
        let scope = &mut Scope::default();
        let joints = report(&WHO, Fields::read_all(&joints, |fields| joint(fields, scope)).map_err(at("joints")))?;
        let bindings = report(&WHO, Fields::read_all(&bindings, binding).map_err(at("bindings")))?;
        let [joint_size, binding_size] = [size_of::<throng_joint>(), size_of::<throng_binding>()];
        let made = get!(
            WHO,
            throng_character_create(
                joints.as_ptr(),
                joints.len(),
                joint_size,
                bindings.as_ptr(),
                bindings.len(),
                binding_size
            )
        )?;
        Some(Gd::from_object(Self { handle: Owned(made, throng_character_destroy) }))
    }

    /// Each track has a `joint`, a `channel` (0 for position, 1 for rotation, 2 for scale), `step`, and `keys` as an
    /// Animation stores them.
    #[func]
    fn add_clip(&self, name: GString, length: f32, tracks: Array<VarDictionary>) -> bool {
        let scope = &mut Scope::default();
        let Some(tracks) = report(&WHO, Fields::read_all(&tracks, |fields| track(fields, length, scope))) else {
            return false;
        };
        let (name, size) = (c_text(&name), size_of::<throng_track>());
        get!(WHO, throng_character_add_clip(self.handle.0, name.as_ptr(), tracks.as_ptr(), tracks.len(), size))
            .is_some()
    }

    /// The way that it walks in its scene: `+z`, `-z`, `+x` or `-x`. Empty if its feet do not tell.
    #[func]
    fn get_facing(&self) -> GString {
        let facing: u32 = get!(WHO, throng_character_facing(self.handle.0)).unwrap_or(0);
        GString::from(*["", "+z", "-z", "+x", "-x"].get(facing as usize).unwrap_or(&""))
    }

    /// The names of its clips.
    #[func]
    fn get_clips(&self) -> PackedStringArray {
        let info: throng_character_info = get!(WHO, sized throng_character_get_info(self.handle.0)).unwrap_or_default();
        (0..info.clips).map(|clip| self.clip_name(clip)).collect()
    }

    /// For each of `idle`, `walk`, `run`, `attack`, `shoot`, `hit`, `death` and `wave`, the `clip` whose name fits and whether
    /// that only `stands_in`. Empty if no clip is an idle.
    #[func]
    fn get_roles(&self) -> VarDictionary {
        let mut roles = VarDictionary::new();
        for (role, name) in (0..).zip(["idle", "walk", "run", "attack", "shoot", "hit", "death", "wave"]) {
            let (mut clip, mut stands_in) = (0, false);
            if unsafe { throng_character_find_role(self.handle.0, role, &mut clip, &mut stands_in) } != THRONG_OK {
                break;
            }
            roles.set(name, &fields! { clip: self.clip_name(clip), stands_in: stands_in }.to_variant());
        }
        roles
    }

    fn clip_name(&self, clip: u32) -> GString {
        let info: Option<throng_clip_info> = get!(WHO, sized throng_character_clip(self.handle.0, clip));
        info.map(|info| text(info.name)).unwrap_or_default()
    }
}
