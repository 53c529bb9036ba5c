//! Checks links against the content, and works out who may use each.

use super::Content;
use crate::error::{error, find};
use crate::ground::{Link, LinkRights, LinkUsers, Terrain};
use crate::{Error, Result};
use std::collections::BTreeMap;

/// Unit types can differ in the links that they may use in this many ways.
const MOST_PERMITS: usize = 64;

/// Takes the index of a link, its key that is wrong, and why.
type Report<'a> = dyn FnMut(usize, &str, Error) + 'a;

impl Content {
    pub(super) fn link_rights(&self, links: &[Link], report: &mut Report) -> LinkRights {
        let index_of: BTreeMap<&str, usize> = self.units().zip(0..).collect();
        let mut rights = LinkRights::default();
        // By unit type: the links that name it.
        let mut named = vec![Vec::new(); self.units.len()];
        for (index, link) in links.iter().enumerate() {
            if link.is_gone {
                rights.users.push(LinkUsers { permits: 0, teams: 0 });
                continue;
            }
            let mut found = |key: &str, found: Result<usize>| {
                found.map_err(|error| report(index, key, error.at(format_args!("link {index}")))).ok()
            };
            for name in &link.units {
                let unit = index_of.get(name.as_str()).copied().map_or_else(|| self.find_unit(name), Ok);
                found("units", unit).into_iter().for_each(|unit| named[unit].push(index));
            }
            let mut teams = if link.teams.is_empty() { u32::MAX } else { 0 };
            for name in &link.teams {
                teams |= found("teams", self.find_team(name)).map_or(0, |team| 1 << team);
            }
            if let Some(state) = &link.state {
                let states = self.machines.values().flat_map(|machine| &machine.layers[0].states);
                found("state", find("state", state, states.map(|own| own.name.as_str())));
            }
            rights.users.push(LinkUsers { permits: if link.units.is_empty() { u64::MAX } else { 0 }, teams });
        }
        let mut permit_of = BTreeMap::new();
        for own in &named {
            let next = permit_of.len();
            let permit = *permit_of.entry(own).or_insert(next) % MOST_PERMITS;
            own.iter().for_each(|&link| rights.users[link].permits |= 1 << permit);
            rights.permits.push(permit as u8);
        }
        if permit_of.len() > MOST_PERMITS {
            let error =
                error!(Limit, "unit types may differ in the links that they use in at most {MOST_PERMITS} ways");
            report(links.len() - 1, "units", error);
        }
        rights
    }

    /// Who may use each of a world's links, or the first thing that is wrong with them.
    pub(crate) fn rights_to(&self, links: &[Link]) -> Result<LinkRights> {
        first_error(|report| self.link_rights(links, report))
    }
}

/// For a link that a command adds.
pub(crate) fn check_new_link(terrain: &Terrain, index: usize, link: &Link) -> Result<()> {
    link.check()?;
    first_error(|report| check_link_ends(terrain, index, link, report))
}

fn first_error<T>(work: impl FnOnce(&mut Report) -> T) -> Result<T> {
    let mut first = None;
    let made = work(&mut |_, _, error| _ = first.get_or_insert(error));
    first.map_or(Ok(made), Err)
}

pub(super) fn check_link_ends(terrain: &Terrain, index: usize, link: &Link, report: &mut Report) {
    for (key, end) in ["from", "to"].into_iter().zip(link.ends).filter(|(_, end)| !terrain.has_ground_at((*end).into()))
    {
        let nearest = terrain.on_floor(end.into());
        let hint = match terrain.is_walkable(nearest) {
            true => format!("the nearest floor there is at height {:.2}", nearest.y),
            false => "nothing can stand there at any height".into(),
        };
        report(index, key, error!(Argument, "link {index} ends in the air at {end:?}; {hint}"));
    }
}
