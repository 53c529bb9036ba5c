//! A class for each handle, with a method for each function.
//!
//! No length that the library trusts comes from the user: each is that of a span, or is checked against one.

use super::summary;
use super::types::{Sort, Types, camel, is_read, pascal, pointee, type_name};
use crate::header::{Declaration, Parameter, Struct};
use crate::text::call;
use std::collections::BTreeMap;

/// The arrays whose lengths no parameter of their own gives, with the lengths that they need.
const LENGTHS: [(&str, &str, &str); 5] = [
    ("throng_draw_list_update", "view_projection", "16"),
    ("throng_draw_list_update_into", "view_projection", "16"),
    ("throng_draw_list_update_into", "looks", "looks.IsEmpty ? 0 : records.Length"),
    ("throng_latent_read_handle", "inline_value", "inlineValue.IsEmpty ? 0 : value.Length"),
    ("throng_world_finish_host_task", "tokens", "agents.Length"),
];

/// Constructors and `Dispose` stand for these.
fn is_hidden(types: &Types, function: &Declaration) -> bool {
    ["_defaults", "_destroy", "_retain", "_release"].iter().any(|end| function.name.ends_with(end))
        || function.name.starts_with("throng_bytes_")
        || function.parameters.iter().any(|own| types.sort(&own.c_type) == Sort::Callback)
}

#[derive(Default)]
struct Method {
    /// Each one's declaration, and its name.
    parameters: Vec<(String, String)>,
    arguments: Vec<String>,
    /// Statements before the call, `fixed` clauses around it, and statements after it.
    before: Vec<String>,
    pins: Vec<String>,
    after: Vec<String>,
    /// Its type, and its value.
    result: Option<(String, String)>,
    /// The place among the parameters of the span that it lists into, and the type of its items.
    listing: Option<(usize, String)>,
}

impl Method {
    fn add_parameter(&mut self, cs_type: &str, name: &str) {
        self.parameters.push((format!("{cs_type} {name}"), name.into()));
    }

    /// Takes a span, and passes a pointer to its items.
    fn add_span(&mut self, types: &Types, parameter: &Parameter, item: &str) {
        let (name, is_read) = (camel(&parameter.name), is_read(&parameter.c_type));
        let (span, cs_item) = if is_read { ("ReadOnlySpan", types.given(item)) } else { ("Span", type_name(item)) };
        self.add_parameter(&format!("{span}<{cs_item}>"), &name);
        if cs_item == types.raw(item) {
            self.pins.push(format!("fixed ({cs_item}* {name}Items = {name})"));
            self.arguments.push(format!("{name}Items"));
        } else {
            self.arguments.push(types.to_raw_array(item, &name));
        }
    }

    /// Returns how many of the `following` parameters it has taken.
    fn add_stride(&mut self, types: &Types, item: &str, following: &[&str]) -> usize {
        let has_stride = following.first().is_some_and(|next| next.ends_with("stride"));
        if has_stride {
            self.arguments.push(format!("sizeof({})", types.raw(item)));
        }
        usize::from(has_stride)
    }

    /// The first output is its result, and any other an `out` parameter.
    fn add_output(&mut self, types: &Types, name: &str, item: &str) {
        let variable = format!("{}Made", name.trim_start_matches('@'));
        let (cs_type, value) = match (item, types.sort(item)) {
            ("throng_bytes", _) if ["text", "name"].contains(&name) => {
                ("string".into(), format!("Spans.TakeText({variable})"))
            }
            ("throng_bytes", _) => ("byte[]".into(), format!("Spans.TakeBytes({variable})")),
            ("bool", _) => ("bool".into(), format!("{variable} != 0")),
            (_, Sort::Handle | Sort::Input) => (type_name(item), format!("new {}({variable})", type_name(item))),
            _ => (type_name(item), variable.clone()),
        };
        self.before.push(format!("{} {variable} = default;", types.raw(item)));
        self.arguments.push(format!("&{variable}"));
        if self.result.is_none() {
            self.result = Some((cs_type, value));
        } else {
            self.parameters.push((format!("out {cs_type} {name}"), name.into()));
            self.after.push(format!("{name} = {value};"));
        }
    }

    /// Returns how many of the `following` parameters belong to the pointer.
    fn add_pointer(
        &mut self,
        types: &Types,
        function: &str,
        parameter: &Parameter,
        following: &[&str],
    ) -> Result<usize, String> {
        let (name, item) = (camel(&parameter.name), pointee(&parameter.c_type).unwrap_or_default());
        let length = format!("{name}.Length");
        let stated = LENGTHS.iter().find(|row| (row.0, row.1) == (function, &parameter.name)).map(|row| row.2.into());
        if let Some(needed) =
            stated.or(parameter.one_for_each_of.as_ref().map(|list| format!("{}.Length", camel(list))))
        {
            self.before.push(format!("Spans.CheckRoom({length}, {needed}, nameof({name}));"));
            self.add_span(types, parameter, item);
            return Ok(self.add_stride(types, item, following));
        }
        match (is_read(&parameter.c_type), following) {
            (true, [next, rest @ ..]) if next.ends_with("count") || next.ends_with("size") => {
                self.add_span(types, parameter, item);
                self.arguments.push(length);
                return Ok(1 + self.add_stride(types, item, rest));
            }
            (true, _) if types.sort(item) == Sort::Input => {
                self.add_parameter(&type_name(item), &name);
                self.arguments.push(format!("scratch.Raw({name})"));
                return Ok(0);
            }
            (true, _) => return Err(format!("nothing says how long its `{}` is", parameter.name)),
            (false, ["capacity", rest @ .., "count"]) => {
                self.listing = Some((self.parameters.len(), type_name(item)));
                self.add_span(types, parameter, item);
                self.arguments.push(length);
                self.add_stride(types, item, rest);
                self.before.push("long count = 0;".into());
                self.arguments.push("&count".into());
            }
            (false, ["looks", "capacity"]) => {
                self.add_span(types, parameter, item);
                return Ok(0);
            }
            (false, ["capacity"]) => {
                self.add_span(types, parameter, item);
                self.arguments.push(length);
            }
            (false, ["size"]) if item == "void" => {
                self.add_span(types, parameter, item);
                self.arguments.push(length);
            }
            (false, ["size"]) => {
                self.add_output(types, &name, item);
                self.arguments.push(format!("sizeof({})", types.raw(item)));
            }
            (false, _) => {
                self.add_output(types, &name, item);
                return Ok(0);
            }
        }
        Ok(following.len())
    }

    fn of(types: &Types, function: &Declaration, has_receiver: bool) -> Result<Self, String> {
        let mut method = Self::default();
        method.arguments.extend(has_receiver.then(|| "scratch.Id(this)".into()));
        let mut parameters = &function.parameters[usize::from(has_receiver)..];
        while let [parameter, rest @ ..] = parameters {
            let following = Vec::from_iter(rest.iter().map(|next| next.name.as_str()));
            let mut taken = 0;
            if pointee(&parameter.c_type).is_some() {
                taken = method.add_pointer(types, &function.name, parameter, &following)?;
            } else if parameter.name == "capacity" {
                method.arguments.push("records.Length".into());
            } else {
                method.add_parameter(&types.given(&parameter.c_type), &camel(&parameter.name));
                method.arguments.push(types.to_raw(&parameter.c_type, &camel(&parameter.name)));
            }
            parameters = &rest[taken..];
        }
        // Options come last, so that they can be left out.
        let is_optional = |own: &(String, String)| ["options", "filter", "placement"].contains(&own.1.as_str());
        if let Some(at) = method.parameters.iter().position(is_optional) {
            let (declaration, name) = method.parameters.remove(at);
            method.parameters.push((format!("{declaration} = null"), name));
            method.listing.iter_mut().for_each(|(place, _)| *place -= usize::from(*place > at));
        }
        Ok(method)
    }

    fn head(&self, start: &str) -> String {
        call(&format!("        public {start}("), &Vec::from_iter(self.parameters.iter().map(|own| own.0.clone())), ")")
    }

    /// The statements up to the call, which is between `start` and `end`.
    fn body(&self, function: &str, start: &str, end: &str) -> String {
        let line = |statement: &String| format!("            {statement}\n");
        let indent = if self.pins.is_empty() { "            " } else { "                " };
        let mut code = String::from("        {\n            using var scratch = Scratch.Open();\n");
        code.extend(self.before.iter().chain(&self.pins).map(line));
        code += &call(&format!("{indent}{start}Native.{function}("), &self.arguments, end);
        code.extend(self.after.iter().map(line));
        code
    }
}

/// One that lists comes twice: into a span, and into an array that grows.
fn overloads(types: &Types, function: &Declaration, name: &str, has_receiver: bool) -> Result<String, String> {
    let mut method = Method::of(types, function, has_receiver)?;
    let comment = summary("        ", &format!("{} In C: `{}`.", function.documentation, function.name));
    let modifier = if has_receiver { "" } else { "static " };
    let checked = method.body(&function.name, "Library.Check(", "));");
    let Some((place, item)) = method.listing.clone() else {
        let (cs_type, value) = method.result.clone().unwrap_or(("void".into(), String::new()));
        let ending = if value.is_empty() { value } else { format!("            return {value};\n") };
        return Ok(format!(
            "{comment}{}{checked}{ending}        }}\n",
            method.head(&format!("{modifier}{cs_type} {name}"))
        ));
    };
    let into_span = method.head(&format!("{modifier}int {name}"));
    let list = method.parameters[place].1.clone();
    method.parameters[place].0 = format!("ref {item}[] {list}");
    method.before.extend([format!("{list} = Spans.NotEmpty({list});"), "Status status;".into(), "do".into()]);
    method.after.push(format!("while (Spans.Grow(status, count, ref {list}));"));
    method.after.push(format!("return {list}.AsSpan(0, (int)count);"));
    let into_array =
        method.head(&format!("{modifier}Span<{item}> {name}")) + &method.body(&function.name, "status = ", ");");
    Ok(format!(
        "{comment}{into_span}{checked}            return (int)count;\n        }}\n\n{comment}{into_array}        }}\n"
    ))
}

pub fn classes(types: &Types, structs: &[Struct], functions: &[Declaration], lacking: &mut Vec<String>) -> String {
    let mut methods = BTreeMap::<String, String>::new();
    for function in functions.iter().filter(|function| !is_hidden(types, function)) {
        let code = super::place(function).ok_or_else(|| "it has no class in owners.rs".to_string()).and_then(
            |(owner, name)| {
                let owner = format!("throng_{owner}");
                Ok((overloads(types, function, &pascal(&name), function.parameters[0].c_type == owner)?, owner))
            },
        );
        match code {
            Ok((code, owner)) => *methods.entry(owner).or_default() += &format!("\n{code}"),
            Err(why) => lacking.push(format!("C# lacks {}, as {why}", function.name)),
        }
    }
    let class = |declared: &Struct| {
        // When the collector runs must not decide when a ticket's agents go.
        let (verb, finalized) = if declared.name == "throng_ticket" { ("release", false) } else { ("destroy", true) };
        format!(
            "{comment}    public sealed unsafe partial class {name} : Handle
    {{
        internal {name}(ulong id) : base(id, finalized: {finalized}) {{ }}

        protected override bool ReleaseHandle() => Native.{c_name}_{verb}(NativeId) == Throng.Status.Ok;
{methods}    }}
",
            comment = summary("    ", &declared.documentation),
            name = type_name(&declared.name),
            c_name = declared.name,
            methods = methods.get(&declared.name).map_or("", String::as_str),
        )
    };
    let handles = structs.iter().filter(|own| types.sort(&own.name) == Sort::Handle && own.name != "throng_bytes");
    Vec::from_iter(handles.map(class)).join("\n")
}

pub fn imports(types: &Types, functions: &[Declaration]) -> String {
    let import = |function: &Declaration| {
        let parameter = |own: &Parameter| format!("{} {}", types.raw(&own.c_type), camel(&own.name));
        let head = format!("        public static extern Status {}(", function.name);
        format!(
            "        [DllImport(Name)]\n{}",
            call(&head, &Vec::from_iter(function.parameters.iter().map(parameter)), ");")
        )
    };
    let all = Vec::from_iter(functions.iter().map(import)).join("\n");
    format!("    internal static unsafe partial class Native\n    {{\n{all}    }}\n")
}
