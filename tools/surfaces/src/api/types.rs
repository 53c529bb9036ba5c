//! The types that a declaration may use. Each surface matches on them all, so a new one does not compile until each
//! converts it.

use crate::text::compact;

/// See `src/units.rs`.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Metres,
    Speed,
    Seconds,
    Radians,
    Yaw,
    Alpha,
    Number,
}

/// What a call is given for a handle.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// The object, or `None` for a null handle.
    IfSet,
    /// A world that is no outbox.
    ReadWorld,
    WriteWorld,
    /// The handle itself. In a result, the object that gets a new one.
    Whole,
}

#[derive(Clone, PartialEq)]
#[expect(clippy::enum_variant_names, reason = "a unit type is no `Unit`, which measures")]
pub enum Type {
    Bool,
    /// Such as `u32`.
    Integer(String),
    Float(Unit),
    Clock,
    Point,
    Extent,
    Spot,
    Text,
    Data,
    Agent,
    /// The id of such as a `Task`.
    Id(String),
    NewIndex,
    Team,
    Teams,
    TeamBit,
    UnitType,
    /// These four have their C names.
    Enum(String),
    Struct(String),
    Options(String),
    Handle(String, Access),
    List(Box<Type>),
    Array(Box<Type>, usize),
    /// A list that the call writes into.
    Buffer(Box<Type>),
    /// A pointer or a callback, which only C has.
    Raw(String),
}

/// The names that the declarations define.
#[derive(Default)]
pub struct Names {
    pub enums: Vec<String>,
    pub structs: Vec<String>,
    pub options: Vec<String>,
    /// Each object's type, and its handle.
    pub objects: Vec<(String, String)>,
    /// Each type of the library that implements `FromC`, and what it crosses as.
    pub conversions: Vec<(String, String)>,
}

/// `T` of `Wrapper<T>`.
pub fn inside<'a>(text: &'a str, wrapper: &str) -> Option<&'a str> {
    text.strip_prefix(wrapper)?.strip_prefix('<')?.strip_suffix('>')
}

impl Type {
    /// The struct or the enum that it is, or is a list of.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Enum(name) | Self::Struct(name) | Self::Options(name) => Some(name),
            Self::List(item) | Self::Array(item, _) | Self::Buffer(item) => item.name(),
            _ => None,
        }
    }

    /// As the C API has one item of it, in Rust.
    pub fn in_c(&self) -> &str {
        match self {
            Self::Bool => "bool",
            Self::Float(_) | Self::Spot => "f32",
            Self::Clock => "f64",
            Self::Point | Self::Extent => "throng_vec3",
            Self::Text => "*const c_char",
            Self::Data => "c_void",
            Self::Agent => "throng_entity",
            Self::Id(_) | Self::NewIndex | Self::Team | Self::Teams | Self::UnitType => "u32",
            Self::TeamBit => "usize",
            Self::Integer(name) | Self::Raw(name) | Self::Handle(name, _) => name,
            Self::Enum(name) | Self::Struct(name) | Self::Options(name) => name,
            Self::List(item) | Self::Array(item, _) | Self::Buffer(item) => item.in_c(),
        }
    }
}

impl Names {
    /// The library's type that a parameter of this type names, if that crosses as another.
    pub fn converted(&self, text: &str) -> Option<String> {
        let item = text.trim_start_matches("&[").trim_end_matches(']');
        self.conversions.iter().any(|own| own.0 == item).then(|| item.into())
    }

    fn object(&self, text: &str, access: Access) -> Option<Type> {
        let object = inside(text, "Arc").unwrap_or(text);
        match (object, access) {
            ("World", Access::Read) => Some(Type::Handle("throng_world".into(), Access::ReadWorld)),
            ("World", Access::Write) => Some(Type::Handle("throng_world".into(), Access::WriteWorld)),
            _ => self.objects.iter().find(|own| own.0 == object).map(|own| Type::Handle(own.1.clone(), access)),
        }
    }

    fn named(&self, text: &str) -> Option<Type> {
        let text = self.conversions.iter().find(|own| own.0 == text).map_or(text, |own| &own.1);
        let is_among = |names: &[String]| names.iter().any(|name| name == text);
        Some(match text {
            "bool" => Type::Bool,
            "u8" | "u16" | "u32" | "i32" | "u64" | "usize" => Type::Integer(text.into()),
            "Metres" => Type::Float(Unit::Metres),
            "Speed" => Type::Float(Unit::Speed),
            "Seconds" => Type::Float(Unit::Seconds),
            "Radians" => Type::Float(Unit::Radians),
            "Yaw" => Type::Float(Unit::Yaw),
            "Alpha" => Type::Float(Unit::Alpha),
            "Number" => Type::Float(Unit::Number),
            "Clock" => Type::Clock,
            "Point" | "throng_vec3" => Type::Point,
            "Extent" => Type::Extent,
            "Spot" => Type::Spot,
            "&str" | "String" | "*constc_char" => Type::Text,
            "Data" => Type::Data,
            "EntityId" | "throng_entity" => Type::Agent,
            "TaskId" | "TicketId" | "RequestId" | "ObstacleId" => Type::Id(text.replace("Id", "")),
            "NewIndex" => Type::NewIndex,
            "TeamIndex" => Type::Team,
            "Teams" => Type::Teams,
            "TeamBit" => Type::TeamBit,
            "UnitIndex" => Type::UnitType,
            "c_char" | "c_void" => Type::Raw(text.into()),
            _ if is_among(&self.enums) => Type::Enum(text.into()),
            _ if is_among(&self.options) => Type::Options(text.into()),
            _ if is_among(&self.structs) => Type::Struct(text.into()),
            _ if self.objects.iter().any(|own| own.1 == text) => Type::Handle(text.into(), Access::Whole),
            _ if text.ends_with("_fn") => Type::Raw(text.into()),
            _ => return self.object(text, Access::Whole),
        })
    }

    /// `text` has no spaces.
    pub fn read(&self, text: &str) -> Result<Type, String> {
        let between = |start: &str, end: char| text.strip_prefix(start)?.strip_suffix(end);
        let found = if let Some(kind) = self.named(inside(text, "MaybeUninit").unwrap_or(text)) {
            Some(kind)
        } else if let Some(item) = between("&[", ']') {
            Some(Type::List(self.read(item)?.into()))
        } else if let Some(item) = between("&mut[", ']') {
            Some(Type::Buffer(self.read(item)?.into()))
        } else if let Some((item, length)) = between("[", ']').and_then(|inner| inner.split_once(';')) {
            Some(Type::Array(self.read(item)?.into(), length.parse().map_err(|_| format!("`{text}` has no length"))?))
        } else if let Some(object) = between("Option<&", '>') {
            self.object(object, Access::IfSet)
        } else if let Some(object) = text.strip_prefix("&mut") {
            self.object(object, Access::Write)
        } else if let Some(object) = text.strip_prefix('&') {
            self.object(object, Access::Read)
        } else {
            text.starts_with('*').then(|| Type::Raw(text.replace("*const", "*const ").replace("*mut", "*mut ")))
        };
        found.ok_or_else(|| match text {
            "f32" | "f64" => format!("`{text}` has no unit; use a type of src/units.rs, such as `Metres` or `Number`"),
            _ => format!("`{text}` cannot cross; declare a struct or an enum for it, and implement `FromC`"),
        })
    }

    pub fn read_syntax(&self, syntax: &syn::Type) -> Result<Type, String> {
        self.read(&compact(syntax))
    }
}
