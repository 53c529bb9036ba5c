//! What a client is told beside its agents: changes to the ground, who is whose enemy, and the state that the game shares.
//!
//! All clients are told the last two alike. `chart` decides what each learns of the ground.

use crate::error::{bail, ensure};
use crate::ground::{Barrier, Edits, ObstacleId, PatchKey};
use crate::world::simulation::{Simulation, State};
use crate::{Content, Result, limits, persistence};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::{BTreeMap, BTreeSet};

/// Changes of fewer bytes are not worth setting a compressor up for.
const LEAST_PACKED: usize = 512;
const DEFLATE_LEVEL: u8 = 1;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Diplomacy {
    hostile: [u32; limits::TEAMS],
    alliances_changed: [u32; limits::TEAMS],
}

#[derive(Serialize, Deserialize)]
pub(super) enum Change {
    Obstacle(ObstacleId, Option<Barrier>),
    /// The edits have only the patches that are new, and their links only if those have changed.
    Ground {
        edits: Edits,
        gone_patches: Vec<PatchKey>,
        has_links: bool,
        switched_links: BTreeSet<u32>,
    },
    Diplomacy(Box<Diplomacy>),
    GameState(String, ByteBuf),
    Variable(String, ByteBuf),
}

/// As the clients have been told it.
#[derive(Default)]
pub(super) struct Scenery {
    diplomacy: Option<Diplomacy>,
    game_state: BTreeMap<String, Vec<u8>>,
    variables: BTreeMap<String, Vec<u8>>,
}

fn variable_range(content: &Content, name: &str) -> Option<std::ops::Range<usize>> {
    let variable = content.variables.get(name)?;
    Some(variable.offset.into()..usize::from(variable.offset) + variable.value_type.size())
}

/// Says whether the bytes differ from those that it had.
fn replace(known: &mut BTreeMap<String, Vec<u8>>, name: &str, bytes: &[u8]) -> bool {
    let differs = known.get(name).map_or(&[][..], Vec::as_slice) != bytes;
    if differs {
        known.insert(name.into(), bytes.into());
    }
    differs
}

impl Scenery {
    /// Catches up with a state, and gives the bytes that tell a client so, if anything has changed.
    pub fn follow(&mut self, content: &Content, state: &State, shared: &[String]) -> Option<Vec<u8>> {
        let mut changes = Vec::new();
        let diplomacy = Diplomacy { hostile: state.crowd.hostile, alliances_changed: state.combat.alliances_changed };
        if self.diplomacy.replace(diplomacy) != Some(diplomacy) {
            changes.push(Change::Diplomacy(diplomacy.into()));
        }
        for name in shared {
            let bytes = state.game.0.get(name).map_or(&[][..], Vec::as_slice);
            if replace(&mut self.game_state, name, bytes) {
                changes.push(Change::GameState(name.clone(), bytes.to_vec().into()));
            }
            let bytes = &state.globals.variables[variable_range(content, name).unwrap_or_default()];
            if replace(&mut self.variables, name, bytes) {
                changes.push(Change::Variable(name.clone(), bytes.to_vec().into()));
            }
        }
        (!changes.is_empty()).then(|| pack(&changes))
    }
}

/// A byte that says whether they are deflated, and then their MessagePack.
pub(super) fn pack(changes: &[Change]) -> Vec<u8> {
    // Every list has a known length, which is all that the encoding needs.
    let plain = persistence::encode_compact(&changes).unwrap_or_default();
    if plain.len() < LEAST_PACKED {
        return [&[0], &plain[..]].concat();
    }
    [&[1], &miniz_oxide::deflate::compress_to_vec(&plain, DEFLATE_LEVEL)[..]].concat()
}

fn unpack(bytes: &[u8], most_bytes: usize) -> Result<Vec<Change>> {
    const WHAT: &str = "scenery";
    match bytes {
        [0, plain @ ..] => persistence::decode(WHAT, plain),
        [1, deflated @ ..] => match miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, most_bytes) {
            Ok(plain) => persistence::decode(WHAT, &plain),
            Err(cause) => bail!(Format, "its {WHAT} cannot be inflated: {cause}"),
        },
        _ => bail!(Format, "its {WHAT} is malformed"),
    }
}

/// Makes all of a frame's changes in a client's world, or none.
pub(super) fn apply(simulation: &mut Simulation, packed: &[ByteBuf]) -> Result<()> {
    if packed.is_empty() {
        return Ok(());
    }
    let content = simulation.setting.content.clone();
    let (mut globals, mut diplomacy, mut game_state) = (simulation.state.globals.clone(), None, Vec::new());
    let mut changes_ground = false;
    for bytes in packed {
        for change in unpack(bytes, simulation.state.memory_limit)? {
            changes_ground |= matches!(change, Change::Obstacle(..) | Change::Ground { .. });
            match change {
                Change::Obstacle(id, Some(obstacle)) => {
                    obstacle.check()?;
                    globals.obstacles.insert(id, obstacle);
                    globals.last_obstacle = globals.last_obstacle.max(id.0);
                }
                Change::Obstacle(id, None) => _ = globals.obstacles.remove(&id),
                Change::Ground { edits, gone_patches, has_links, switched_links } => {
                    edits.validate()?;
                    let own = &mut globals.edits;
                    gone_patches.iter().for_each(|key| _ = own.patches.remove(key));
                    own.patches.extend(edits.patches);
                    (own.relief, own.kinds) = (edits.relief, edits.kinds);
                    if has_links {
                        (own.links, own.gone_links) = (edits.links, edits.gone_links);
                    }
                    globals.switched_links = switched_links;
                }
                Change::Diplomacy(new) => diplomacy = Some(new),
                Change::GameState(name, bytes) => {
                    limits::check_game_name(&name)?;
                    ensure!(bytes.len() <= limits::GAME_BYTES, Limit, "the game's state {name:?} is too large");
                    game_state.push((name, bytes.into_vec()));
                }
                Change::Variable(name, bytes) => {
                    let Some(range) = variable_range(&content, &name).filter(|own| own.len() == bytes.len()) else {
                        bail!(Format, "variable {name:?} does not fit the content");
                    };
                    globals.variables[range].copy_from_slice(&bytes);
                    content.variables.validate(&globals.variables)?;
                }
            }
        }
    }
    simulation.take_globals(globals, changes_ground)?;
    let state = &mut simulation.state;
    if let Some(new) = diplomacy {
        state.crowd.edit_all().hostile = new.hostile;
        state.combat.alliances_changed = new.alliances_changed;
    }
    for (name, bytes) in game_state {
        state.game.0.remove(&name);
        if !bytes.is_empty() && state.game.0.len() < limits::GAME_NAMES {
            state.game.0.insert(name, bytes);
        }
    }
    Ok(())
}
