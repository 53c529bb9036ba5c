//! The figure's joints, and the boxes that hang on them. It faces +Z, so its left is +X.

use glam::Vec3;

/// A name, a parent and an offset from that parent.
pub type Joint = (&'static str, usize, [f32; 3]);

pub const HIPS: usize = 1;
pub const SPINE: usize = 2;
pub const HEAD: usize = 3;
/// Left and right. The two joints below each follow it.
pub const ARMS: [usize; 2] = [4, 7];
pub const LEGS: [usize; 2] = [10, 13];

pub const THIGH: f32 = 0.45;
pub const SHIN: f32 = 0.43;
pub const ANKLE: f32 = 0.07;

pub const JOINTS: [Joint; 16] = [
    ("root", 0, [0.0; 3]),
    ("hips", 0, [0.0, THIGH + SHIN + ANKLE, 0.0]),
    ("spine", HIPS, [0.0, 0.1, 0.0]),
    ("head", SPINE, [0.0, 0.46, 0.0]),
    ("upper_arm.l", SPINE, [0.27, 0.39, 0.0]),
    ("forearm.l", 4, [0.0, -0.29, 0.0]),
    ("hand.l", 5, [0.0, -0.27, 0.0]),
    ("upper_arm.r", SPINE, [-0.27, 0.39, 0.0]),
    ("forearm.r", 7, [0.0, -0.29, 0.0]),
    ("hand.r", 8, [0.0, -0.27, 0.0]),
    ("thigh.l", HIPS, [0.11, 0.0, 0.0]),
    ("shin.l", 10, [0.0, -THIGH, 0.0]),
    ("foot.l", 11, [0.0, -SHIN, 0.0]),
    ("thigh.r", HIPS, [-0.11, 0.0, 0.0]),
    ("shin.r", 13, [0.0, -THIGH, 0.0]),
    ("foot.r", 14, [0.0, -SHIN, 0.0]),
];

pub fn rest_position(joint: usize) -> Vec3 {
    Vec3::from(JOINTS[joint].2) + if joint == 0 { Vec3::ZERO } else { rest_position(JOINTS[joint].1) }
}

/// A renderer tints the first with the team's colour.
pub const MATERIALS: [(&str, [f32; 4]); 4] = [
    ("team", [0.9, 0.9, 0.9, 1.0]),
    ("skin", [0.8, 0.5, 0.33, 1.0]),
    ("steel", [0.5, 0.53, 0.58, 1.0]),
    ("leather", [0.12, 0.07, 0.04, 1.0]),
];

pub struct Part {
    pub joint: usize,
    pub material: usize,
    pub centre: [f32; 3],
    pub size: [f32; 3],
}

const fn part(joint: usize, material: usize, centre: [f32; 3], size: [f32; 3]) -> Part {
    Part { joint, material, centre, size }
}

pub const PARTS: [Part; 16] = [
    part(HIPS, 3, [0.0, 0.02, 0.0], [0.38, 0.18, 0.24]),
    part(SPINE, 0, [0.0, 0.23, 0.0], [0.42, 0.44, 0.26]),
    part(HEAD, 1, [0.0, 0.11, 0.01], [0.22, 0.22, 0.22]),
    part(HEAD, 2, [0.0, 0.23, 0.0], [0.27, 0.14, 0.28]),
    part(4, 0, [0.0, -0.12, 0.0], [0.13, 0.34, 0.14]),
    part(5, 1, [0.0, -0.16, 0.0], [0.1, 0.32, 0.1]),
    part(5, 0, [0.08, -0.15, 0.0], [0.05, 0.42, 0.46]),
    part(7, 0, [0.0, -0.12, 0.0], [0.13, 0.34, 0.14]),
    part(8, 1, [0.0, -0.16, 0.0], [0.1, 0.32, 0.1]),
    part(9, 2, [0.0, 0.0, 0.33], [0.03, 0.07, 0.8]),
    part(10, 0, [0.0, -0.24, 0.0], [0.17, 0.44, 0.18]),
    part(11, 3, [0.0, -0.21, 0.0], [0.14, 0.44, 0.15]),
    part(12, 3, [0.0, -0.025, 0.05], [0.14, 0.09, 0.26]),
    part(13, 0, [0.0, -0.24, 0.0], [0.17, 0.44, 0.18]),
    part(14, 3, [0.0, -0.21, 0.0], [0.14, 0.44, 0.15]),
    part(15, 3, [0.0, -0.025, 0.05], [0.14, 0.09, 0.26]),
];
