//! What commands have done to the ground. It is kept as the patches of cells that they have touched, so it costs what they
//! touch, and grows no further however often they do.

use super::floor::HEADROOM;
use super::grid::{BUILT, ENDLESS, FENCES, FLOORS, Grid, cells_in};
use super::meshes::MeshKey;
use super::stacks::{Layer, Relief, Stack};
use super::{Bounds, Cell, Floor, Ground, Link, Shape, Terrain};
use crate::error::ensure;
use crate::persistence::table;
use crate::storage::Digest;
use crate::{Result, limits, math};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The side of a patch, in cells.
const SIDE: i32 = 16;
const COLUMNS: usize = (SIDE * SIDE) as usize;

/// Where a patch lies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct PatchKey(u32);

impl PatchKey {
    fn of(cell: IVec2) -> Self {
        Self(((cell.y / SIDE) << 16 | (cell.x / SIDE)) as u32)
    }

    pub fn bounds(self) -> Bounds {
        let low = IVec2::new((self.0 & 0xffff) as i32, (self.0 >> 16) as i32) * SIDE;
        (low, low + SIDE - 1)
    }

    fn cells(self) -> impl Iterator<Item = IVec2> {
        cells_in(self.bounds().0, self.bounds().1)
    }
}

/// All the surfaces of a square of columns.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Patch {
    /// How many each column has, row by row.
    #[serde(with = "serde_bytes")]
    counts: Vec<u8>,
    #[serde(with = "table")]
    layers: Vec<Layer>,
}

impl Patch {
    /// What one with a surface for each column takes.
    pub const LEAST_BYTES: usize = COLUMNS * (1 + size_of::<Layer>()) + 128;

    fn new(stacks: impl Iterator<Item = Stack>) -> Self {
        let mut patch = Self { counts: Vec::with_capacity(COLUMNS), layers: Vec::with_capacity(COLUMNS) };
        for stack in stacks {
            patch.counts.push(stack.len() as u8);
            patch.layers.extend(stack);
        }
        patch
    }

    pub(super) fn read(grid: &Grid, key: PatchKey) -> Self {
        Self::new(key.cells().map(|cell| grid.stack(grid.column(cell))))
    }

    fn stacks(&self) -> impl Iterator<Item = &[Layer]> {
        let mut rest = &self.layers[..];
        self.counts.iter().map_while(move |&count| rest.split_off(..usize::from(count)))
    }

    /// The wall around the ground stays as it is, and so does whatever the grid has no room for.
    pub(super) fn write(&self, ground: &mut Ground, key: PatchKey) {
        let inner = ground.inner;
        let is_inner = |(cell, _): &(IVec2, &[Layer])| cell.cmpge(IVec2::ONE).all() && cell.cmple(inner).all();
        for (cell, stack) in key.cells().zip(self.stacks()).filter(is_inner) {
            let stack = if ground.grid.has_floors() { stack } else { &stack[..1] };
            ground.grid.set_stack(ground.grid.column(cell), stack);
        }
    }

    fn is_sound(&self) -> bool {
        let is_near = |height: f32| height.abs() <= 4.0 * limits::COORDINATE;
        let fits =
            |layer: &Layer| layer.cell != 0 && is_near(layer.height) && (is_near(layer.top) || layer.top == ENDLESS);
        self.counts.len() == COLUMNS
            && self.counts.iter().all(|&count| (1..=FLOORS).contains(&count.into()))
            && self.counts.iter().map(|&count| usize::from(count)).sum::<usize>() == self.layers.len()
            && self.layers.iter().all(fits)
            && self.stacks().all(|stack| stack.is_sorted_by(|a, b| a.height <= b.height))
    }

    fn bytes(&self) -> usize {
        Self::LEAST_BYTES + (self.layers.len() - COLUMNS) * size_of::<Layer>()
    }
}

/// How a world's ground differs from its content's.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Edits {
    pub patches: BTreeMap<PatchKey, Arc<Patch>>,
    /// The most that any edit has needed.
    pub relief: Relief,
    /// The byte of each kind of ground that has been painted.
    pub kinds: BTreeMap<String, u8>,
    /// The links that have been added, by index. One may have the index of one that has gone.
    pub links: BTreeMap<u32, Link>,
    pub gone_links: BTreeSet<u32>,
    /// The meshes for agents whose size has changed, in the order in which they were first needed.
    pub meshes: Vec<MeshKey>,
}

impl Edits {
    pub fn changes_ground(&self) -> bool {
        !(self.patches.is_empty() && self.links.is_empty() && self.gone_links.is_empty())
    }

    /// All the links that a ground has with these edits.
    pub fn links_of(&self, ground: &Ground) -> Vec<Link> {
        let mut links = ground.links.clone();
        for (&index, link) in &self.links {
            match links.get_mut(index as usize) {
                Some(own) => own.clone_from(link),
                None => links.push(link.clone()),
            }
        }
        for &index in &self.gone_links {
            links.get_mut(index as usize).into_iter().for_each(|link| link.is_gone = true);
        }
        links
    }

    /// Gives painted cells the bytes that `successor` has for them.
    pub fn renumber_kinds(&mut self, successor: impl Fn(u8) -> u8) {
        for patch in self.patches.values_mut() {
            let layers = patch.layers.iter().map(|&layer| Layer { cell: successor(layer.cell), ..layer }).collect();
            *patch = Arc::new(Patch { counts: patch.counts.clone(), layers });
        }
        self.kinds.values_mut().for_each(|cell| *cell = successor(*cell));
    }

    /// What must hold whatever the content.
    pub fn validate(&self) -> Result<()> {
        ensure!(self.patches.values().all(|patch| patch.is_sound()), Format, "its changes to the ground are corrupt");
        ensure!(self.links.len() <= limits::LINKS, Format, "it has too many links");
        self.links.values().try_for_each(Link::check)
    }

    pub fn suits(&self, ground: &Ground) -> bool {
        let added = self.links.range(ground.links.len() as u32..).map(|(&index, _)| index as usize);
        self.patches.keys().all(|key| ground.grid.contains(key.bounds().1))
            && added.zip(ground.links.len()..).all(|(index, wanted)| index == wanted)
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { patches, relief, kinds, links, gone_links, meshes } = self;
        digest.value(&(relief, kinds, links, gone_links, meshes));
        for (key, patch) in patches {
            digest.number(key.0).slice(&patch.counts).slice(&patch.layers);
        }
    }

    /// What they add to the content's terrain. A patch counts twice, as it is also written into the ground.
    pub fn counted_bytes(&self, first: &Terrain) -> usize {
        let copy = if self.changes_ground() { Self::copy_bytes(first) } else { 0 };
        copy + 2 * self.patches.values().map(|patch| patch.bytes()).sum::<usize>()
            + 2 * self.links.len() * size_of::<Link>()
            + self.meshes.len() * first.counted_mesh_bytes()
    }

    /// The most that a world's own copy of the ground takes, with all its arrays and their caches.
    pub fn copy_bytes(first: &Terrain) -> usize {
        17 * first.grid().cells.len()
    }
}

/// A change to the cells that a shape covers.
#[derive(Clone, Copy)]
pub(crate) enum Edit {
    /// Of the surface that is nearest to the height `floor`. A wall rises `height` over that, or has none if it is 0.
    Paint {
        shape: Shape,
        floor: f32,
        cell: Cell,
        height: f32,
    },
    /// These two move the lowest surface: wholly, but for the `rim` metres inside the shape's edge.
    Level {
        shape: Shape,
        height: f32,
        rim: f32,
    },
    Raise {
        shape: Shape,
        metres: f32,
        rim: f32,
    },
    AddFloor(Floor),
    /// Those between two heights. What is solid below sinks to the first.
    RemoveFloors {
        shape: Shape,
        low: f32,
        high: f32,
    },
}

impl Edit {
    pub fn check(&self) -> Result<()> {
        match *self {
            Self::Paint { floor, height, .. } => {
                math::check_point("the floor's height", &[floor])?;
                math::check_range("a wall's height", height, 0.0, limits::COORDINATE)?;
            }
            Self::Level { height, rim, .. } | Self::Raise { metres: height, rim, .. } => {
                math::check_point("the height", &[height])?;
                math::check_range("the rim", rim, 0.0, limits::COORDINATE)?;
            }
            Self::AddFloor(floor) => floor.check()?,
            Self::RemoveFloors { low, high, .. } => {
                math::check_point("the lowest height", &[low])?;
                math::check_range("the highest height", high, low, limits::COORDINATE)?;
            }
        }
        self.shape().check()
    }

    fn shape(&self) -> Shape {
        match *self {
            Self::Paint { shape, .. }
            | Self::Level { shape, .. }
            | Self::Raise { shape, .. }
            | Self::AddFloor(Floor { shape, .. })
            | Self::RemoveFloors { shape, .. } => shape,
        }
    }

    pub fn relief(&self) -> Relief {
        match self {
            Self::Paint { .. } | Self::RemoveFloors { .. } => Relief::Flat,
            Self::Level { .. } | Self::Raise { .. } => Relief::Hills,
            Self::AddFloor(_) => Relief::Floors,
        }
    }

    /// For each patch that it touches, a bit for each cell of each row.
    pub fn cells(&self, ground: &Ground) -> BTreeMap<PatchKey, [u16; SIDE as usize]> {
        let blocks = matches!(self, Self::Paint { cell, .. } if !cell.is_walkable());
        let shape = if blocks { self.shape().grown(ground.margin) } else { self.shape() };
        let seam = if blocks { shape.seam(&ground.grid, IVec2::ONE, ground.inner) } else { Vec::new() };
        let mut cells = BTreeMap::<_, [u16; SIDE as usize]>::new();
        for cell in
            shape.runs(&ground.grid, IVec2::ONE, ground.inner).into_iter().flat_map(|run| run.cells()).chain(seam)
        {
            cells.entry(PatchKey::of(cell)).or_default()[(cell.y % SIDE) as usize] |= 1 << (cell.x % SIDE);
        }
        cells
    }

    /// What it makes of a patch, of which it touches some cells. `None` if that stays as it is.
    pub fn apply(&self, grid: &Grid, key: PatchKey, rows: &[u16; SIDE as usize]) -> Result<Option<Patch>> {
        let mut stacks = Vec::from_iter(key.cells().map(|cell| grid.stack(grid.column(cell))));
        let before = Patch::new(stacks.iter().cloned());
        let is_touched = |(cell, _): &(IVec2, &mut Stack)| rows[(cell.y % SIDE) as usize] >> (cell.x % SIDE) & 1 != 0;
        for (cell, stack) in key.cells().zip(&mut stacks).filter(is_touched) {
            self.change(grid.centre(cell), stack)?;
        }
        Ok(Some(Patch::new(stacks.into_iter())).filter(|after| *after != before))
    }

    fn change(&self, place: Vec2, stack: &mut Stack) -> Result<()> {
        let lowest = stack[0].height;
        let share = |rim: f32| {
            let depth = math::min(self.shape().depth(place) / rim, 1.0).clamp(0.0, 1.0);
            depth * depth * (3.0 - 2.0 * depth)
        };
        match *self {
            Self::Paint { floor, cell, height, .. } => {
                let nearest =
                    stack.iter_mut().min_by(|a, b| (a.height - floor).abs().total_cmp(&(b.height - floor).abs()));
                if let Some(layer) = nearest {
                    layer.cell = cell.to_byte();
                    layer.top = if cell == Cell::WALL && height > 0.0 { layer.height + height } else { ENDLESS };
                    layer.marks &= !FENCES;
                }
            }
            Self::Level { height, rim, .. } => move_lowest(stack, height * share(rim) + lowest * (1.0 - share(rim))),
            Self::Raise { metres, rim, .. } => move_lowest(stack, lowest + metres * share(rim)),
            Self::AddFloor(floor) => floor.layer()(place, stack)?,
            Self::RemoveFloors { low, high, .. } => {
                let first = stack.remove(0);
                stack.retain(|upper| !(low..=high).contains(&{ upper.height }));
                stack.insert(0, first);
                if first.marks & BUILT != 0 && (low..=high).contains(&lowest) {
                    move_lowest(stack, low);
                }
            }
        }
        Ok(())
    }
}

/// It buries the floors that it rises over, and leaves room under the next. A wall on it goes along.
fn move_lowest(stack: &mut Stack, wanted: f32) {
    let (mut lowest, wanted) = (stack.remove(0), wanted.clamp(-limits::COORDINATE, limits::COORDINATE));
    stack.retain(|upper| upper.height > wanted);
    let most = stack.first().map_or(ENDLESS, |above| math::max(above.height - HEADROOM, lowest.height));
    let height = math::min(wanted, most);
    if lowest.top != ENDLESS {
        lowest.top += height - lowest.height;
    }
    lowest.height = height;
    stack.insert(0, lowest);
}
