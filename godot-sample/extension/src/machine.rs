//! One character's animation machine.

use crate::bridge::*;
use crate::character::ThrongCharacter;
use crate::scope::Scope;
use crate::sys::*;
use godot::prelude::*;

/// One character's place in an animation state machine, with no world. `ThrongAnimator` drives a skeleton with it.
#[derive(GodotClass)]
#[class(no_init)]
pub struct ThrongMachine {
    who: GString,
    machine: Owned<throng_machine>,
    pub handle: Owned<throng_machine_instance>,
    evaluator: Owned<throng_evaluator>,
    plan: Owned<throng_plan>,
    pose: Vec<f32>,
}

fn quaternion(from: &[f32]) -> Quaternion {
    Quaternion::new(from[0], from[1], from[2], from[3])
}

impl ThrongMachine {
    pub fn run<T>(&self, work: impl FnOnce(&mut Scope) -> Outcome<T>) -> Option<T> {
        report(&self.who, work(&mut Scope::default()))
    }

    fn find(&self, list: u32, name: &GString) -> Option<u32> {
        let name = c_text(name);
        get!(self.who, throng_machine_find(self.machine.0, list, 0, name.as_ptr()))
    }

    fn label(&self, label: u32) -> GString {
        text(list!(self.who, throng_machine_names(self.machine.0, THRONG_MACHINE_LIST_LABELS, 0))[label as usize])
    }
}

#[godot_api]
impl ThrongMachine {
    /// Compiles a definition in TOML or JSON. `who` starts its error messages. Returns null on an error.
    #[func]
    fn create(character: Gd<ThrongCharacter>, definition: GString, who: GString) -> Option<Gd<Self>> {
        let (character, definition) = (character.bind().handle.0, definition.to_string());
        let name = if definition.trim_start().starts_with('{') { c"definition.json" } else { c"definition.toml" };
        let machine = Owned(
            get!(who, throng_machine_create(character, name.as_ptr(), definition.as_ptr().cast(), definition.len()))?,
            throng_machine_destroy,
        );
        let plan = Owned(
            get!(who, throng_plan_create(character, THRONG_POSE_LOCAL, std::ptr::null(), 0))?,
            throng_plan_destroy,
        );
        Some(Gd::from_object(Self {
            handle: Owned(get!(who, throng_machine_instance_create(machine.0))?, throng_machine_instance_destroy),
            evaluator: Owned(get!(who, throng_evaluator_create())?, throng_evaluator_destroy),
            pose: vec![0.0; get!(who, throng_plan_floats(plan.0))?],
            who,
            machine,
            plan,
        }))
    }

    /// Sets a parameter. True fires a trigger.
    #[func]
    fn set_parameter(&self, name: GString, to: Variant) {
        self.find(THRONG_MACHINE_LIST_PARAMETERS, &name)
            .and_then(|index| call!(self.who, throng_machine_set_parameter(self.handle.0, index, value(&to))));
    }

    /// A parameter's value, or null.
    #[func]
    fn get_parameter(&self, name: GString) -> Variant {
        let index = self.find(THRONG_MACHINE_LIST_PARAMETERS, &name);
        let found = index.and_then(|index| get!(self.who, throng_machine_get_parameter(self.handle.0, index)));
        found.map_or(Variant::nil(), variant)
    }

    /// Goes to a state whatever the graph says, over `crossfade` seconds, from a normalised time.
    #[func]
    fn play(
        &self,
        state: GString,
        #[opt(default = 0.0)] crossfade: f32,
        #[opt(default = 0.0)] offset: f32,
        #[opt(default = 0)] layer: u32,
    ) {
        call!(self.who, throng_machine_play_named(self.handle.0, layer, c_text(&state).as_ptr(), crossfade, offset));
    }

    /// Advances by `seconds`, and returns the events that it passed, each with a `name`, a `layer` and a `weight`.
    #[func]
    fn advance(&self, seconds: f32) -> Array<VarDictionary> {
        let options = throng_evaluate_options { root_motion: true, ..defaults(throng_evaluate_options_defaults) };
        let stepped = call!(self.who, throng_machine_advance(self.evaluator.0, &self.handle.0, 1, seconds, &options));
        let events = stepped
            .map_or(Vec::new(), |()| list!(self.who, throng_evaluator_events(self.evaluator.0), throng_machine_event));
        events
            .iter()
            .map(|event| fields! { name: self.label(event.label), layer: event.layer, weight: event.weight })
            .collect()
    }

    /// How far the character moved in the last `advance`, in its own space.
    #[func]
    fn get_root_motion(&self) -> Transform3D {
        let motions = list!(self.who, throng_evaluator_root_motion(self.evaluator.0), throng_root_motion);
        motions.first().map_or(Transform3D::IDENTITY, |own| {
            Transform3D::new(Basis::from_quaternion(quaternion(&own.rotation)), from_c(own.translation))
        })
    }

    /// The weight of each active constraint tag, by name.
    #[func]
    fn get_tags(&self) -> VarDictionary {
        let mut tags = VarDictionary::new();
        for tag in list!(self.who, throng_machine_tags(self.handle.0), throng_machine_tag) {
            tags.set(&self.label(tag.label).to_variant(), &tag.weight.to_variant());
        }
        tags
    }

    /// Sets every bone of the Skeleton3D that the character was made from.
    #[func]
    fn pose(&mut self, mut skeleton: Gd<Node3D>) {
        if call!(
            self.who,
            throng_machine_pose(
                self.evaluator.0,
                &self.handle.0,
                1,
                std::ptr::null(),
                self.plan.0,
                self.pose.as_mut_ptr(),
                self.pose.len()
            )
        )
        .is_some()
        {
            // Called by name, because bindings for all of Godot's classes take several times as long to build.
            let bones = skeleton.try_call("get_bone_count", &[]).map_or(0, |count| count.to());
            let set = StringName::from("set_bone_pose");
            for (local, bone) in self.pose.chunks(10).zip(0..bones) {
                skeleton.call(&set, &[bone.to_variant(), local_transform(local).to_variant()]);
            }
        }
    }
}
