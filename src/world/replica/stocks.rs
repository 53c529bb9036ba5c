//! The stocks of goods that a client is told of: those of its own teams and their friends.

use super::frame::Sparse;
use super::view::Sight;
use crate::error::ensure;
use crate::world::simulation::State;
use crate::{Content, Result};

/// By stock, as the rulebook lists them. `None` for one that it has not been told.
#[derive(Default)]
pub(super) struct ToldStocks(Vec<Option<f32>>);

impl ToldStocks {
    pub fn update(&mut self, sight: &Sight, out: &mut Sparse<f32>) {
        let stocks = &sight.cx.rulebook.stocks;
        self.0.resize(stocks.len(), None);
        for ((stock, told), number) in stocks.iter().zip(&mut self.0).zip(0..) {
            let amount = stock.variable.get(&sight.state.globals.variables).float();
            if sight.is_privy_to_team(stock.team) && told.replace(amount) != Some(amount) {
                out.push((number, amount));
            }
        }
    }
}

pub(super) fn check(content: &Content, stocks: &Sparse<f32>) -> Result<()> {
    let is_sound =
        |&(number, amount): &(u32, f32)| (number as usize) < content.rulebook.stocks.len() && amount.is_finite();
    ensure!(stocks.iter().all(is_sound), Format, "a team's stock is corrupt");
    Ok(())
}

pub(super) fn apply(content: &Content, state: &mut State, stocks: &Sparse<f32>) {
    for &(number, amount) in stocks {
        content.rulebook.stocks[number as usize].variable.set(&mut state.globals.variables, amount.into());
    }
}
