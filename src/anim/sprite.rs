//! Characters that are drawn as sprites. A machine needs nothing of their clips but names and lengths.

use super::{Binding, Channel, Character, Interpolation, Joint, Skeleton, Track, Transform};
use crate::{Result, math};
use glam::Mat4;

const SHORTEST_SECONDS: f32 = 1e-3;
const LONGEST_SECONDS: f32 = 3600.0;

impl Character {
    /// A character that needs no skeleton. It has one joint, which never moves, and no clips yet.
    pub fn for_sprites() -> Result<Self> {
        let joint = Joint { name: "sprite".into(), parent: None, rest: Transform::default() };
        let binding = Binding { joint: 0, inverse_bind: Mat4::IDENTITY.to_cols_array() };
        Ok(Self::new(Skeleton::new(&[joint], &[binding])?))
    }

    /// Adds a clip that has a length and moves no joint, and returns its index.
    pub fn add_sprite_clip(&mut self, name: &str, seconds: f32) -> Result<usize> {
        math::check_range("a clip's length", seconds, SHORTEST_SECONDS, LONGEST_SECONDS)?;
        let track = Track {
            joint: 0,
            channel: Channel::Translation,
            interpolation: Interpolation::Step,
            times: vec![0.0, seconds],
            values: self.skeleton().rest()[0].translation.repeat(2),
        };
        self.add_clip(name, &[track])
    }
}
