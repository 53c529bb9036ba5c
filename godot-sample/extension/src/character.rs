//! Characters, from the arrays of an imported scene.

use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;

const WHO: &str = "ThrongCharacter";

/// A skeleton and its clips, in Throng's form. `ThrongModel` makes one from an imported scene.
#[derive(GodotClass)]
#[class(no_init)]
pub struct ThrongCharacter {
    pub character: Owned<throng_character>,
}

fn joint(name: &std::ffi::CStr, parent: i32, rest: Transform3D) -> throng_joint {
    let scale = rest.basis.get_scale();
    let Quaternion { x, y, z, w } = if rest.basis.determinant() == 0.0 {
        Quaternion::IDENTITY
    } else {
        (rest.basis * Basis::from_scale(scale.sign())).orthonormalized().get_quaternion()
    };
    throng_joint {
        name: name.as_ptr(),
        parent: parent as u32,
        rest: throng_transform { translation: to_c(rest.origin), rotation: [x, y, z, w], scale: to_c(scale) },
    }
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
        let names = Vec::from_iter(joints.iter_shared().map(|own| c_text(&entry(&own, "name", GString::new()))));
        let joints = Vec::from_iter(
            joints
                .iter_shared()
                .zip(&names)
                .map(|(own, name)| joint(name, entry(&own, "parent", -1), entry(&own, "rest", Transform3D::IDENTITY))),
        );
        let bindings = Vec::from_iter(bindings.iter_shared().map(|own| {
            let columns =
                Projection::from(entry(&own, "pose", Transform3D::IDENTITY)).cols.map(|column| column.to_array());
            throng_binding {
                joint: entry(&own, "joint", 0),
                inverse_bind: std::array::from_fn(|at| columns[at / 4][at % 4]),
            }
        }));
        let made = get!(
            WHO,
            throng_character_create(
                joints.as_ptr(),
                joints.len(),
                size_of::<throng_joint>(),
                bindings.as_ptr(),
                bindings.len(),
                size_of::<throng_binding>()
            )
        )?;
        Some(Gd::from_object(Self { character: Owned(made, throng_character_destroy) }))
    }

    /// Each track has a `joint`, a `channel` (0 for position, 1 for rotation, 2 for scale), `step`, and `keys` as an
    /// Animation stores them.
    #[func]
    fn add_clip(&self, name: GString, length: f32, tracks: Array<VarDictionary>) -> bool {
        let keys = Vec::from_iter(tracks.iter_shared().map(|own| {
            split_keys(
                entry(&own, "keys", PackedFloat32Array::new()).as_slice(),
                3 + usize::from(entry(&own, "channel", 0) == 1),
                length,
            )
        }));
        let tracks = Vec::from_iter(tracks.iter_shared().zip(&keys).map(|(own, (times, values))| throng_track {
            joint: entry(&own, "joint", 0),
            channel: entry(&own, "channel", 0),
            interpolation: (!entry(&own, "step", false)).into(),
            times: times.as_ptr(),
            time_count: times.len(),
            values: values.as_ptr(),
            float_count: values.len(),
        }));
        let name = c_text(&name);
        get!(
            WHO,
            throng_character_add_clip(
                self.character.0,
                name.as_ptr(),
                tracks.as_ptr(),
                tracks.len(),
                size_of::<throng_track>()
            )
        )
        .is_some()
    }
}
