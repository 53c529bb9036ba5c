//! The header's structs. One that the library fills in is a C# struct with the same layout, whose arrays are spans. One
//! that it reads is a class, which is copied for each call.

use super::summary;
use super::types::{Sort, Types, camel, pascal, pointee, type_name};
use crate::header::{Declaration, Parameter, Struct};
use std::collections::BTreeSet;

/// The arrays whose lengths no field gives.
const LENGTHS: [(&str, &str, &str); 1] = [("throng_bake_info", "texels", "4L * Width * Height")];
/// The lists that their own count does not describe, so that it is a field of its own, which they must have room for.
const LOOSE: [(&str, &str); 1] = [("throng_latent_property", "value")];

fn is_count(field: &Parameter) -> bool {
    field.name.ends_with("count") || field.name.ends_with("size")
}

/// No member may have its type's name.
fn member(owner: &Struct, field: &Parameter) -> String {
    if pascal(&field.name) == type_name(&owner.name) { "Index".into() } else { pascal(&field.name) }
}

/// The field that says how long an array is: the one after it and its neighbours, or else the struct's `count`.
fn count_of(owner: &Struct, at: usize) -> Option<&Parameter> {
    let next = owner.fields[at..].iter().find(|field| pointee(&field.c_type).is_none());
    next.filter(|next| is_count(next)).or(owner.fields.iter().find(|field| field.name == "count"))
}

/// A struct that is a fixed array, with bounds.
fn array(item: &str, length: usize) -> String {
    let room = match item {
        "float" | "byte" => item,
        "Text" => "ulong",
        _ => "uint",
    };
    format!(
        "    /// <summary>An array of {length}.</summary>
    public unsafe struct {name}Array{length}
    {{
        private fixed {room} items[{length}];

        public {item} this[int index]
        {{
            get {{ fixed ({room}* all = items) return new Span<{item}>(all, {length})[index]; }}
            set {{ fixed ({room}* all = items) new Span<{item}>(all, {length})[index] = value; }}
        }}
    }}
",
        name = pascal(item)
    )
}

fn field_type(field: &Parameter) -> String {
    let item = type_name(&field.c_type);
    field.length.map_or(item.clone(), |length| format!("{}Array{length}", pascal(&item)))
}

fn plain(declared: &Struct) -> Result<String, String> {
    let mut code = summary("    ", &declared.documentation);
    code += "    [StructLayout(LayoutKind.Sequential)]\n";
    code += &format!("    public unsafe partial struct {}\n    {{\n", type_name(&declared.name));
    for (at, field) in declared.fields.iter().enumerate() {
        let (name, hidden, comment) =
            (member(declared, field), camel(&field.name), summary("        ", &field.documentation));
        if let Some(item) = pointee(&field.c_type).map(type_name) {
            let fixed = LENGTHS.iter().find(|row| (row.0, row.1) == (&declared.name, &field.name));
            let count = fixed.map(|row| row.2.into()).or(count_of(declared, at).map(|count| pascal(&count.name)));
            let count = count.ok_or_else(|| format!("no field counts its `{}`", field.name))?;
            code += &format!("        private readonly {item}* {hidden};\n{comment}");
            code += &format!("        public readonly ReadOnlySpan<{item}> {name} => Spans.Of({hidden}, {count});\n");
        } else if field.c_type == "bool" {
            code += &format!("        private byte {hidden};\n{comment}");
            code += &format!(
                "        public bool {name} {{ readonly get => {hidden} != 0; set => {hidden} = value ? (byte)1 : (byte)0; }}\n"
            );
        } else {
            // A count that a user could change would let its span reach past its array.
            let has_arrays = declared.fields.iter().any(|field| pointee(&field.c_type).is_some());
            let access = if has_arrays { "public readonly" } else { "public" };
            code += &format!("{comment}        {access} {} {name};\n", field_type(field));
        }
    }
    Ok(code + "    }\n")
}

/// The parts of an input's class.
#[derive(Default)]
struct Class {
    properties: String,
    /// The statements that fill in `raw`, and those that take values from it.
    writes: Vec<String>,
    reads: Vec<String>,
}

impl Class {
    fn add_property(&mut self, cs_type: &str, name: &str, field: &Parameter) {
        self.properties += &summary("        ", &field.documentation);
        self.properties += &format!("        public {cs_type} {name};\n");
    }

    fn add_array(&mut self, types: &Types, declared: &Struct, at: usize, item: &str) -> Result<(), String> {
        let (field, count) = (&declared.fields[at], count_of(declared, at));
        let (name, count) =
            (member(declared, field), count.ok_or_else(|| format!("no field counts its `{}`", field.name))?);
        let is_loose = LOOSE.contains(&(&declared.name, &field.name));
        let shares_count = at > 0 && pointee(&declared.fields[at - 1].c_type).is_some();
        let (length, raw_count) = (format!("{name}?.Length ?? 0"), format!("raw.{}", pascal(&count.name)));
        self.add_property(&format!("{}[]", types.given(item)), &name, field);
        self.writes.push(match () {
            () if is_loose => {
                format!("if ({name} != null) Spans.CheckRoom({name}.Length, {}, nameof({name}));", pascal(&count.name))
            }
            () if shares_count => format!("Spans.CheckLength({length}, {raw_count}, nameof({name}));"),
            () => format!("{raw_count} = {length};"),
        });
        self.writes.push(format!("raw.{name} = {};", types.to_raw_array(item, &name)));
        Ok(())
    }

    fn add_value(&mut self, types: &Types, name: &str, field: &Parameter) {
        let cs_type = if field.length.is_some() { field_type(field) } else { types.given(&field.c_type) };
        self.add_property(&cs_type, name, field);
        self.writes.push(format!("raw.{name} = {};", types.to_raw(&field.c_type, name)));
        match (field.c_type.as_str(), types.sort(&field.c_type)) {
            (_, Sort::Handle) => {}
            ("bool", _) => self.reads.push(format!("{name} = raw.{name} != 0;")),
            _ => self.reads.push(format!("{name} = raw.{name};")),
        }
    }

    fn of(types: &Types, declared: &Struct) -> Result<Self, String> {
        let (mut class, mut last_item) = (Self::default(), "");
        for (at, field) in declared.fields.iter().enumerate() {
            let before = at.checked_sub(1).map(|before| &declared.fields[before]);
            let is_counted = |array: &Parameter| {
                pointee(&array.c_type).is_some()
                    && array.name != "user"
                    && !LOOSE.contains(&(&declared.name, &array.name))
            };
            match pointee(&field.c_type) {
                _ if types.sort(&field.c_type) == Sort::Callback || field.name == "user" => {}
                _ if at == 0 && field.name == "size" => class.writes.push("raw.Size = sizeof(Raw);".into()),
                _ if field.name.ends_with("stride") => {
                    class.writes.push(format!("raw.{} = sizeof({});", pascal(&field.name), types.raw(last_item)));
                }
                Some(item) => {
                    class.add_array(types, declared, at, item)?;
                    last_item = item;
                }
                None if is_count(field) && before.is_some_and(is_counted) => {}
                None => class.add_value(types, &member(declared, field), field),
            }
        }
        Ok(class)
    }
}

fn input(types: &Types, declared: &Struct, functions: &[Declaration]) -> Result<String, String> {
    let (name, Class { properties, writes, reads }) = (type_name(&declared.name), Class::of(types, declared)?);
    let statements = |all: &[String]| String::from_iter(all.iter().map(|own| format!("            {own}\n")));
    let raw_field = |field: &Parameter| {
        let cs_type = if field.length.is_some() { field_type(field) } else { types.raw(&field.c_type) };
        format!("            public {cs_type} {};\n", member(declared, field))
    };
    let defaults = format!("{}_defaults", declared.name);
    let constructor = if functions.iter().any(|function| function.name == defaults) {
        format!(
            "        /// <summary>The defaults.</summary>
        public {name}()
        {{
            Raw raw = default;
            Library.Check(Native.{defaults}(&raw, sizeof(Raw)));
            Take(raw);
        }}
"
        )
    } else {
        format!("        public {name}() {{ }}\n")
    };
    Ok(format!(
        "{comment}    public sealed unsafe partial class {name} : IInput<{name}.Raw>
    {{
{properties}
{constructor}
        internal {name}(in Raw raw) => Take(raw);

        private void Take(in Raw raw)
        {{
{reads}        }}

        Raw IInput<Raw>.ToRaw(Scratch scratch)
        {{
            Raw raw = default;
{writes}            return raw;
        }}

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {{
{raw_fields}        }}
    }}
",
        comment = summary("    ", &declared.documentation),
        reads = statements(&reads),
        writes = statements(&writes),
        raw_fields = String::from_iter(declared.fields.iter().map(raw_field)),
    ))
}

pub fn all(types: &Types, structs: &[Struct], functions: &[Declaration], lacking: &mut Vec<String>) -> String {
    let fields = structs.iter().flat_map(|declared| &declared.fields);
    let arrays = BTreeSet::from_iter(fields.filter_map(|field| Some((type_name(&field.c_type), field.length?))));
    let mut parts = Vec::from_iter(arrays.iter().map(|(item, length)| array(item, *length)));
    for declared in structs {
        let code = match types.sort(&declared.name) {
            Sort::Plain => plain(declared),
            Sort::Input => input(types, declared, functions),
            Sort::Handle | Sort::Callback => continue,
        };
        match code {
            Ok(code) => parts.push(code),
            Err(why) => lacking.push(format!("C# lacks {}, as {why}", declared.name)),
        }
    }
    parts.join("\n")
}
