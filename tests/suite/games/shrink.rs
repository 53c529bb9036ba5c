//! Takes out of a game all that a finding does not need.

use super::game::Game;
use super::level::Kind;
use throng::Fault;

/// Each is the game with one thing less. A squad is emptied, and keeps its number.
fn simpler(game: &Game) -> Vec<Game> {
    let mut all = Vec::new();
    let mut add = |change: &dyn Fn(&mut Game)| {
        all.push(game.clone());
        change(all.last_mut().unwrap());
    };
    for (at, squad) in game.squads.iter().enumerate().filter(|(_, squad)| squad.count > 0) {
        add(&|game| game.squads[at].count = 0);
        if squad.count > 1 {
            add(&|game| game.squads[at].count /= 2);
        }
    }
    (0..game.deeds.len()).for_each(|at| add(&|game| drop(game.deeds.remove(at))));
    (0..game.level.pieces.len()).for_each(|at| add(&|game| _ = game.level.pieces.remove(at)));
    if game.fog {
        add(&|game| game.fog = false);
    }
    if !matches!(game.level.kind, Kind::Plain | Kind::Shapes) {
        add(&|game| game.level.kind = Kind::Shapes);
    }
    all
}

/// A game in which the referee still finds the fault, and from which nothing more can be taken.
pub fn shrink(mut game: Game, fault: Fault) -> Game {
    let mut first = 0;
    loop {
        // It goes on from where it last had luck, and so tries the same things less often.
        let others = simpler(&game);
        let shows_it = |&at: &usize| others[at].finding(|found| found == fault).is_some();
        let Some(at) = (0..others.len()).map(|at| (first + at) % others.len()).find(shows_it) else { return game };
        (game, first) = (others[at].clone(), at);
    }
}
