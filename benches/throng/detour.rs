//! Builds DetourCrowd's driver, and steps it in another process.

use glam::Vec2;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

/// Rectangles between borders along x and z, row by row: 1 is walkable. The borders allow for the agents' radius.
pub struct Floor<'a> {
    pub xs: &'a [f32],
    pub zs: &'a [f32],
    pub open: &'a [f32],
}

pub const PLAIN: Floor = Floor { xs: &[-400.0, 400.0], zs: &[-400.0, 400.0], open: &[1.0] };

pub struct Detour {
    child: Child,
    floats: Vec<f32>,
}

impl Detour {
    pub fn new(setting: &str, floor: &Floor, starts: &[Vec2], goal: impl Fn(Vec2) -> Vec2) -> Self {
        let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/detour_crowd");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/detour_crowd.cpp");
        let flags = ["-O2", "-std=c++17", "-I/usr/include/recastnavigation", "-lDetourCrowd", "-lDetour"];
        let built = Command::new("c++").args([source, "-o", program]).args(flags).status();
        assert!(built.is_ok_and(|status| status.success()), "the peer needs a C++ compiler and Debian's librecast-dev");
        let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let agents: Vec<f32> =
            starts.iter().flat_map(|&start| [start.x, start.y, goal(start).x, goal(start).y]).collect();
        writeln!(child.stdin.as_mut().unwrap(), "{setting}").unwrap();
        for list in [floor.xs, floor.zs, floor.open, &agents] {
            let words: Vec<String> = list.iter().map(f32::to_string).collect();
            writeln!(child.stdin.as_mut().unwrap(), "{} {}", list.len(), words.join(" ")).unwrap();
        }
        Self { child, floats: vec![0.0; 1 + 2 * starts.len()] }
    }

    /// The milliseconds that the step took, and where the agents are.
    pub fn step(&mut self) -> (f64, Vec<Vec2>) {
        writeln!(self.child.stdin.as_mut().unwrap(), "step").unwrap();
        self.child.stdout.as_mut().unwrap().read_exact(bytemuck::cast_slice_mut(&mut self.floats)).unwrap();
        (self.floats[0].into(), self.floats[1..].chunks(2).map(Vec2::from_slice).collect())
    }
}

impl Drop for Detour {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}
