//! What each type of the header is in C#.

use crate::header::{Declaration, Enum, Struct};
use heck::{ToLowerCamelCase, ToUpperCamelCase};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// A number, an enum or a struct that lies in memory as it does in C.
    Plain,
    /// A class that owns an id.
    Handle,
    /// A class for a struct that the library reads, and that has defaults or points to something.
    Input,
    Callback,
}

pub struct Types(BTreeMap<String, Sort>);

pub fn pascal(name: &str) -> String {
    name.to_upper_camel_case()
}

pub fn camel(name: &str) -> String {
    let is_keyword = ["event", "lock", "out", "params", "string", "fixed"].contains(&name);
    format!("{}{}", if is_keyword { "@" } else { "" }, name.to_lower_camel_case())
}

pub fn type_name(c_type: &str) -> String {
    match c_type {
        "bool" | "float" | "double" => c_type,
        "uint8_t" | "char" | "void" => "byte",
        "uint16_t" => "ushort",
        "int32_t" => "int",
        "uint32_t" => "uint",
        "uint64_t" => "ulong",
        // All our platforms have 64 bits.
        "size_t" => "long",
        "const char*" => "Text",
        // `System` has these two names.
        "throng_type" => "DataType",
        "throng_lock" => "LockKind",
        _ => return pascal(c_type.trim_start_matches("throng_")),
    }
    .into()
}

/// What a pointer points to. Text is no pointer.
pub fn pointee(c_type: &str) -> Option<&str> {
    let item = c_type.strip_suffix('*').filter(|_| c_type != "const char*")?;
    Some(if item.starts_with("const char*") { "const char*" } else { item.trim_start_matches("const ") })
}

/// Whether the library only reads through a pointer. A list of texts is written, although its texts are constant.
pub fn is_read(c_type: &str) -> bool {
    c_type.starts_with("const ") && !c_type.ends_with("**")
}

impl Types {
    pub fn new(enums: &[Enum], structs: &[Struct], functions: &[Declaration]) -> Self {
        let parameters = || functions.iter().flat_map(|function| &function.parameters);
        let sort = |declared: &Struct| {
            let is_input = parameters().any(|own| is_read(&own.c_type) && pointee(&own.c_type) == Some(&declared.name));
            let has_pointers = declared.fields.iter().any(|field| field.c_type.ends_with('*'));
            match &declared.fields[..] {
                [only] if only.name == "id" => Sort::Handle,
                [first, ..] if is_input && (has_pointers || first.name == "size") => Sort::Input,
                _ => Sort::Plain,
            }
        };
        let structs = structs.iter().map(|declared| (declared.name.clone(), sort(declared)));
        Self(structs.chain(enums.iter().map(|declared| (declared.name.clone(), Sort::Plain))).collect())
    }

    pub fn sort(&self, c_type: &str) -> Sort {
        if c_type.ends_with("_fn") { Sort::Callback } else { self.0.get(c_type).copied().unwrap_or(Sort::Plain) }
    }

    /// The type that lies in memory as C's does.
    pub fn raw(&self, c_type: &str) -> String {
        match (pointee(c_type), self.sort(c_type)) {
            (Some(item), _) => format!("{}*", self.raw(item)),
            (None, Sort::Plain) if c_type == "bool" => "byte".into(),
            (None, Sort::Plain) => type_name(c_type),
            (None, Sort::Handle) => "ulong".into(),
            (None, Sort::Input) => format!("{}.Raw", type_name(c_type)),
            (None, Sort::Callback) => "IntPtr".into(),
        }
    }

    /// The type in which a user gives a value that is no pointer.
    pub fn given(&self, c_type: &str) -> String {
        if c_type == "const char*" { "string".into() } else { type_name(c_type) }
    }

    /// The raw form of such a value. It may use `scratch`.
    pub fn to_raw(&self, c_type: &str, value: &str) -> String {
        match (c_type, self.sort(c_type)) {
            ("const char*", _) => format!("scratch.Text({value})"),
            ("bool", _) => format!("{value} ? (byte)1 : (byte)0"),
            (_, Sort::Handle) => format!("scratch.Id({value})"),
            _ => value.into(),
        }
    }

    /// A pointer to the raw forms of a span's items, which are copied to `scratch`.
    pub fn to_raw_array(&self, item: &str, span: &str) -> String {
        match (item, self.sort(item)) {
            ("const char*", _) => format!("scratch.Texts({span})"),
            (_, Sort::Handle) => format!("scratch.Ids<{}>({span})", type_name(item)),
            (_, Sort::Input) => format!("scratch.Raws<{}, {}>({span})", type_name(item), self.raw(item)),
            _ => format!("scratch.Copy<{}>({span})", type_name(item)),
        }
    }
}
