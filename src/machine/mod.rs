//! Animation state machines that crossfade on a stack: an interrupted fade keeps playing under the one that follows.
//!
//! A [`Machine`] is shared and immutable. An [`Instance`] is one character's place in it. An [`Evaluator`] advances and
//! poses any number of instances in one call.
//!
//! ```
//! use throng::anim::{Character, MatrixLayout, PoseFormat, PosePlan};
//! use throng::machine::{Evaluator, Instance, Machine, Step};
//!
//! let figure = Character::load("builtin:figure.glb")?;
//! let machine = Machine::new(&figure, "hero.toml", br#"
//!     parameters = { speed = { type = "float" } }
//!     states = [{ name = "idle", clip = "idle" }, { name = "run", clip = "run" }]
//!     transitions = [{ from = "idle", to = "run", when = "speed > 0.5" }]
//! "#)?;
//! let mut heroes = [Instance::new(&machine)];
//! heroes[0].set_parameter(machine.find_parameter("speed")?, throng::Value::Float(3.0))?;
//!
//! let plan = PosePlan::new(figure.skeleton(), PoseFormat::Skinning(MatrixLayout::Columns4x4));
//! let mut matrices = vec![0.0; plan.floats()];
//! Evaluator::default().evaluate(&mut heroes, Step::new(1.0 / 60.0), &plan, &[], &mut matrices)?;
//! assert_eq!(heroes[0].status(0)?.name, "run");
//! # Ok::<(), throng::Error>(())
//! ```

mod advance;
mod bake;
mod bake_layer;
mod blend;
mod capture;
mod choice;
mod clips;
mod coast;
mod compile;
mod cruise;
mod cue;
mod def;
mod evaluator;
mod graph;
mod instance;
mod motion;
mod posing;
mod root_motion;
mod sprite;
mod stack;
mod trace;

pub use bake::BakedClips;
pub use evaluator::{Evaluator, Event, RootMotion, Step};
pub use graph::{Machine, ParameterType};
pub use instance::{EntryStatus, Instance, LayerStatus, Tag};

pub(crate) use advance::{Fired, Listener};
pub(crate) use coast::Coast;
pub(crate) use cue::{Cue, Entrance, Playing};
pub(crate) use def::MachineDef;
pub(crate) use graph::Layer;
pub(crate) use motion::Scale;
pub(crate) use posing::{Poser, check_constraints};
pub(crate) use sprite::{ClipTime, Cut, clip_times};
pub(crate) use stack::{Base, Stack, Upper};
pub(crate) use trace::{Trace, UpperTrace};
