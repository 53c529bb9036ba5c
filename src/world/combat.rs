//! What a host can ask of combat: stats, effects, zones and the fog of war.

use super::World;
use crate::combat::stat_value;
use crate::error::{bail, ensure, item};
use crate::{EntityId, Result, float_env};

/// An effect that an agent has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectInfo<'a> {
    /// Its index among the content's effects.
    pub effect: usize,
    #[allow(missing_docs)]
    pub name: &'a str,
    /// Who gave it, if anyone did.
    pub source: EntityId,
    #[allow(missing_docs)]
    pub stacks: u32,
    /// `None` if it lasts.
    pub seconds_left: Option<f32>,
}

/// A zone on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ZoneInfo<'a> {
    pub name: &'a str,
    pub centre: [f32; 3],
    pub radius: f32,
    pub team: usize,
    /// `None` if it lasts.
    pub seconds_left: Option<f32>,
    pub(crate) c_name: &'a std::ffi::CStr,
}

/// Combat.
impl World {
    /// One of an agent's stats, with all that modifies it. `damage` and `range` are those of its basic attack.
    pub fn stat(&self, agent: EntityId, name: &str) -> Result<f32> {
        let mut value = [0.0];
        self.stats(&[agent], name, &mut value).map(|()| value[0])
    }

    /// Writes one stat of each agent.
    pub fn stats(&self, agents: &[EntityId], name: &str, out: &mut [f32]) -> Result<()> {
        let (cx, columns) = (self.simulation.context(), &self.simulation.state.crowd.agents);
        let stat = cx.rulebook.find_stat(name)?;
        ensure!(out.len() >= agents.len(), Buffer, "{} agents need as many floats, not {}", agents.len(), out.len());
        for &agent in agents {
            columns.find(agent)?;
        }
        float_env::standard(|| {
            for (agent, out) in agents.iter().zip(out) {
                let (own, gains) = (&columns.vitals[agent.slot()], columns.stats.row(agent.slot()));
                *out = stat_value(cx.rulebook, cx.unit(own), gains, stat);
            }
        });
        Ok(())
    }

    /// An agent's effects, the oldest first.
    pub fn effects(&self, agent: EntityId) -> Result<impl ExactSizeIterator<Item = EffectInfo<'_>>> {
        let (cx, columns) = (self.simulation.context(), &self.simulation.state.crowd.agents);
        Ok(columns.effects.row(columns.find(agent)?).iter().map(move |held| EffectInfo {
            effect: held.effect.into(),
            name: cx.rulebook.effect(held.effect).name.as_str(),
            source: held.source,
            stacks: held.stacks.into(),
            seconds_left: held.ticks_left(cx.tick).map(|ticks| float_env::standard(|| ticks as f32 * cx.seconds)),
        }))
    }

    /// The zones on the ground: the content's own, and then the others from the oldest.
    pub fn zones(&self) -> impl ExactSizeIterator<Item = ZoneInfo<'_>> {
        let cx = self.simulation.context();
        let (fixed, laid) = (&cx.rulebook.fixed_zones, &self.simulation.state.combat.zones);
        (0..fixed.len() + laid.len()).map(move |at| {
            let zone = fixed.get(at).unwrap_or_else(|| &laid[at - fixed.len()]);
            let rule = &cx.rulebook.zones[zone.rule as usize];
            let left = rule
                .ticks
                .filter(|_| at >= fixed.len())
                .map(|ticks| ticks.saturating_sub(cx.tick.wrapping_sub(zone.began)));
            ZoneInfo {
                name: rule.name.as_str(),
                centre: zone.centre,
                radius: rule.radius,
                team: zone.team as usize,
                seconds_left: left.map(|ticks| float_env::standard(|| ticks as f32 * cx.seconds)),
                c_name: rule.name.as_c_str(),
            }
        })
    }

    /// Writes what a team and its allies know, a byte for each cell of [`Content::fog`](crate::Content::fog), row by
    /// row: 255 for what they see on any floor, 128 for what they have seen, and 0 for the rest.
    pub fn fog(&self, team: usize, out: &mut [u8]) -> Result<()> {
        let (grid, out) = self.fog_cells(team, out)?;
        self.simulation.state.crowd.fog.picture(&self.simulation.context(), &grid, team as u8, out);
        Ok(())
    }

    /// The same for the floor of each cell that is nearest to a height.
    pub fn fog_of_floor(&self, team: usize, height: f32, out: &mut [u8]) -> Result<()> {
        crate::math::check_point("the height", &[height])?;
        let (grid, out) = self.fog_cells(team, out)?;
        let (cx, fog) = (&self.simulation.context(), &self.simulation.state.crowd.fog);
        float_env::standard(|| fog.picture_of_floor(cx, &grid, team as u8, height, out));
        Ok(())
    }

    fn fog_cells<'a>(&self, team: usize, out: &'a mut [u8]) -> Result<(crate::FogGrid, &'a mut [u8])> {
        let Some(grid) = self.content().fog() else { bail!(NotFound, "the content has no fog") };
        item("team", &self.content().teams, team)?;
        let cells = grid.size[0] * grid.size[1];
        ensure!(out.len() >= cells, Buffer, "the fog needs {cells} bytes, but the buffer has {}", out.len());
        Ok((grid, &mut out[..cells]))
    }
}
