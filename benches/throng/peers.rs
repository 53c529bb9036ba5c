//! Builds the peers' drivers, and steps them in other processes.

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

/// Builds one of `benches/peers`, and returns its path.
pub fn compile(name: &str) -> String {
    let program = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    let source = format!("{}/benches/peers/{name}.cpp", env!("CARGO_MANIFEST_DIR"));
    let flags = ["-O2", "-std=c++17", "-I/usr/include/recastnavigation", "-lDetourCrowd", "-lDetour", "-lRecast"];
    let built = Command::new("c++").args([&source, "-o", &program]).args(flags).status();
    assert!(built.is_ok_and(|status| status.success()), "the peer needs a C++ compiler and Debian's librecast-dev");
    program
}

pub struct Peer {
    child: Child,
    floats: Vec<f32>,
}

impl Peer {
    pub fn detour(setting: &str, floor: &Floor, starts: &[Vec2], goal: impl Fn(Vec2) -> Vec2) -> Self {
        Self::start(Command::new(compile("detour_crowd")), setting, floor, starts, goal)
    }

    /// RVO2 in its place, on a plain. `None` if Python lacks the package `pyrvo`.
    pub fn rvo2(starts: &[Vec2], goal: impl Fn(Vec2) -> Vec2) -> Option<Self> {
        Command::new("python3").args(["-c", "import pyrvo"]).output().ok().filter(|output| output.status.success())?;
        let mut command = Command::new("python3");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/rvo2.py"));
        Some(Self::start(command, "default", &PLAIN, starts, goal))
    }

    fn start(mut command: Command, setting: &str, floor: &Floor, starts: &[Vec2], goal: impl Fn(Vec2) -> Vec2) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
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

impl Drop for Peer {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}
