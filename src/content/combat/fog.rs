//! Lays out the cells of the fog of war.

use super::def::FogDef;
use crate::combat::fog::FogGrid;
use crate::error::{bail, ensure};
use crate::{Content, Result, limits, math};

pub(crate) fn fog_grid(def: &FogDef, content: &Content) -> Result<FogGrid> {
    let (origin, metres) = match (def.size, content.ground()) {
        (Some(size), _) => (def.origin, size),
        (None, Some(ground)) => (ground.origin(), ground.size().map(|cells| cells as f32 * ground.cell_size())),
        (None, None) => bail!(Format, "on an open plain, fog needs a `size`"),
    };
    math::check_point("its origin", &origin)?;
    let cell_size = def.cell_size.unwrap_or(2.0);
    let size = metres.map(|metres| (metres / cell_size).ceil() as usize);
    let most = limits::GROUND_SIDE;
    ensure!(
        size.iter().all(|side| (1..=most).contains(side)),
        Limit,
        "fog must have from 1 to {most} cells along a side, not {size:?}"
    );
    let longest = FogGrid::LONGEST_SIGHT as f32 * cell_size;
    for (unit, name) in content.units.iter().zip(content.units()) {
        ensure!(
            unit.sight <= longest,
            Limit,
            "unit {name:?} sees further than {longest} m, which is 64 cells; use a larger `cell_size`"
        );
    }
    Ok(FogGrid { origin, cell_size, size })
}
