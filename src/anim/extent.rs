//! How far a character reaches from its soles to the top of its head.

/// Heights in the rest pose, in the character's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub bottom: f64,
    pub top: f64,
}

impl Extent {
    /// `None` if the heights are all the same, or one is not finite.
    pub fn of(heights: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut extent = Self { bottom: f64::INFINITY, top: f64::NEG_INFINITY };
        for height in heights {
            if !(height as f32).is_finite() {
                return None;
            }
            if height < extent.bottom {
                extent.bottom = height;
            }
            if height > extent.top {
                extent.top = height;
            }
        }
        (extent.height() > 0.0).then_some(extent)
    }

    pub fn height(self) -> f64 {
        self.top - self.bottom
    }
}
