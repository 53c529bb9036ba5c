//! Compiles how a unit type fights.

use super::def::{AttackDef, DamageDef, PreferDef, TargetingDef};
use super::{Compiler, LARGEST};
use crate::ValueType::{self, Bool, Float};
use crate::combat::{Attack, Combatant, Flight, Impact, Modifier, Mount, Preference, Side, Stat, Tags, Targeting};
use crate::content::def::UnitDef;
use crate::document::Place;
use crate::error::error;
use crate::expr::{Expr, Symbols};
use crate::machine::Machine;
use crate::math;
use crate::name::Name;
use std::f32::consts::TAU;
use std::sync::Arc;

/// What else a unit type has, that its attacks refer to.
pub(crate) struct Fittings<'a> {
    pub symbols: &'a Symbols,
    /// `None` too if it has one that could not be compiled.
    pub machine: Option<&'a Machine>,
    pub flies: bool,
}

impl Compiler<'_> {
    pub fn combatant(&mut self, def: &UnitDef, fittings: &Fittings, place: &Place) -> Combatant {
        let own_stats = self.amounts(&def.stats, &place.of("stats"));
        let own_stats: Arc<[_]> =
            own_stats.into_iter().map(|(stat, first)| (stat, self.rulebook.stat(stat).bound(first))).collect();
        let listed = def.attacks.iter().enumerate().map(|(at, attack)| (attack, place.of("attacks").of(at)));
        let mut attacks = Vec::<Attack>::new();
        for (attack, place) in listed.chain(def.attack.iter().map(|attack| (attack, place.of("attack")))) {
            let compiled = self.attack(attack, def, fittings, &place);
            let twice = attack.name.is_some() && attacks.iter().any(|other| other.name == compiled.name);
            self.problems.require(&place.of("name"), !twice, "another of its attacks has the same name");
            for &(stat, _) in compiled.costs.iter().filter(|cost| own_stats.iter().all(|own| own.0 != cost.0)) {
                let name = &self.rulebook.stat(stat).name;
                self.problems.add(
                    &place.of("costs"),
                    error!(Format, "the unit has no {name:?} to pay with; add it to its `stats`"),
                );
            }
            attacks.push(compiled);
        }
        let targeting = self.targeting(&def.targeting, fittings.symbols, &place.of("targeting"));
        self.rulebook.spreads_fire |= targeting.spreads;
        let side = attacks.first().map_or(Side::Enemies, |attack| attack.whom.side);
        let element = if fittings.flies { Tags::AIR } else { Tags::GROUND };
        let turrets = attacks.iter().filter(|attack| attack.turret.is_some()).count();
        self.rulebook.has_turrets |= turrets > 0;
        Combatant {
            turrets,
            is_plain: attacks.len() <= 1 && attacks.iter().all(is_plain) && is_undemanding(&targeting),
            side: if attacks.iter().all(|attack| attack.whom.side == side) { side } else { Side::All },
            times_each_attack: attacks.len() > 1
                || turrets > 0
                || attacks.iter().any(|attack| attack.cooldown_ticks > u16::MAX.into()),
            attacks: attacks.into(),
            targeting: Arc::new(targeting),
            tags: self.tags(&def.tags, &place.of("tags")).with(element),
            stunned: false,
            armour: def.armour,
            rate: 1.0,
            size: 1.0,
            damage: Modifier::neutral(Stat::DAMAGE),
            range: Modifier::neutral(Stat::RANGE),
            own_stats,
            own_modifiers: Vec::new(),
            out_of_bounds: None,
            first_effects: self.effects(&def.effects, &place.of("effects")).into(),
            on_death: self.trigger(&def.on_death, &place.of("on_death")).map(Arc::new),
        }
    }

    pub(super) fn expr(&mut self, text: &str, wanted: ValueType, symbols: &Symbols, place: &Place) -> Option<Expr> {
        self.problems.look_up(place, || Expr::compile(text, symbols, Some(wanted), place.site()))
    }

    fn attack(&mut self, def: &AttackDef, unit: &UnitDef, fittings: &Fittings, place: &Place) -> Attack {
        self.problems.require(
            &place.of("min_range"),
            def.min_range < def.range,
            "`min_range` must be less than `range`",
        );
        let can_fly = def.flight == Flight::Homing || def.projectile_speed > 0.0;
        self.problems.require(&place.of("flight"), can_fly, "a missile needs a `projectile_speed`");
        let can_miss = def.flight != Flight::Homing || (def.scatter == 0.0 && def.pierce == 0);
        self.problems.require(
            place,
            can_miss,
            "`scatter` and `pierce` need a `flight` that is \"straight\" or \"ballistic\"",
        );
        self.problems.require(&place.of("fade"), def.fade == 0.0 || def.victims.is_some(), "`fade` needs `victims`");
        let (damage, damage_expr) = match &def.damage {
            Some(DamageDef::Number(damage)) => (Some(*damage), None),
            Some(DamageDef::Expression(text)) => {
                (Some(0.0), self.expr(text, Float, fittings.symbols, &place.of("damage")))
            }
            None => ((def.targets != Side::Friends).then_some(10.0), None),
        };
        let mut bonuses = Vec::new();
        for (tag, &bonus) in &def.bonus {
            let found = math::check_range("a bonus", bonus, 0.0, LARGEST).and_then(|()| self.rulebook.find_tag(tag));
            bonuses.extend(self.problems.check(&place.of("bonus").of(tag), found).map(|tag| (tag, bonus)));
        }
        let windup_ticks = self.ticks(def.windup);
        let cooldown_ticks = self.ticks(def.cooldown).max(windup_ticks);
        let recovery_ticks = def.recovery.map_or(cooldown_ticks.min(2 * windup_ticks), |seconds| self.ticks(seconds));
        Attack {
            name: Name::new(def.name.as_deref().unwrap_or("attack")),
            label: self.label(def.name.as_deref().unwrap_or_default()),
            range: def.range,
            min_range: def.min_range,
            arc_cosine: def.arc.map(|arc| libm::cosf(0.5 * arc)),
            whom: self.whom(def.targets, &def.only, &def.never, place),
            when: def.when.as_ref().and_then(|text| self.expr(text, Bool, fittings.symbols, &place.of("when"))),
            costs: self.amounts(&def.costs, &place.of("costs")),
            windup_ticks: windup_ticks as u16,
            cooldown_ticks,
            recovery_ticks: recovery_ticks.clamp(windup_ticks, u16::MAX.into()) as u16,
            plays: self.played_state(def, unit, fittings.machine, place),
            turret: def.turret.as_ref().map(|turret| Mount {
                rest: turret.yaw,
                half_arc: 0.5 * turret.arc.unwrap_or(TAU),
                turn_step: turret.turn_speed.map_or(TAU, |speed| speed / self.def.tick_rate.unwrap_or(30) as f32),
            }),
            projectile_speed: def.projectile_speed,
            flight: def.flight,
            gravity: def.gravity,
            lead: def.lead,
            scatter: def.scatter,
            pierce: def.pierce,
            missile_radius: def.missile_radius,
            impact: Impact {
                damage,
                damage_type: self.damage_type(&def.damage_type, place),
                bonuses,
                heal: def.heal,
                changes: self.amounts(&def.change, &place.of("change")),
            },
            damage_expr,
            spread: def.spread,
            area: def.area,
            victims: self.spread(def.victims, def.chain, def.area, place),
            fade: def.fade,
            knockback: def.knockback,
            lift: def.lift,
            friendly_fire: def.friendly_fire,
            effects: self.effects(&def.effects, &place.of("effects")),
            zone: self.zone(&def.zone, place),
        }
    }

    fn played_state(
        &mut self,
        def: &AttackDef,
        unit: &UnitDef,
        machine: Option<&Machine>,
        place: &Place,
    ) -> Option<(usize, usize)> {
        let state = def.state.as_ref()?;
        self.problems.require(
            &place.of("state"),
            unit.machine.is_some(),
            format_args!("the unit has no machine to play {state:?} on"),
        );
        let machine = machine?;
        let layer = def.layer.as_ref().map_or(Ok(0), |layer| machine.find_layer(layer));
        let layer = self.problems.check(&place.of("layer"), layer)?;
        Some((layer, self.problems.look_up(&place.of("state"), || machine.find_state(layer, state))?))
    }

    fn targeting(&mut self, def: &TargetingDef, symbols: &Symbols, place: &Place) -> Targeting {
        self.problems.require(place, def.prefer.is_none() || def.score.is_none(), "give `prefer` or `score`, not both");
        self.problems.require(&place.of("fog"), !def.fog || self.def.fog.is_some(), "the content has no `[fog]`");
        let score = def.score.as_ref().and_then(|text| self.expr(text, Float, symbols, &place.of("score")));
        Targeting {
            preference: match (score, def.prefer) {
                (Some(score), _) => Preference::Score(score),
                (None, Some(PreferDef::Weakest)) => Preference::Weakest,
                (None, Some(PreferDef::Nearest) | None) => Preference::Nearest,
            },
            tags: self.tag_list(&def.tags, &place.of("tags")),
            answers: def.answer,
            help: def.help,
            spreads: def.spread,
            leash: def.leash,
            uses_fog: def.fog,
        }
    }
}

fn is_plain(attack: &Attack) -> bool {
    let hits_any_enemy =
        attack.whom.side == Side::Enemies && attack.whom.only == Tags::ANY && attack.whom.never == Tags::default();
    let is_unhindered =
        attack.min_range == 0.0 && attack.arc_cosine.is_none() && attack.when.is_none() && attack.costs.is_empty();
    hits_any_enemy
        && is_unhindered
        && attack.plays.is_none()
        && attack.turret.is_none()
        && attack.cooldown_ticks <= u16::MAX.into()
}

fn is_undemanding(targeting: &Targeting) -> bool {
    let takes_the_nearest = matches!(targeting.preference, Preference::Nearest) && targeting.tags.is_empty();
    takes_the_nearest && !targeting.spreads && !targeting.uses_fog && targeting.leash == 0.0
}
