//! Arithmetic that gives the same bits everywhere.
//!
//! The simulation uses glam's `Vec2`, `Vec3` and `f64` types, which are plain scalar code on every target. glam's
//! `Quat`, `Vec4` and `Mat4` sum in an order that depends on the vector unit, so only drawing code may use them.

use crate::error::ensure;
use crate::{Result, limits};
use glam::Vec2;

/// `f32::min`, but with the same choice between 0 and -0 on every platform.
#[inline(always)]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `f32::max`, but with the same choice between 0 and -0 on every platform.
#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Rounds down without the library call that baseline x86-64 needs for `floor`.
#[inline(always)]
pub(crate) fn floor(x: f32) -> i32 {
    let whole = x as i32;
    whole.saturating_sub(i32::from(whole as f32 > x))
}

/// Shortens `v` to at most `length`.
#[inline(always)]
pub(crate) fn limit(v: Vec2, length: f32) -> Vec2 {
    let squared = v.length_squared();
    // In a crowd this goes either way at random, so it has no branch. 0 / 0 fails the comparison in `min`.
    v * min(length / squared.sqrt(), 1.0)
}

/// The ground-plane direction (x, z) that a yaw faces. Yaw 0 faces +Z, as a glTF character does.
pub(crate) fn heading(yaw: f32) -> Vec2 {
    Vec2::new(libm::sinf(yaw), libm::cosf(yaw))
}

pub(crate) fn yaw(heading: Vec2) -> f32 {
    libm::atan2f(heading.x, heading.y)
}

/// Turns a ground-plane offset in a character's own space into world space.
#[inline]
pub(crate) fn turn(offset: Vec2, heading: Vec2) -> Vec2 {
    Vec2::new(offset.x * heading.y + offset.y * heading.x, offset.y * heading.y - offset.x * heading.x)
}

/// Drops the height of a point.
#[inline]
pub(crate) fn flat(point: [f32; 3]) -> Vec2 {
    Vec2::new(point[0], point[2])
}

/// Keeps a point inside the coordinate limit.
#[inline]
pub(crate) fn confine(point: Vec2) -> Vec2 {
    let bound = |x: f32| min(max(x, -limits::COORDINATE), limits::COORDINATE);
    Vec2::new(bound(point.x), bound(point.y))
}

pub(crate) fn check_finite(what: &str, values: &[f32]) -> Result<()> {
    match values.iter().find(|v| !v.is_finite()) {
        Some(value) => Err(crate::error::error!(Argument, "{what} must be finite, not {value}")),
        None => Ok(()),
    }
}

pub(crate) fn check_range(what: &str, value: f32, low: f32, high: f32) -> Result<()> {
    ensure!((low..=high).contains(&value), Argument, "{what} must be from {low} to {high}, not {value}");
    Ok(())
}

pub(crate) fn check_point(what: &str, point: &[f32]) -> Result<()> {
    point.iter().try_for_each(|&x| check_range(what, x, -limits::COORDINATE, limits::COORDINATE))
}

/// Mixes a value into a seed. Random numbers are chains of this, so no generator has state.
#[inline]
pub(crate) fn mix(seed: u64, value: u64) -> u64 {
    let mut x = (seed ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A number in [0, 1) from random bits.
#[inline]
pub(crate) fn fraction(bits: u64) -> f32 {
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// A point spread evenly over the unit disc, from random bits.
pub(crate) fn in_disc(bits: u64) -> Vec2 {
    heading(fraction(bits) * std::f32::consts::TAU) * fraction(bits << 24).sqrt()
}

pub(crate) fn hash(seed: u64, bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot_with_seed(seed, bytes)
}
