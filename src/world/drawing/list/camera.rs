//! What a camera sees, and how large.

use crate::error::ensure;
use crate::{Result, lanes, math};
use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{Mat4, Vec3, Vec3A, Vec4};

/// A perspective or an orthographic camera.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    position: Vec3A,
    /// Its rows are the left, right, bottom and top planes: a unit normal that points inward, and then an offset.
    planes: Mat4,
    /// The share of the view's height that a metre takes, at a distance of one metre if there is perspective.
    zoom: f32,
    has_perspective: bool,
}

impl Camera {
    /// `view_projection` takes a point of the world to clip space, and is listed column by column. Its depth is not
    /// read, so it may follow any convention.
    pub fn new(position: [f32; 3], view_projection: &[f32; 16]) -> Result<Self> {
        math::check_finite("the camera's position", &position)?;
        math::check_finite("the camera's matrix", view_projection)?;
        let matrix = Mat4::from_cols_array(view_projection);
        let [x, y, w] = [0, 1, 3].map(|row| matrix.row(row));
        let zoom = y.truncate().length() / 2.0;
        ensure!(zoom > 0.0 && zoom.is_finite(), Argument, "the camera's matrix gives the view no height");
        let plane = |plane: Vec4| {
            let length = plane.truncate().length();
            if length > 0.0 { plane / length } else { Vec4::ZERO }
        };
        Ok(Self {
            position: position.into(),
            planes: Mat4::from_cols(plane(w + x), plane(w - x), plane(w + y), plane(w - y)).transpose(),
            zoom,
            has_perspective: w.truncate() != Vec3::ZERO,
        })
    }

    /// How far a point is outside the view, in metres. It is negative inside.
    #[inline(always)]
    pub(super) fn outside_by(&self, point: Vec3A) -> f32 {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.planes;
        -(x_axis * point.x + y_axis * point.y + z_axis * point.z + w_axis).min_element()
    }

    #[inline(always)]
    pub(super) fn squared_distance(&self, point: Vec3A) -> f32 {
        self.position.distance_squared(point)
    }

    /// The share of the view's height that something takes. It goes by distance and not by depth, so that turning the
    /// camera changes no level.
    #[inline(always)]
    pub(super) fn size(&self, height: f32, squared_distance: f32) -> f32 {
        if self.has_perspective { height * self.zoom / squared_distance.sqrt() } else { height * self.zoom }
    }

    /// [`Camera::outside_by`], for eight points.
    #[inline(always)]
    pub(super) fn outside_by_each<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.planes;
        let mut inside = f32x8::splat(x.simd, f32::MAX);
        for plane in 0..4 {
            inside = lanes::min(inside, x * x_axis[plane] + y * y_axis[plane] + z * z_axis[plane] + w_axis[plane]);
        }
        -inside
    }

    #[inline(always)]
    pub(super) fn squared_distances<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
        let (x, y, z) = (x - self.position.x, y - self.position.y, z - self.position.z);
        x * x + y * y + z * z
    }

    /// [`Camera::size`], for eight heights.
    #[inline(always)]
    pub(super) fn sizes<S: Simd>(&self, heights: f32x8<S>, squared_distances: f32x8<S>) -> f32x8<S> {
        if self.has_perspective { heights * self.zoom / squared_distances.sqrt() } else { heights * self.zoom }
    }
}
