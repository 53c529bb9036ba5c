//! Checks a machine's definition against a character, and builds the graph.
//!
//! After a problem it carries on with a stand-in, so that one pass finds them all. The result is then thrown away.

use super::blend::Blend;
use super::clips::{ClipFinder, first_known};
use super::def::{BlendDef, ClipDef, LayerDef, MachineDef, Mode, Reference, StateDef, TransitionDef};
use super::graph::{Layer, Machine, Parameter, ParameterType, State, TRIGGER, Tempo, Transition};
use super::motion::{Motion, Scale};
use super::stack::Entry;
use crate::anim::{Character, Footfalls, JointWeights, RootMode};
use crate::document::{Place, Problems, PropertyDef};
use crate::error::{find, unknown};
use crate::expr::{self, Expr, PropertiesBuilder, Property, Symbols};
use crate::name::Name;
use crate::{ValueType, limits};
use glam::Vec2;
use std::collections::BTreeMap;

struct Compiler<'a> {
    def: &'a MachineDef,
    place: &'a Place,
    character: &'a Character,
    scale: Scale,
    problems: &'a mut Problems,
    symbols: Symbols,
    root: Option<(usize, RootMode)>,
    /// The character's clip for each declared one.
    declared: BTreeMap<&'a str, (&'a ClipDef, Option<usize>)>,
    motions: Vec<Motion>,
    /// What each motion was made from.
    sources: Vec<(String, Treatment)>,
    /// The feet of the first planted motion, with which the others fall in.
    footfalls: Option<Footfalls>,
    labels: Vec<Name>,
}

/// What is done to a clip to make a motion of it.
#[derive(Clone, Copy, PartialEq)]
struct Treatment {
    additive: Option<Reference>,
    plant: bool,
}

impl MachineDef {
    pub fn compile(&self, character: &Character, scale: Scale, place: &Place, problems: &mut Problems) -> Machine {
        let mut declared = BTreeMap::new();
        let mut finder = ClipFinder::default();
        let mut lacks_idle = false;
        for (key, clip) in &self.clips {
            let found = finder.find(character, key, clip);
            // Every role fails for the same reason, which is reported once.
            let repeats = found.is_err() && clip.role.is_some() && std::mem::replace(&mut lacks_idle, true);
            let found = if repeats { None } else { problems.check(&place.of("clips").of(key).of("names"), found) };
            declared.insert(key.as_str(), (clip, found));
        }
        let root = self.root_motion.as_ref().and_then(|root| {
            let joint = first_known("joint", root.joint.as_slice(), character.skeleton().names());
            Some((problems.check(&place.of("root_motion").of("joint"), joint)?, root.mode))
        });
        let mut compiler = Compiler {
            def: self,
            place,
            character,
            scale,
            problems,
            root,
            declared,
            symbols: Symbols::default(),
            motions: Vec::new(),
            sources: Vec::new(),
            footfalls: None,
            labels: Vec::new(),
        };
        let parameters = compiler.parameters();
        let mut layers = vec![compiler.layer("base", (&self.default, &self.states, &self.transitions), None, place)];
        for (index, layer) in self.layers.iter().enumerate() {
            let place = place.of("layers").of(index);
            let fresh = layers.iter().all(|known| known.name.as_str() != layer.name);
            compiler.problems.require(
                &place.of("name"),
                fresh,
                format_args!("layer {:?} is defined twice", layer.name),
            );
            layers.push(compiler.upper_layer(layer, &place));
        }
        Machine {
            skeleton: character.skeleton().clone(),
            triggers: (0..parameters.len())
                .filter(|&at| parameters[at].parameter_type == ParameterType::Trigger)
                .collect(),
            parameters,
            layers,
            labels: compiler.labels,
            motions: compiler.motions,
            overflow: self.overflow,
            has_root_motion: root.is_some(),
            warnings: finder.warnings,
            clips_by_role: finder.by_role,
        }
        .with_short_cuts()
    }
}

impl Compiler<'_> {
    fn parameters(&mut self) -> Vec<Parameter> {
        let place = self.place.of("parameters");
        let few = self.def.parameters.len() <= limits::VARIABLES;
        self.problems.require(&place, few, format_args!("a machine may have at most {} parameters", limits::VARIABLES));
        let mut parameters = Vec::new();
        for (index, (name, def)) in self.def.parameters.iter().take(limits::VARIABLES).enumerate() {
            let (place, parameter_type) = (place.of(name), def.parameter_type);
            self.problems.require(
                &place,
                expr::is_identifier(name),
                format_args!("{name:?} is not a name that an expression can use"),
            );
            let flag = if parameter_type == ParameterType::Trigger { TRIGGER } else { 0 };
            self.symbols.add(name, parameter_type.value_type(), index as u32 | flag);
            let default = def.default.as_ref().map(|value| value.constant(Some(parameter_type.value_type())));
            let default = default.and_then(|value| self.problems.check(&place.of("default"), value));
            let default = default.map_or(0, |value| parameter_type.word(value.raw()));
            parameters.push(Parameter { name: Name::new(name), parameter_type, default });
        }
        parameters
    }

    fn upper_layer(&mut self, def: &LayerDef, place: &Place) -> Layer {
        let mut layer = self.layer(&def.name, (&def.default, &def.states, &def.transitions), def.additive, place);
        layer.weight = def.weight.unwrap_or(1.0);
        if !def.mask.is_empty() {
            let skeleton = self.character.skeleton();
            let mut given = vec![None; skeleton.joint_count()];
            for (name, weight) in &def.mask {
                if let Some(joint) = self.problems.look_up(&place.of("mask").of(name), || skeleton.find(name)) {
                    given[joint] = Some(weight.0);
                }
            }
            let weights: Vec<f32> =
                (0..given.len()).map(|joint| skeleton.lineage(joint).find_map(|at| given[at]).unwrap_or(0.0)).collect();
            layer.root_weight = self.root.map_or(0.0, |(joint, _)| weights[joint]);
            layer.mask = Some(JointWeights::new(&weights));
        }
        layer
    }

    fn layer(
        &mut self,
        name: &str,
        graph: (&Option<String>, &[StateDef], &[TransitionDef]),
        additive: Option<Reference>,
        place: &Place,
    ) -> Layer {
        let (default, defs, transitions) = graph;
        self.problems.require_distinct(&place.of("states"), "state", defs.iter().map(|state| state.name.as_str()));
        let state_named = |problems: &mut Problems, name: &str, place: Place| {
            problems.look_up(&place, || find("state", name, defs.iter().map(|state| &state.name))).unwrap_or(0)
        };
        let (mut any_state, mut leaving) = (Vec::new(), vec![Vec::new(); defs.len()]);
        for (index, def) in transitions.iter().enumerate() {
            let place = place.of("transitions").of(index);
            let when = def.when.as_ref().map(|text| Expr::compile(text, &self.symbols, Some(ValueType::Bool), 0));
            let transition = Transition {
                to: state_named(self.problems, &def.to, place.of("to")) as u16,
                when: when.and_then(|when| self.problems.check(&place.of("when"), when)),
                duration: def.duration.unwrap_or(0.2),
                offset: def.offset,
                exit_time: def.exit_time,
                interrupt: def.interrupt,
                to_self: def.to_self,
                always: def.always,
            };
            for from in def.from.as_slice() {
                self.problems.require(
                    &place.of("always"),
                    !def.always,
                    "only a transition without `from` can be marked `always`",
                );
                leaving[state_named(self.problems, from, place.of("from"))].push(transition.clone());
            }
            any_state.extend(Some(transition).filter(|_| def.from.as_slice().is_empty()));
        }
        let state = |(index, (def, transitions))| self.state(def, transitions, additive, &place.of("states").of(index));
        Layer {
            name: Name::new(name),
            states: defs.iter().zip(leaving).enumerate().filter_map(state).collect(),
            weight: 1.0,
            additive: additive.is_some(),
            mask: None,
            root_weight: 1.0,
            default: default.as_ref().map_or(0, |name| state_named(self.problems, name, place.of("default")) as u16),
            any_state,
        }
    }

    fn state(
        &mut self,
        def: &StateDef,
        transitions: Vec<Transition>,
        additive: Option<Reference>,
        place: &Place,
    ) -> Option<State> {
        let mut properties = PropertiesBuilder::default();
        let tempos =
            [def.speed.is_some(), def.pace.is_some(), def.reach.is_some()].into_iter().filter(|&given| given).count();
        self.problems.require(place, tempos <= 1, "give at most one of `speed`, `pace` and `reach`");
        let (key, value) = match (&def.speed, &def.pace, &def.reach) {
            (_, _, Some(reach)) => ("reach", &reach.after),
            (_, Some(pace), _) => ("pace", pace),
            (speed, ..) => ("speed", speed.as_ref().unwrap_or(&PropertyDef::Float(1.0))),
        };
        let tempo_value = self.property(value, &mut properties, &place.of(key));
        let start = def.start.as_ref().map(|start| start.compile(&self.symbols, Some(ValueType::Float), place));
        let start = start.and_then(|start| self.problems.check(&place.of("start"), start));
        self.problems.require(
            place,
            def.clip.is_some() != def.blend.is_some(),
            "a state needs either `clip` or `blend`",
        );
        let can_plant = def.pace.is_some() && def.mode == Mode::Loop && additive.is_none();
        self.problems.require(
            &place.of("plant"),
            can_plant || !def.plant,
            "`plant` needs a looping state that has `pace`, in a layer that is not additive",
        );
        let treatment = Treatment { additive, plant: def.plant };
        let blend = match &def.blend {
            Some(blend) => self.blend(blend, &mut properties, treatment, &place.of("blend"))?,
            None => Blend::Single(self.motion(def.clip.as_ref()?, treatment, &place.of("clip"))?),
        };
        let motions = blend.motions();
        let mut tempo = Tempo::Speed;
        if let Some(reach) = &def.reach {
            let events = || motions.iter().flat_map(|&motion| &self.motions[motion].events);
            let found = events().find(|event| self.labels[event.1].as_str() == reach.event).map(|event| event.0);
            let found = found.ok_or_else(|| {
                unknown("this state's event", &reach.event, events().map(|event| &self.labels[event.1]))
            });
            let time = self.problems.check(&place.of("reach").of("event"), found)?;
            self.problems.require(
                &place.of("reach").of("event"),
                time > 0.0,
                "an event at the very start cannot set a speed",
            );
            tempo = Tempo::Reach(time);
        } else if def.pace.is_some() {
            tempo = Tempo::Pace;
            for &motion in &motions {
                self.set_stride(motion);
            }
        }
        Some(State {
            name: Name::new(&def.name),
            mode: if motions.iter().all(|&motion| self.motions[motion].duration == 0.0) {
                Mode::Clamp
            } else {
                def.mode
            },
            has_events: motions.iter().any(|&motion| !self.motions[motion].events.is_empty()),
            properties: self.problems.check(place, properties.build())?,
            blend_places: blend.offsets().map(|offset| offset.map_or(0, |offset| Entry::place(offset) as u8)),
            stay: None,
            cruise: None,
            blend,
            tempo,
            tempo_value,
            start,
            transitions,
        })
    }

    fn set_stride(&mut self, motion: usize) {
        let (name, treatment) = &self.sources[motion];
        let motion = &mut self.motions[motion];
        match self.declared.get(name.as_str()).and_then(|(clip, _)| clip.ground_speed) {
            Some(speed) => motion.stride = speed * motion.duration * self.scale.unit,
            None if treatment.plant || motion.stride > 0.0 => {}
            None => motion.measure_stride(self.character.skeleton(), self.scale),
        }
    }

    fn property(&mut self, def: &PropertyDef, into: &mut PropertiesBuilder, place: &Place) -> Property {
        self.problems.check(place, def.bind(into, &self.symbols, ValueType::Float, place)).unwrap_or_default()
    }

    fn blend(
        &mut self,
        def: &BlendDef,
        properties: &mut PropertiesBuilder,
        treatment: Treatment,
        place: &Place,
    ) -> Option<Blend> {
        let x = self.property(&def.x, properties, &place.of("x"));
        let y = def.y.as_ref().map(|y| self.property(y, properties, &place.of("y")));
        let mut points = Vec::<(Vec2, usize)>::new();
        for (index, motion) in def.motions.iter().enumerate() {
            let (place, point) = (place.of("motions").of(index), Vec2::new(motion.x, motion.y.unwrap_or(0.0)));
            self.problems.require(
                &place,
                motion.y.is_some() == y.is_some(),
                "a motion has `y` exactly when its blend does",
            );
            self.problems.require(
                &place,
                points.iter().all(|known| known.0.distance(point) > 1e-6),
                "another motion lies at the same point",
            );
            points.extend(self.motion(&motion.clip, treatment, &place.of("clip")).map(|motion| (point, motion)));
        }
        if points.is_empty() {
            return None;
        }
        Some(match y {
            Some(y) => Blend::Plane([x, y], points),
            None => {
                points.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
                Blend::Line(x, points.into_iter().map(|(point, motion)| (point.x, motion)).collect())
            }
        })
    }

    fn motion(&mut self, name: &str, treatment: Treatment, place: &Place) -> Option<usize> {
        if let Some(known) = self.sources.iter().position(|source| (source.0.as_str(), source.1) == (name, treatment)) {
            return Some(known);
        }
        let declared = self.declared.get(name).copied();
        let clip = match declared {
            Some((_, clip)) => clip?,
            None => {
                let known = self.declared.keys().copied().chain(self.character.clips().iter().map(|clip| clip.name()));
                let explain = |error| if name.starts_with('#') { error } else { unknown("clip", name, known) };
                self.problems.look_up(place, || self.character.find_clip(name).map_err(explain))?
            }
        };
        let mut motion = Motion::new(self.character, clip, self.root, treatment.additive);
        if let Some((def, _)) = declared {
            motion.annotate(def, &mut self.labels, &self.place.of("clips").of(name), self.problems);
        }
        if treatment.plant {
            motion.plant(self.character.skeleton(), self.scale, &mut self.footfalls);
        }
        self.motions.push(motion);
        self.sources.push((name.into(), treatment));
        Some(self.motions.len() - 1)
    }
}
