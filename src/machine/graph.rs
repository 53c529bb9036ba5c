//! A compiled machine: immutable, and shared by all its instances.

use super::blend::Blend;
use super::choice::Stay;
use super::cruise::Cruise;
use super::def::{Interrupt, MachineDef, Mode, Overflow};
use super::motion::{Motion, Scale};
use super::stack::Entry;
use crate::anim::{Character, JointWeights, Skeleton};
use crate::document::{Document, Place, Problems, Report};
use crate::error::{find, item};
use crate::expr::{Expr, Properties, Property, Scope};
use crate::name::Name;
use crate::value::Raw;
use crate::{Result, ValueType, files, float_env, limits};
use std::sync::Arc;

/// The type of a machine's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParameterType {
    /// A 32-bit float.
    Float,
    /// A 32-bit integer.
    Int,
    /// True or false.
    Bool,
    /// A bool that is cleared by the next update.
    Trigger,
}

impl ParameterType {
    pub(crate) fn value_type(self) -> ValueType {
        match self {
            Self::Float => ValueType::Float,
            Self::Int => ValueType::Int,
            Self::Bool | Self::Trigger => ValueType::Bool,
        }
    }

    /// The word that stores a value. A trigger has a bit for each layer that has yet to see it.
    #[inline(always)]
    pub(crate) fn word(self, value: Raw) -> u32 {
        if self == Self::Trigger { value.word() * 0xff } else { value.word() }
    }
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: Name,
    pub parameter_type: ParameterType,
    pub default: u32,
}

/// The parameters as one layer sees them.
pub(super) struct Parameters<'a> {
    pub words: &'a [u32],
    pub layer: usize,
}

/// Marks the symbol of a trigger.
pub(super) const TRIGGER: u32 = 1 << 16;

impl Scope for Parameters<'_> {
    #[inline(always)]
    fn input(&self, id: u32) -> Raw {
        let word = self.words[id as u16 as usize];
        Raw::from_word(if id & TRIGGER != 0 { word >> self.layer & 1 } else { word })
    }
}

/// How a state's one latent number sets its rate.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tempo {
    Speed,
    Pace,
    /// The normalised time to reach.
    Reach(f32),
}

#[derive(Debug)]
pub(crate) struct State {
    pub name: Name,
    pub(super) blend: Blend,
    pub(super) mode: Mode,
    pub(super) tempo: Tempo,
    pub(super) tempo_value: Property,
    pub(super) properties: Properties,
    pub(super) start: Option<Expr>,
    pub(super) has_events: bool,
    pub(super) transitions: Vec<Transition>,
    pub(super) stay: Option<Stay>,
    pub(super) cruise: Option<Cruise>,
    /// Which of an entry's values are the blend's coordinates. Any will do for a coordinate that is constant or absent.
    pub(super) blend_places: [u8; 2],
}

impl State {
    #[inline(always)]
    pub(super) fn blend_values(&self, entry: &Entry) -> [f32; 2] {
        self.blend_places.map(|place| entry.values[usize::from(place)])
    }

    #[inline(always)]
    pub(super) fn set_blend_values(&self, entry: &mut Entry, values: [f32; 2]) {
        (0..2).for_each(|axis| entry.values[usize::from(self.blend_places[axis])] = values[axis]);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub to: u16,
    pub when: Option<Expr>,
    pub duration: f32,
    pub offset: f32,
    pub exit_time: Option<f32>,
    pub interrupt: Interrupt,
    pub to_self: bool,
    pub always: bool,
}

#[derive(Debug)]
pub(crate) struct Layer {
    pub name: Name,
    pub states: Vec<State>,
    pub(super) weight: f32,
    pub(super) additive: bool,
    pub(super) mask: Option<JointWeights>,
    /// The mask's weight for the root motion joint.
    pub(super) root_weight: f32,
    pub default: u16,
    pub(super) any_state: Vec<Transition>,
}

/// A graph of animation states and transitions, in one or more layers, for one skeleton.
#[derive(Debug)]
pub struct Machine {
    pub(super) skeleton: Arc<Skeleton>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) layers: Vec<Layer>,
    /// The names of events and constraint tags.
    pub(crate) labels: Vec<Name>,
    pub(super) motions: Vec<Motion>,
    pub(super) overflow: Overflow,
    pub(super) triggers: Vec<usize>,
    pub(crate) has_root_motion: bool,
    pub(super) warnings: Vec<String>,
    /// The clips that were found by role, which two machines of one definition and one character need not share.
    pub(crate) clips_by_role: Vec<usize>,
}

impl Machine {
    /// Compiles a definition in TOML or JSON. `name` stands for the file in error messages.
    pub fn new(character: &Character, name: &str, definition: &[u8]) -> Result<Arc<Self>> {
        files::check_size(name, definition.len(), limits::CONTENT_BYTES)?;
        float_env::standard(|| {
            let mut document = Document::parse(name, definition)?;
            let (mut report, mut problems) = (Report::default(), Problems::default());
            document.check(schemars::schema_for!(MachineDef).as_value(), &mut report);
            let def = document.convert::<MachineDef>(&mut report);
            let machine = def.map(|def| def.compile(character, Scale::default(), &Place::default(), &mut problems));
            report.note_all(&document, problems);
            report.finish(machine.map(Arc::new))
        })
    }

    /// Works out each state's short cuts, once all else is known.
    pub(super) fn with_short_cuts(mut self) -> Self {
        for (index, layer) in self.layers.iter_mut().enumerate() {
            for state in 0..layer.states.len() {
                layer.states[state].stay = Stay::new(layer, index.min(limits::LAYERS), state);
                layer.states[state].cruise = Cruise::new(&layer.states[state], &self.motions);
            }
        }
        self
    }

    /// The skeleton that it poses.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// A line for each role that its character has no clip for, which says what stands in.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    /// The parameters' names and types, by index.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = (&str, ParameterType)> {
        self.parameters.iter().map(|parameter| (parameter.name.as_str(), parameter.parameter_type))
    }

    /// The layers' names, by index. The first is "base".
    pub fn layers(&self) -> impl ExactSizeIterator<Item = &str> {
        self.layers.iter().map(|layer| layer.name.as_str())
    }

    /// The names of a layer's states, by index.
    pub fn states(&self, layer: usize) -> Result<impl ExactSizeIterator<Item = &str>> {
        Ok(self.layer(layer)?.states.iter().map(|state| state.name.as_str()))
    }

    /// The names of its events and constraint tags, by index.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.labels.iter().map(Name::as_str)
    }

    /// The index of a parameter.
    pub fn find_parameter(&self, name: &str) -> Result<usize> {
        find("parameter", name, self.parameters.iter().map(|parameter| &parameter.name))
    }

    /// The index of a layer.
    pub fn find_layer(&self, name: &str) -> Result<usize> {
        find("layer", name, self.layers.iter().map(|layer| &layer.name))
    }

    /// The index of a state within a layer.
    pub fn find_state(&self, layer: usize, name: &str) -> Result<usize> {
        find("state", name, self.layer(layer)?.states.iter().map(|state| &state.name))
    }

    /// The index of an event's or a constraint tag's name.
    pub fn find_label(&self, name: &str) -> Result<usize> {
        find("event or tag", name, &self.labels)
    }

    pub(crate) fn layer(&self, layer: usize) -> Result<&Layer> {
        item("layer", &self.layers, layer)
    }
}
