//! A level of 48 by 48 metres, which can be written as any kind of ground, mirrored and moved.

use serde::{Deserialize, Serialize};
use std::fmt::Write;

const HALF: i32 = 24;

/// Where a game is played. It changes nothing that a player would mind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub is_mirrored: bool,
    pub offset: [f32; 2],
    pub spawns_backward: bool,
}

impl Frame {
    pub fn direction(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        [if self.is_mirrored { -x } else { x }, y, z]
    }

    pub fn point(self, point: [f32; 3]) -> [f32; 3] {
        let [x, y, z] = self.direction(point);
        [x + self.offset[0], y, z + self.offset[1]]
    }

    pub fn place(self, point: [f32; 3]) -> [f32; 2] {
        let [x, _, z] = self.point(point);
        [x, z]
    }

    pub fn yaw(self, yaw: f32) -> f32 {
        if self.is_mirrored { -yaw } else { yaw }
    }

    fn origin(self) -> [f32; 2] {
        self.offset.map(|middle| middle - HALF as f32)
    }

    pub fn fog(self) -> String {
        format!("fog = {{ size = [48, 48], origin = {:?} }}", self.origin())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// It has no ground, and so no pieces.
    Plain,
    Shapes,
    Rows,
    Mesh,
    Hills,
}

/// Each has its middle at `[x, z]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Piece {
    /// It lies on whole cells, and reaches so many of them each way. It is built in the level's own kind.
    Wall {
        at: [i32; 2],
        half: [i32; 2],
    },
    /// Across the whole level, with a door.
    Divide {
        at: [i32; 2],
        half_door: i32,
    },
    Slant {
        at: [i32; 2],
        length: f32,
        yaw: f32,
    },
    LowWall {
        at: [i32; 2],
    },
    Pond {
        at: [i32; 2],
        radius: f32,
    },
    Ramp {
        at: [i32; 2],
        height: f32,
        solid: bool,
    },
    Ladder {
        at: [i32; 2],
        height: f32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Level {
    pub kind: Kind,
    pub pieces: Vec<Piece>,
}

impl Level {
    /// The middle and the half size of each wall that lies on whole cells.
    fn walls(&self) -> Vec<[[i32; 2]; 2]> {
        let of = |piece: &Piece| match *piece {
            Piece::Wall { at, half } => vec![[at, half]],
            Piece::Divide { at: [x, z], half_door } => {
                Vec::from([-1, 1].map(|side| [[x + side * (half_door + HALF), z], [HALF, 1]]))
            }
            _ => Vec::new(),
        };
        self.pieces.iter().flat_map(of).collect()
    }

    /// For each row of cells, whether each is a wall.
    fn cells(&self, frame: Frame) -> Vec<Vec<bool>> {
        let walls = self.walls();
        let is_wall = |x: i32, z: i32| {
            let cell = [if frame.is_mirrored { -1 - x } else { x }, z];
            let holds = |[at, half]: &[[i32; 2]; 2]| {
                (0..2).all(|axis| (at[axis] - half[axis]..at[axis] + half[axis]).contains(&cell[axis]))
            };
            walls.iter().any(holds)
        };
        (-HALF..HALF).map(|z| (-HALF..HALF).map(|x| is_wall(x, z)).collect()).collect()
    }

    /// A quad for each run of open cells.
    fn mesh(&self, frame: Frame) -> String {
        let (mut vertices, mut triangles, [left, back]) = (Vec::new(), Vec::new(), frame.origin());
        for (z, row) in self.cells(frame).iter().enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                if !run[0] {
                    let first = vertices.len();
                    let corners = [[x, z], [x + run.len(), z], [x + run.len(), z + 1], [x, z + 1]];
                    vertices.extend(corners.map(|[x, z]| [left + x as f32, 0.0, back + z as f32]));
                    triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
                }
                x += run.len();
            }
        }
        format!("cell_size = 0.5, mesh = {{ vertices = {vertices:?}, triangles = {triangles:?} }}")
    }

    fn base(&self, frame: Frame) -> String {
        let origin = frame.origin();
        let square = format!("size = [48, 48], origin = {origin:?}");
        match self.kind {
            Kind::Plain | Kind::Shapes => square,
            Kind::Rows => {
                let row =
                    |row: &Vec<bool>| String::from_iter(row.iter().map(|&is_wall| if is_wall { '#' } else { '.' }));
                format!("origin = {origin:?}, rows = {:?}", Vec::from_iter(self.cells(frame).iter().map(row)))
            }
            Kind::Mesh => self.mesh(frame),
            Kind::Hills => {
                // Ridges, which are the same in a mirror.
                let ridge = |at: i32| ((at as f32 + 0.5).abs() % 16.0 - 8.0).abs() / 4.0;
                let heights = (-HALF..HALF).flat_map(|z| (-HALF..HALF).map(move |x| ridge(x) * ridge(z) * 0.5));
                format!("{square}, heights = {:?}", Vec::from_iter(heights))
            }
        }
    }

    pub fn text(&self, frame: Frame) -> String {
        if self.kind == Kind::Plain {
            return String::new();
        }
        let (mut shapes, mut floors, mut links) = (String::new(), String::new(), String::new());
        let point = |[x, z]: [i32; 2], y: f32, ahead: f32| frame.point([x as f32, y, z as f32 + ahead]);
        let place = |[x, z]: [i32; 2], ahead: f32| frame.place([x as f32, 0.0, z as f32 + ahead]);
        for [at, half] in self.walls().into_iter().filter(|_| matches!(self.kind, Kind::Shapes | Kind::Hills)) {
            write!(shapes, "{{ at = {:?}, size = {:?} }},", place(at, 0.0), half.map(|half| 2 * half)).unwrap();
        }
        for piece in &self.pieces {
            match *piece {
                Piece::Wall { .. } | Piece::Divide { .. } => Ok(()),
                Piece::Slant { at, length, yaw } => {
                    write!(shapes, "{{ at = {:?}, size = [{length}, 1.5], yaw = {} }},", place(at, 0.0), frame.yaw(yaw))
                }
                Piece::LowWall { at } => write!(shapes, "{{ at = {:?}, size = [10, 2], height = 1 }},", place(at, 0.0)),
                Piece::Pond { at, radius } => {
                    write!(shapes, "{{ at = {:?}, radius = {radius}, kind = 'water' }},", place(at, 0.0))
                }
                Piece::Ramp { at, height, solid } => write!(
                    floors,
                    "{{ at = {:?}, size = [12, 8], height = {height}, solid = {solid} }},
                     {{ at = {:?}, size = [4, 10], height = [{height}, 0], solid = true }},",
                    place(at, 0.0),
                    place(at, 9.0)
                ),
                Piece::Ladder { at, height } => {
                    let (foot, top) = (point(at, 0.0, -5.0), point(at, height, -3.0));
                    write!(links, "{{ name = 'ladder', from = {foot:?}, to = {top:?}, capacity = 1 }},").unwrap();
                    write!(floors, "{{ at = {:?}, size = [12, 8], height = {height}, solid = true }},", place(at, 0.0))
                }
            }
            .unwrap();
        }
        format!("ground = {{ {}, shapes = [{shapes}], floors = [{floors}], links = [{links}] }}", self.base(frame))
    }
}
