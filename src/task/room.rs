//! Finds other places for those of a group whose own they cannot get to, such as the ones that fall on a wall.

use super::assign::{Candidate, assign};
use crate::ground::grid::cells_in;
use foldhash::{HashSet, HashSetExt};
use glam::{IVec2, Vec2};
use std::collections::VecDeque;

/// New places keep this share of their spacing from those that are taken.
const CLEAR: f32 = 0.8;
/// So many are tried for each member of the group, and so many more.
const TRIED: [usize; 2] = [16, 1024];

/// Gives the `lost` the free places that are nearest to where they were to be, as far as there are any. Returns the row and
/// the new place of each that has got one.
pub(super) fn find_room(
    mut lost: Vec<Candidate>,
    taken: impl Iterator<Item = Vec2>,
    spacing: f32,
    mut is_open: impl FnMut(Vec2) -> bool,
) -> Vec<(usize, Vec2)> {
    let Some(origin) = lost.first().map(|first| first.position) else { return Vec::new() };
    let cell_of = |place: Vec2| ((place - origin) / spacing).round().as_ivec2();
    let place_of = |cell: IVec2| origin + cell.as_vec2() * spacing;
    let (mut crowded, mut members) = (HashSet::new(), lost.len());
    for place in taken {
        let middle = cell_of(place);
        let near = cells_in(middle - 1, middle + 1);
        crowded.extend(near.filter(|&cell| place_of(cell).distance(place) < CLEAR * spacing));
        members += 1;
    }

    let mut seen = HashSet::new();
    let mut flood = VecDeque::from_iter(lost.iter().map(|own| cell_of(own.position)));
    flood.retain(|cell| seen.insert(*cell));
    let mut free = Vec::new();
    while let Some(cell) = flood.pop_front() {
        if free.len() == lost.len() || seen.len() > TRIED[0] * members + TRIED[1] {
            break;
        }
        if !crowded.contains(&cell) && is_open(place_of(cell)) {
            free.push(place_of(cell));
        }
        let beside = [IVec2::X, IVec2::NEG_X, IVec2::NEG_Y, IVec2::Y].map(|side| cell + side);
        flood.extend(beside.into_iter().filter(|next| seen.insert(*next)));
    }
    lost.truncate(free.len());
    if !free.is_empty() {
        assign(&mut lost, &mut free, spacing);
    }
    lost.iter().map(|own| own.row).zip(free).collect()
}
