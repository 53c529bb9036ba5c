//! What `src/api` declares. Every surface is written from this.

mod orders;
mod read;
mod types;

pub use orders::{event_kinds, order_functions};
pub use types::{Access, Type, Unit};

pub struct Api {
    pub families: Vec<Family>,
    pub handles: Vec<Handle>,
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
}

/// The calls of one file.
pub struct Family {
    pub name: String,
    /// The lines of the file's first comment.
    pub heading: Vec<String>,
    pub calls: Vec<Call>,
}

pub struct Handle {
    pub name: String,
    pub documentation: String,
    /// The innermost type of its object, such as `Ground` for `Arc<Ground>`.
    pub object: String,
}

pub struct Enum {
    pub name: String,
    pub documentation: String,
    pub members: Vec<Member>,
}

pub struct Member {
    /// As it is declared.
    pub name: String,
    /// In snake case, without the words that all members start with, unless that would leave a digit first.
    pub word: String,
    pub documentation: String,
}

pub struct Struct {
    pub name: String,
    pub documentation: String,
    /// Without its size, and without those that only count another's items.
    pub fields: Vec<Field>,
    /// Whether it crosses with its size, so that later releases can add to it.
    pub may_grow: bool,
    pub is_options: bool,
}

pub struct Field {
    pub name: String,
    pub documentation: String,
    pub kind: Type,
    /// The field that counts the items of a list or an array.
    pub count: Option<String>,
    /// In an option struct, the expression for a default that is not zero.
    pub default: Option<String>,
}

pub struct Call {
    /// Its C name without `throng_`.
    pub name: String,
    pub family: String,
    pub documentation: String,
    /// An order's world is not among them.
    pub parameters: Vec<Parameter>,
    pub answer: Answer,
    /// What C calls its result, if the declaration says.
    pub output: Option<String>,
    /// The parameters on which it must be the only call.
    pub exclusive: Vec<String>,
}

pub struct Parameter {
    pub name: String,
    pub kind: Type,
    /// The library's type, if the call takes that in place of the struct or the enum that crosses.
    pub converted: Option<String>,
}

/// See `src/api/results.rs`.
pub enum Answer {
    Nothing,
    One(Type),
    /// A struct that is all zeros if there is none. Otherwise its first field is not zero.
    Maybe(Type),
    List(Type),
    Each(Type),
    Rows(Type),
    /// With the type of the id that it gives.
    Order(Option<Type>),
}

/// What a call is a method of, in the surfaces that hold a world together with its content.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    World,
    Content,
    Ground,
    /// One of [`OBJECTS`], by its handle.
    Object(&'static str),
}

/// The objects beside a world that have classes of their own, each with how the names of its calls start.
const OBJECTS: [(&str, &str); 12] = [
    ("throng_character", "character_"),
    ("throng_draw_list", "draw_list_"),
    ("throng_expressions", "expressions_"),
    ("throng_latent", "latent_"),
    ("throng_machine_instance", "machine_"),
    ("throng_mask", "mask_"),
    ("throng_plan", "plan_"),
    ("throng_replay", "replay_"),
    ("throng_session", "session_"),
    ("throng_snapshot", "snapshot_"),
    ("throng_spawner", "spawner_"),
    ("throng_ticket", "ticket_"),
];

impl Handle {
    /// The C function that ends a handle of this name.
    pub fn destroyer(name: &str) -> String {
        format!("{name}_{}", if name == "throng_ticket" { "release" } else { "destroy" })
    }
}

impl Answer {
    pub fn item(&self) -> Option<&Type> {
        match self {
            Self::Nothing => None,
            Self::One(item) | Self::Maybe(item) | Self::List(item) | Self::Each(item) | Self::Rows(item) => Some(item),
            Self::Order(id) => id.as_ref(),
        }
    }
}

impl Call {
    pub fn is_order(&self) -> bool {
        matches!(self.answer, Answer::Order(_))
    }

    pub fn makes_task(&self) -> bool {
        self.is_order() && self.parameters.iter().any(|own| own.kind.name() == Some("throng_task_options"))
    }

    /// The handle that it takes first, and how.
    fn first_handle(&self) -> Option<(&str, Access)> {
        match &self.parameters.first()?.kind {
            Type::Handle(name, access) => Some((name, *access)),
            _ => None,
        }
    }

    /// The row of the object that it is a method of, or that it makes.
    fn object(&self) -> Option<(&'static str, &'static str)> {
        let takes = |handle: &str| self.first_handle().is_some_and(|first| first.0 == handle);
        let makes = |handle: &str| matches!(&self.answer, Answer::One(Type::Handle(made, _)) if made == handle);
        OBJECTS.into_iter().find(|&(handle, start)| self.name.starts_with(start) && (takes(handle) || makes(handle)))
    }

    /// Its name without that of its object.
    pub fn short_name(&self) -> &str {
        match self.object() {
            Some((_, start)) => &self.name[start.len()..],
            None => self.name.split_once('_').map_or("", |(_, rest)| rest),
        }
    }

    /// The calls that have one must be on every surface that has a class for it.
    pub fn owner(&self) -> Option<Owner> {
        let is_of = |family: &str| self.name.starts_with(family);
        match self.first_handle() {
            _ if self.is_order() => Some(Owner::World),
            _ if is_of("ground_") => Some(Owner::Ground),
            Some(("throng_world", _)) if is_of("world_") || is_of("task_") => Some(Owner::World),
            Some(("throng_content", _)) if is_of("content_") => Some(Owner::Content),
            _ => self.object().map(|(handle, _)| Owner::Object(handle)),
        }
    }

    /// How it borrows the object that it is a method of. An order and a call that makes ground have none.
    pub fn receiver(&self) -> Option<Access> {
        self.first_handle().filter(|&(name, _)| name != "throng_files").map(|(_, access)| access)
    }

    /// The parameters after that object.
    pub fn arguments(&self) -> &[Parameter] {
        &self.parameters[usize::from(self.receiver().is_some())..]
    }

    /// The list that an `Each` or a `Rows` has an item for each of.
    pub fn first_list(&self) -> &str {
        let first = self.parameters.iter().find(|own| matches!(own.kind, Type::List(_)));
        &first.unwrap_or_else(|| panic!("{} takes no list", self.name)).name
    }
}

impl Api {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.families.iter().flat_map(|family| &family.calls)
    }

    pub fn find_struct(&self, name: &str) -> &Struct {
        self.structs.iter().find(|own| own.name == name).unwrap_or_else(|| panic!("{name} is not a struct"))
    }

    pub fn find_enum(&self, name: &str) -> &Enum {
        self.enums.iter().find(|own| own.name == name).unwrap_or_else(|| panic!("{name} is not an enum"))
    }

    pub fn may_grow(&self, kind: &Type) -> bool {
        matches!(kind, Type::Struct(name) if self.find_struct(name).may_grow)
    }

    /// The structs and the enums among some types, with those that they hold. Each comes after those.
    pub fn reached<'a>(&'a self, kinds: impl IntoIterator<Item = &'a Type>) -> Vec<&'a str> {
        let mut found = Vec::new();
        for name in kinds.into_iter().filter_map(Type::name) {
            self.reach(name, &mut found);
        }
        found
    }

    pub fn reach<'a>(&'a self, name: &'a str, found: &mut Vec<&'a str>) {
        if found.contains(&name) {
            return;
        }
        for declared in self.structs.iter().filter(|own| own.name == name) {
            for inner in declared.fields.iter().filter_map(|field| field.kind.name()) {
                self.reach(inner, found);
            }
        }
        found.push(name);
    }

    /// The structs and the enums that any call takes.
    pub fn inputs(&self) -> Vec<&str> {
        let kinds = self.calls().flat_map(|call| &call.parameters).map(|own| &own.kind);
        self.reached(kinds.filter(|kind| !matches!(kind, Type::Buffer(_))))
    }

    /// Those that any call gives.
    pub fn outputs(&self) -> Vec<&str> {
        let kinds = self.calls().flat_map(|call| &call.parameters).map(|own| &own.kind);
        let buffers = kinds.filter(|kind| matches!(kind, Type::Buffer(_)));
        self.reached(self.calls().filter_map(|call| call.answer.item()).chain(buffers))
    }

    /// The name of the second member, if an option is an enum of two. Engines show such an option as a switch.
    pub fn switch(&self, owner: &Struct, field: &Field) -> Option<&str> {
        let Type::Enum(name) = &field.kind else { return None };
        match &self.find_enum(name).members[..] {
            [_, second] if owner.is_options => Some(&second.word),
            _ => None,
        }
    }
}
