//! Suggests a size for a new unit type.
//!
//! It goes by the joints, which the characters of one pack share, and not by their hats and weapons.

use super::{Character, Facing};
use crate::float_env;
use glam::DVec3;
use std::ops::RangeInclusive;

/// Metres. A rig whose longest side is in this range was made in metres.
const LIKELY_SPANS: RangeInclusive<f64> = 0.25..=2.5;
/// From this many units on, it was made in centimetres.
const CENTIMETRE_SPAN: f64 = 25.0;
/// Joints that span less than this share of its height say nothing of a character's size.
const LEAST_SHARE: f64 = 0.25;
/// The radius of one who stands upright, as a share of its height: 0.4 m of 1.8.
const UPRIGHT_RADIUS: f64 = 2.0 / 9.0;

impl Character {
    /// Metres for each of its own units: 1 or 0.01 if it seems to be in metres or centimetres, and otherwise halved or
    /// doubled until its size is likely. Characters with one rig get one scale.
    pub fn likely_scale(&self) -> f32 {
        float_env::standard(|| {
            let height = self.extent().map_or(0.0, |extent| extent.height());
            let joints = self.joint_box().max_element();
            let span = if joints >= LEAST_SHARE * height { joints } else { height };
            if !span.is_normal() {
                return 1.0;
            }
            let mut scale = if span >= CENTIMETRE_SPAN { 0.01 } else { 1.0 };
            while span * scale > *LIKELY_SPANS.end() {
                scale /= 2.0;
            }
            while span * scale < *LIKELY_SPANS.start() {
                scale *= 2.0;
            }
            scale as f32
        })
    }

    /// The radius of a circle that holds its body, in its own units: half its length if it is long, as a fox is, and
    /// otherwise in proportion to its height. Outstretched arms do not count.
    pub fn body_radius(&self) -> f32 {
        let facing = self.facing().unwrap_or_default();
        float_env::standard(|| {
            let length = match facing {
                Facing::PlusZ | Facing::MinusZ => self.joint_box().z,
                Facing::PlusX | Facing::MinusX => self.joint_box().x,
            };
            let height = self.extent().map_or(0.0, |extent| extent.height());
            f64::max(length / 2.0, UPRIGHT_RADIUS * height) as f32
        })
    }

    /// The sides of a box around the joints that meshes follow, at rest.
    fn joint_box(&self) -> DVec3 {
        let skeleton = self.skeleton();
        let rest = skeleton.exact_model(skeleton.rest());
        let points = || skeleton.bindings().iter().map(|binding| rest[binding.joint].translation);
        let low = points().reduce(DVec3::min).unwrap_or_default();
        let high = points().reduce(DVec3::max).unwrap_or_default();
        high - low
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anim::{Binding, Joint, Skeleton, Transform};

    /// Its two joints are `span` apart, and its meshes are `height` tall.
    fn character(span: [f32; 3], height: f32) -> Character {
        let rests = [[0.0; 3], span].map(|translation| Transform { translation, ..Transform::default() });
        let joints = rests.map(|rest| Joint { name: "".into(), parent: None, rest });
        let bindings = [0, 1].map(|joint| Binding { joint, inverse_bind: glam::Mat4::IDENTITY.to_cols_array() });
        let mut character = Character::new(Skeleton::new(&joints, &bindings).unwrap());
        character.set_extent(0.0, height).unwrap();
        character
    }

    #[test]
    fn a_tall_hat_changes_no_scale_and_a_long_body_has_a_wide_radius() {
        assert_eq!([2.4, 3.1].map(|height| character([1.8, 1.2, 0.2], height).likely_scale()), [1.0; 2]);
        let fox = character([14.0, 60.0, 100.0], 80.0);
        assert_eq!((fox.likely_scale(), fox.body_radius()), (0.01, 50.0));
        assert_eq!(character([0.0, 0.01, 0.0], 1.8).likely_scale(), 1.0);
    }
}
