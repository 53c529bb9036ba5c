//! The feeds of all of a server's clients.

use super::census::Census;
use super::chart::Chart;
use super::feed::{Feed, Source};
use super::happenings::Watch;
use super::outfit::Gauges;
use super::scenery::Scenery;
use super::view::{Sight, Viewpoint};
use crate::error::{bail, ensure};
use crate::{Command, Content, Filter, RayHit, Result, World, float_env, lanes, limits, math};
use std::sync::Arc;

pub(crate) struct Feeds {
    content: Arc<Content>,
    /// These two are by player.
    feeds: Vec<Option<Feed>>,
    pub viewpoints: Vec<Viewpoint>,
    /// A bit for each whose feed has had no scenery yet.
    newcomers: u64,
    watch: Watch,
    census: Census,
    gauges: Vec<Gauges>,
    scenery: Scenery,
    chart: Chart,
    shared: Vec<String>,
    /// The last that it has seen.
    tick: u64,
}

impl Feeds {
    pub fn new(world: &World) -> Self {
        Self {
            content: world.content().clone(),
            feeds: (0..limits::PLAYERS).map(|_| None).collect(),
            viewpoints: vec![Viewpoint::default(); limits::PLAYERS],
            newcomers: 0,
            watch: Watch::default(),
            census: Census::default(),
            gauges: Gauges::of(world.content()),
            scenery: Scenery::default(),
            chart: Chart::default(),
            shared: Vec::new(),
            tick: world.tick(),
        }
    }

    /// Whether the world still has the content that it was made for. Nothing else may be called if it has not.
    pub fn fits(&self, world: &World) -> bool {
        Arc::ptr_eq(&self.content, world.content())
    }

    pub fn share(&mut self, name: &str) -> Result<()> {
        limits::check_game_name(name)?;
        if let Err(place) = self.shared.binary_search_by_key(&name, String::as_str) {
            ensure!(
                self.shared.len() < limits::GAME_NAMES,
                Limit,
                "at most {} names can be shared",
                limits::GAME_NAMES
            );
            self.shared.insert(place, name.into());
        }
        Ok(())
    }

    pub fn open(&mut self, player: u32) {
        self.feeds[player as usize] = Some(Feed::default());
        self.newcomers |= 1 << player;
    }

    pub fn close(&mut self, player: u32) {
        self.feeds[player as usize] = None;
        self.watch.forget(player);
    }

    pub fn backlog(&self, player: u32) -> usize {
        self.feeds[player as usize].as_ref().map_or(0, Feed::backlog)
    }

    /// Queues a client's commands for the next tick.
    pub fn submit(world: &mut World, player: u32, mut commands: Vec<Command>) -> Result<()> {
        float_env::standard(|| super::orders::censor(world, player, &mut commands));
        world.submit(world.tick(), player, 0, commands)
    }

    /// Comes after each tick, and writes a frame for each player whose bit is set in `due`.
    pub fn write(&mut self, world: &World, due: u64, mut send: impl FnMut(u32, &[u8])) {
        let (simulation, state) = (&world.simulation, &world.simulation.state);
        if std::mem::replace(&mut self.tick, state.tick) + 1 != state.tick {
            self.feeds.iter_mut().flatten().for_each(Feed::skip_ahead);
        }
        float_env::standard(|| {
            self.watch.note_tick(world, &mut self.feeds);
            self.feeds.iter_mut().flatten().for_each(|feed| feed.note_tick(state.tick));
            if due == 0 {
                return;
            }
            self.write_scenery(world, due);
            self.chart.follow(simulation);
            for viewpoint in &mut self.viewpoints {
                if let Some(slot) = state.crowd.agents.slot(viewpoint.follows) {
                    viewpoint.centre = state.crowd.agents.bodies[slot].feet().into();
                }
            }
            let cx = &simulation.context();
            self.census.take(cx, &state.crowd.agents, &self.viewpoints, due);
            let census = &self.census;
            let source =
                &Source { content: &self.content, gauges: &self.gauges, shared: &self.shared, chart: &self.chart };
            let all = (0..).zip(self.feeds.iter_mut().zip(&self.viewpoints));
            cx.workers.for_each(all.filter(|(player, _)| due >> player & 1 != 0), |(player, (feed, viewpoint))| {
                if let Some(feed) = feed {
                    feed.write(source, &Sight::new(cx, state, player, *viewpoint), census.near(player));
                }
            });
        });
        for player in lanes::each(due) {
            let Some(feed) = &self.feeds[player] else { continue };
            feed.left.iter().for_each(|agent| self.watch.remove(player as u32, agent.slot()));
            feed.arrived.iter().for_each(|agent| self.watch.add(state, player as u32, agent.slot()));
            send(player as u32, &feed.bytes);
        }
    }

    fn write_scenery(&mut self, world: &World, due: u64) {
        let follow = |scenery: &mut Scenery| scenery.follow(&self.content, &world.simulation.state, &self.shared);
        let changes = follow(&mut self.scenery);
        let all = (self.newcomers & due != 0).then(|| follow(&mut Scenery::default())).flatten();
        for (player, feed) in self.feeds.iter_mut().enumerate() {
            let news = match (self.newcomers >> player & 1 != 0, due >> player & 1 != 0) {
                (false, _) => &changes,
                (true, true) => &all,
                (true, false) => &None,
            };
            if let (Some(feed), Some(bytes)) = (feed, news) {
                feed.scenery.push(bytes.clone().into());
            }
        }
        self.newcomers &= !due;
    }

    /// `moment` is in ticks.
    pub fn raycast(
        &self,
        world: &World,
        player: u32,
        moment: f64,
        [from, to]: [[f32; 3]; 2],
        filter: Filter,
        walls: bool,
    ) -> Result<Option<RayHit>> {
        math::check_point("an end of the ray", [from, to].as_flattened())?;
        world.check_filter(&filter)?;
        let Some(feed) = &self.feeds[player as usize] else { bail!(NotFound, "player {player} is no client") };
        let (cx, crowd) = (&world.simulation.context(), &world.simulation.state.crowd);
        Ok(float_env::standard(|| {
            let seen = feed.history.at(moment, cx.seconds).map(|own| (own.agent, own.point, own.facing));
            crowd.cast_among(cx, seen, from.into(), to.into(), &filter, walls)
        }))
    }
}
