//! Whom an agent takes as its target. `docs/combat.md` has the rules.

use super::Seeker;
use crate::agents::{Fight, FightFlags};
use crate::behaviour::scope::AgentScope;
use crate::combat::{Attack, Mark, Preference, Tags};
use crate::spatial::{Search, Sought};
use crate::{EntityId, math};
use glam::Vec3Swizzles;

/// A new target must be nearer than this share of the old one's distance, or the second for one who is held up.
const FICKLE: f32 = 0.8;
const FICKLE_HELD_UP: f32 = 0.95;
/// A target has stayed where it was seen while it is within so many metres of there.
const STAYED: f32 = 2.0;
/// A preference is weighed over so many of the nearest.
const WEIGHED: usize = 32;
/// One that spreads its fire picks any of so many of the nearest.
const SPREAD_OVER: usize = 8;
/// One that has no shot at whom it would pick tries so many of the nearest.
const TRIED_FOR_A_SHOT: usize = 8;
/// Seconds for which an agent goes after an attacker that is beyond its sight.
const GRUDGE_SECONDS: f32 = 8.0;

impl Seeker<'_> {
    /// `has_target` says whether its present one still stands. Only one that `has_cause`, since it has been told to
    /// search or has a target, turns on an attacker whom it does not see.
    pub(super) fn choose(&self, fight: &Fight, has_target: bool, has_cause: bool) -> EntityId {
        let present = has_target.then(|| fight.target.slot());
        let found = if self.unit.combatant.is_plain {
            self.nearest(present, None, |_| true)
        } else {
            let preferred = self.unit.combatant.targeting.tags.iter().map(|&tags| Some(tags));
            preferred.chain([None]).find_map(|tags| self.best(fight, present, tags))
        };
        // Aiming finds out when it has lost the shot that it had at its present target.
        let has_shot = |found: usize| Some(found) == present && fight.has(FightFlags::IN_RANGE);
        let instead =
            found.filter(|&found| !has_shot(found) && self.lacks_shot_at(found)).and_then(|_| self.with_a_shot());
        let is_hopeless = |other: usize| !has_shot(other) && self.has_nowhere_to_shoot_from(other);
        let found =
            instead.or_else(|| found.or_else(|| self.one_to_back_away_from()).filter(|&other| !is_hopeless(other)));
        if let Some(slot) = found.or_else(|| self.provoker().filter(|_| has_cause)) {
            return self.stage.around.vitals[slot].id(slot);
        }
        let is_ordered = has_target && self.lock.is_chasing() && fight.target == { self.lock.target };
        if is_ordered || present.is_some_and(|target| self.is_going_round_to(target, fight)) {
            fight.target
        } else {
            EntityId::NONE
        }
    }

    /// Whether it has lost sight of a target only by taking the way that leads there. If it gave up for that, it would turn
    /// back, see the target again, and go to and fro for ever.
    #[inline(always)]
    fn is_going_round_to(&self, target: usize, fight: &Fight) -> bool {
        let Self { stage, slot, .. } = *self;
        stage.routes.row_or_empty(slot).first().is_some_and(|route| {
            let is_where_it_was = route.goal().xz().distance(fight.last_known) < STAYED;
            route.leads_round() && route.is_promising() && is_where_it_was
        }) && self.considers(target, None)
            && self.can_engage(target)
    }

    /// Whether it can hit another, or walk to where it could. One without an attack minds any enemy.
    fn can_engage(&self, other: usize) -> bool {
        let (cx, combatant, figure) = (self.stage.cx, &self.unit.combatant, self.stage.around.figure(other));
        !combatant.is_armed()
            || self.attacks().any(|(_, attack)| {
                let range = combatant.range_of(attack);
                (combatant.is_plain || (self.suits(attack, other) && !self.is_too_close(attack, figure)))
                    && (cx.is_within(self.own, figure, range) || cx.can_close_in(self.own, attack, figure))
            })
    }

    /// Whether another is within range, but only of attacks whose missiles would not arrive.
    #[inline(always)]
    fn lacks_shot_at(&self, other: usize) -> bool {
        let is_stopped =
            |attack: &Attack| attack.flies_freely() && self.is_in_range(attack, self.stage.around.figure(other));
        self.stage.cx.terrain.is_some()
            && self.attacks().any(|(_, attack)| is_stopped(attack))
            && !self.can_hit_from_here(other)
    }

    /// Whether it is near another, but has a least range or flies, and finds no place from which its missile would arrive.
    #[inline(always)]
    fn has_nowhere_to_shoot_from(&self, other: usize) -> bool {
        let (cx, figure) = (self.stage.cx, self.stage.around.figure(other));
        let is_hopeless = |(_, attack): (usize, &Attack)| {
            attack.flies_freely()
                && (attack.min_range > 0.0 || self.unit.flies())
                && cx.is_within(self.own, figure, self.unit.combatant.range_of(attack))
                && !(self.is_in_range(attack, figure) && self.has_shot(attack, figure))
                && cx.vantage(self.own, attack, Mark::of(figure)).is_none()
        };
        cx.terrain.is_some() && self.unit.combatant.is_armed() && self.attacks().all(is_hopeless)
    }

    /// The nearest whom it can hit from where it stands.
    #[inline(never)]
    fn with_a_shot(&self) -> Option<usize> {
        let Self { stage, own, unit, .. } = *self;
        let mut viewer = unit.line_of_sight.then(|| stage.cx.viewer(own));
        let is_candidate = |other: usize| {
            let figure = stage.around.figure(other);
            self.considers(other, None)
                && self.attacks().any(|(_, attack)| self.is_in_range(attack, figure))
                && viewer.as_mut().is_none_or(|viewer| viewer.sees(figure))
        };
        let nearest =
            stage.index.several_nearest(self.search(unit.search_radius(), None), TRIED_FOR_A_SHOT, is_candidate);
        nearest.iter().map(|found| found.1).find(|&other| self.can_hit_from_here(other))
    }

    /// The nearest who is within its least range, if it can walk.
    #[inline(always)]
    fn one_to_back_away_from(&self) -> Option<usize> {
        let Self { stage, own, unit, .. } = *self;
        let least = self.attacks().map(|(_, attack)| attack.min_range).fold(0.0, math::max);
        if least == 0.0 || unit.gait.speed == 0.0 {
            return None;
        }
        let is_too_close = |other: usize| {
            let figure = stage.around.figure(other);
            self.considers(other, None)
                && self.attacks().any(|(_, attack)| self.suits(attack, other) && self.is_too_close(attack, figure))
                && (!unit.line_of_sight || stage.cx.sees(own, figure))
        };
        let radius = math::min(least + unit.radius + stage.index.largest_radius(), unit.search_radius());
        stage.index.several_nearest(self.search(radius, None), 1, is_too_close).first().map(|found| found.1)
    }

    /// From its centre to another's, or to the wall of a building.
    #[inline(always)]
    fn distance_to(&self, other: usize) -> f32 {
        let (cx, figure, feet) = (self.stage.cx, self.stage.around.figure(other), self.own.body.feet());
        let is_building = cx.unit(figure.vitals).footprint.is_some();
        feet.xz().distance(if is_building { cx.nearest_point(figure, feet).xz() } else { figure.body.position })
    }

    /// A building whose wall is within its sight, though its centre need not be.
    #[inline(never)]
    fn building_in_sight(&self, suits: &mut dyn FnMut(usize) -> bool) -> Option<usize> {
        let Self { stage, unit, .. } = *self;
        let search = self.search(unit.search_radius() + stage.building_reach, None);
        let search = Search { sought: search.sought.buildings(), ..search };
        let is_in_sight = |other: usize| self.distance_to(other) < unit.search_radius() && suits(other);
        stage.index.several_nearest(search, 1, is_in_sight).first().map(|found| found.1)
    }

    /// The nearest that it sees, can engage and `accept` takes, unless the present one is nearly as near.
    #[inline(always)]
    fn nearest(&self, present: Option<usize>, tags: Option<Tags>, accept: impl Fn(usize) -> bool) -> Option<usize> {
        let Self { stage, slot, own, unit, .. } = *self;
        let teams = unit.combatant.teams_sought(stage.cx, own.vitals);
        let mut viewer = unit.line_of_sight.then(|| stage.cx.viewer(own));
        let mut suits = |other: usize| {
            other != slot
                && accept(other)
                && viewer.as_mut().is_none_or(|viewer| viewer.sees(stage.around.figure(other)))
                && self.can_engage(other)
        };
        let kept = present.and_then(|target| {
            let distance = self.distance_to(target);
            let sought = stage.around.vitals[target].team_bit() & teams != 0;
            (sought && distance <= unit.search_radius() && suits(target)).then_some((target, distance))
        });
        let share = if stage.maneuvers[slot].held_ticks == 0 { FICKLE } else { FICKLE_HELD_UP };
        let radius = kept.map_or(unit.search_radius(), |(_, distance)| share * distance);
        let search = self.search(radius, tags);
        let prospects = &mut *self.prospects.borrow_mut();
        let found = 'search: {
            if prospects.are_needed
                && let Some(found) = prospects.nearest(self, search, &mut suits)
            {
                break 'search found;
            }
            // Mostly the nearest of all will do, and telling whether one suits is slow.
            let first = stage.index.nearest(search);
            if first.is_none_or(&mut suits) {
                break 'search first;
            }
            let is_cut_off = first.is_some_and(|first| accept(first) && !self.can_engage(first));
            let among_prospects = is_cut_off.then(|| prospects.nearest(self, search, &mut suits)).flatten();
            among_prospects
                .unwrap_or_else(|| stage.index.several_nearest(search, 1, &mut suits).first().map(|found| found.1))
        };
        let found = found.or(kept.map(|(target, _)| target));
        found.or_else(|| (stage.building_reach > 0.0).then(|| self.building_in_sight(&mut suits))?)
    }

    /// For those with one of `tags`, or for all whom it could attack.
    #[inline(always)]
    pub(super) fn search(&self, radius: f32, tags: Option<Tags>) -> Search {
        let (cx, own) = (self.stage.cx, self.own);
        let all = if cx.quick_paths {
            self.unit.combatant.sought(cx, own.vitals)
        } else {
            Sought::teams(self.unit.combatant.teams_sought(cx, own.vitals))
        };
        let sought = tags.filter(|_| cx.quick_paths).map_or(all, |tags| all.tagged(tags));
        Search { level: cx.level, seeker: self.slot, from: own.body.position, radius, sought }
    }

    /// What can be told of a candidate without a look at the ground.
    #[inline(always)]
    pub(super) fn considers(&self, other: usize, tags: Option<Tags>) -> bool {
        let Self { stage, slot, own, unit, .. } = *self;
        let (figure, combatant) = (stage.around.figure(other), &unit.combatant);
        let targeting = &*combatant.targeting;
        let range = || combatant.attacks.last().map_or(0.0, |attack| combatant.range_of(attack));
        other != slot
            && tags.is_none_or(|tags| stage.cx.unit(figure.vitals).combatant.tags.meets(tags))
            && !(targeting.spreads && stage.incoming.dooms(stage.around.vitals, other))
            && (!targeting.uses_fog || stage.fog.shows(stage.cx, own.vitals.team, figure))
            && (targeting.leash == 0.0 || self.is_within_leash(other, range()))
            && (!combatant.is_armed() || self.attacks().any(|(_, attack)| self.suits(attack, other)))
    }

    /// The one that it likes best of those with one of `tags`, or of all.
    #[inline(never)]
    fn best(&self, fight: &Fight, present: Option<usize>, tags: Option<Tags>) -> Option<usize> {
        let Self { stage, own, unit, .. } = *self;
        let targeting = &*unit.combatant.targeting;
        let considers = |other: usize| self.considers(other, tags);
        let most = match targeting.preference {
            Preference::Nearest if !targeting.spreads => return self.nearest(present, tags, considers),
            Preference::Nearest => SPREAD_OVER,
            Preference::Weakest | Preference::Score(_) => WEIGHED,
        };
        let mut candidates = stage.index.several_nearest(self.search(unit.search_radius(), tags), most, considers);
        let there_are_more = candidates.len() == most;
        for (score, other) in &mut candidates {
            *score = self.score(fight, *other);
        }
        // The sort is stable, so the nearer of two equals wins.
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut viewer = unit.line_of_sight.then(|| stage.cx.viewer(own));
        let mut suits = |other: usize| {
            viewer.as_mut().is_none_or(|viewer| viewer.sees(stage.around.figure(other))) && self.can_engage(other)
        };
        match candidates.iter().map(|candidate| candidate.1).find(|&other| suits(other)) {
            None if there_are_more => self.nearest(present, tags, considers),
            None if stage.building_reach > 0.0 => self.building_in_sight(&mut |other| considers(other) && suits(other)),
            found => found,
        }
    }

    pub(super) fn score(&self, fight: &Fight, other: usize) -> f32 {
        let Self { stage, slot, own, unit, .. } = *self;
        let vitals = &stage.around.vitals[other];
        match &unit.combatant.targeting.preference {
            // Each pair has its own number, so that an agent stays with its pick.
            Preference::Nearest => math::fraction(math::mix(own.vitals.id(slot).to_bits(), vitals.id(other).to_bits())),
            Preference::Weakest => -vitals.health,
            Preference::Score(expr) => {
                let supposed = Fight { target: vitals.id(other), ..*fight };
                expr.eval(&AgentScope::new(&stage.around, slot, &supposed)).float()
            }
        }
    }

    /// The enemy that has lately attacked it, a friend who called it, or those whom it protects.
    #[inline(always)]
    pub(super) fn grudge(&self) -> Option<usize> {
        let Self { stage, slot, own, .. } = *self;
        let (cx, wound) = (stage.cx, &stage.around.wounds[slot]);
        let is_fresh = wound.was_provoked_within(cx, GRUDGE_SECONDS);
        let attacker = is_fresh.then(|| stage.around.exposed(wound.attacker))??;
        (stage.around.vitals[attacker].team_bit() & cx.enemies(own.vitals) != 0).then_some(attacker)
    }

    /// The same, if it may go after that and can get at it.
    #[inline(always)]
    pub(super) fn provoker(&self) -> Option<usize> {
        self.grudge().filter(|&other| self.is_within_leash(other, self.unit.search_radius()) && self.can_engage(other))
    }
}
