//! One battle among walls, which should cost the same when nothing is changed that a player would mind.

use crate::crowd::world;
use crate::time;
use itertools::iproduct;
use throng::{Command, Content, Placement, TaskOptions, World};

const SIDE: i32 = 256;

#[derive(Clone, Copy, Default)]
struct Variant {
    is_mirrored: bool,
    offset: f32,
    spawns_backward: bool,
    has_rows: bool,
    has_strangers: bool,
}

impl Variant {
    fn place(self, x: i32, z: i32) -> [f32; 2] {
        [if self.is_mirrored { SIDE - x } else { x } as f32 + self.offset, z as f32 + self.offset]
    }

    /// Walls of 12 by 2 metres stand between the armies. The rest of the ground, to their east, is for the strangers.
    fn ground(self) -> String {
        let walls = Vec::from_iter(iproduct!((30..150).step_by(25), [110, 146]));
        let origin = format!("origin = {:?}", [self.offset; 2]);
        if self.has_rows {
            let is_wall =
                |x, z| walls.iter().any(|at| (at.0 - 6..at.0 + 6).contains(&x) && (at.1 - 1..=at.1).contains(&z));
            let row = |z| String::from_iter((0..SIDE).map(|x| if is_wall(x, z) { '#' } else { '.' }));
            return format!("{origin}, rows = {:?}", Vec::from_iter((0..SIDE).map(row)));
        }
        let shapes = walls.iter().map(|&(x, z)| format!("{{ at = {:?}, size = [12, 2] }},", self.place(x, z)));
        format!("{origin}, size = [{SIDE}, {SIDE}], shapes = [{}]", String::from_iter(shapes))
    }

    fn start(self) -> World {
        let text = format!(
            "teams = {{ a = {{}}, b = {{}} }}
            units = {{ man = {{ health = 400, attack = {{}} }}, ant = {{ radius = 0.05, sight = 0 }} }}
            ground = {{ {} }}",
            self.ground()
        );
        let mut world = world(&Content::from_text("bench.toml", &text).unwrap());
        let point = |x: i32, z: i32| {
            let [x, z] = self.place(x, z);
            [x, 0.0, z]
        };
        let mut options = TaskOptions::default();
        options.settings.interruptible = true;
        for (team, back) in [(0, 55), (1, 152)] {
            let mut places = Vec::from_iter(iproduct!(back..back + 50, 30..130).map(|(z, x)| point(x, z)));
            if self.spawns_backward {
                places.reverse();
            }
            let agents = world.spawn("man", 5000, Placement::each(places, team)).unwrap()[..].into();
            world
                .execute(Command::MoveTo { agents, points: vec![point(80, 240 - back)], options: options.clone() })
                .unwrap();
        }
        if self.has_strangers {
            world.spawn("ant", 50, Placement::at(point(245, 10), 0)).unwrap();
        }
        world
    }
}

/// The worlds take turns tick by tick, so that the machine's noise falls on all.
pub fn variants() {
    let plain = Variant::default();
    let cases = [
        ("as it is", plain),
        ("mirrored", Variant { is_mirrored: true, ..plain }),
        ("moved by 5 km", Variant { offset: 5000.25, ..plain }),
        ("spawned backward", Variant { spawns_backward: true, ..plain }),
        ("on rows, not shapes", Variant { has_rows: true, ..plain }),
        ("with tiny strangers far away", Variant { has_strangers: true, ..plain }),
    ];
    let mut runs = cases.map(|(_, variant)| (variant.start(), 0.0));
    for _ in 0..900 {
        runs.iter_mut().for_each(|(world, total)| *total += time(|| world.step()));
    }
    println!("as a share of the first ({:.2} ms a tick):", runs[0].1 / 900.0);
    for ((_, total), (name, _)) in runs.iter().zip(cases).skip(1) {
        println!("  {name:<32} {:.2}", total / runs[0].1);
    }
}
