//! A translation and a rotation in `f64`, whose arithmetic is the same on every platform.

use glam::{DQuat, DVec3};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rigid {
    pub translation: DVec3,
    pub rotation: DQuat,
}

impl Rigid {
    /// This motion, followed by `next` in the space that it leaves.
    pub fn then(self, next: Self) -> Self {
        Self {
            translation: self.translation + self.rotation * next.translation,
            rotation: (self.rotation * next.rotation).normalize(),
        }
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { translation: rotation * -self.translation, rotation }
    }

    pub fn lerp(self, other: Self, t: f32) -> Self {
        let t = f64::from(t);
        let toward = if self.rotation.dot(other.rotation) < 0.0 { -t } else { t };
        Self {
            translation: self.translation + (other.translation - self.translation) * t,
            rotation: (self.rotation * (1.0 - t) + other.rotation * toward).normalize(),
        }
    }
}
