//! A method in throng.hpp for each function of throng.h that it does not otherwise call.
//!
//! The header's conventions say what a parameter is: an array is followed by its count, a list by its capacity, and a
//! struct that may grow by its size.

use crate::api::{Api, Handle};
use crate::header::{Declaration, Parameter};
use crate::owners::{OWNERS, place};
use crate::sources::{CPP_HEADER, Sources};
use crate::text::{call, has_word};
use heck::ToUpperCamelCase;

/// It writes into mapped memory, so its pointers are passed on as they are.
const WITH_POINTERS: &str = "throng_draw_list_update_into";

fn is_handle(c_type: &str) -> bool {
    c_type.strip_prefix("throng_").is_some_and(|name| name == "bytes" || OWNERS.contains(&name))
}

#[derive(Default)]
struct Method {
    parameters: Vec<String>,
    arguments: Vec<String>,
    result: Option<String>,
    /// Statements before the call.
    preamble: String,
    /// The vector that it lists into, and the type of its items.
    listing: Option<(String, String)>,
}

impl Method {
    fn add(&mut self, parameter: String, arguments: String) {
        self.parameters.push(parameter);
        self.arguments.push(arguments);
    }

    /// Takes a pointer that the function reads. It returns how many of the `following` parameters belong to it.
    fn add_input(&mut self, item: &str, name: &str, following: &[&str]) -> usize {
        let is_count = |next: &&str| next.ends_with("count") || next.ends_with("size");
        let is_counted = item != "const char" && following.first().is_some_and(is_count);
        if is_counted {
            let item = if item == "const void" { "const uint8_t" } else { item };
            self.add(format!("Span<{item}> {name}"), format!("{name}.data(), {name}.size()"));
            return 1 + self.add_stride(item, &following[1..]);
        }
        if item.ends_with("_filter") || item.ends_with("_link") {
            self.add(format!("{item}& {name}"), format!("&{name}"));
        } else {
            self.add(format!("{item}* {name}"), name.into());
        }
        0
    }

    fn add_stride(&mut self, item: &str, following: &[&str]) -> usize {
        let has_stride = following.first().is_some_and(|next| next.ends_with("stride"));
        if has_stride {
            self.arguments.push(format!("sizeof({})", item.trim_start_matches("const ")));
        }
        usize::from(has_stride)
    }

    /// The same for a pointer that it writes through.
    fn add_output(&mut self, item: &str, name: &str, following: &[&str]) -> usize {
        match (item, following) {
            (_, ["capacity", .., "count"]) => {
                let item = if item == "void" { "uint8_t" } else { item };
                self.add(format!("std::vector<{item}>& {name}"), "items, room".into());
                self.add_stride(item, &following[1..]);
                self.arguments.push("count".into());
                self.listing = Some((name.into(), item.into()));
            }
            (_, ["capacity"]) => self.add(format!("Span<{item}> {name}"), format!("{name}.data(), {name}.size()")),
            ("void", ["size"]) => self.add(format!("Span<uint8_t> {name}"), format!("{name}.data(), {name}.size()")),
            (_, ["size"]) => {
                self.result = Some(item.into());
                self.arguments.push("&made.value, sizeof made.value".into());
            }
            _ => {
                self.add_single_output(item, name);
                return 0;
            }
        }
        following.len()
    }

    /// The first is its result, and any other a reference.
    fn add_single_output(&mut self, item: &str, name: &str) {
        let variable = if self.result.is_none() { "made.value" } else { name };
        let (cpp_type, argument) = match item {
            "throng_world" => ("Owned<throng_world>".into(), format!("{variable}.out()")),
            _ if is_handle(item) => (item["throng_".len()..].to_upper_camel_case(), format!("{variable}.out()")),
            _ => (item.into(), format!("&{variable}")),
        };
        if self.result.is_none() {
            self.result = Some(cpp_type);
            self.arguments.push(argument);
        } else {
            self.add(format!("{cpp_type}& {name}"), argument);
        }
    }

    fn add_all(&mut self, function: &str, mut parameters: &[Parameter]) {
        while let [Parameter { c_type, name, one_for_each_of, .. }, rest @ ..] = parameters {
            let following = Vec::from_iter(rest.iter().map(|next| next.name.as_str()));
            let taken = match c_type.strip_suffix('*') {
                Some(item) if item.contains("const") && item != "const char*" => self.add_input(item, name, &following),
                Some(item) if one_for_each_of.is_some() => {
                    self.preamble = format!("        {name}.resize({}.size());\n", one_for_each_of.as_ref().unwrap());
                    self.add(format!("std::vector<{item}>& {name}"), format!("{name}.data()"));
                    self.add_stride(item, &following)
                }
                Some(item) if name != "user" && function != WITH_POINTERS => self.add_output(item, name, &following),
                _ => {
                    self.add(format!("{c_type} {name}"), name.clone());
                    0
                }
            };
            parameters = &rest[taken..];
        }
        if let Some(last) = self.parameters.last_mut()
            && (last.ends_with("* options") || last.ends_with("* request"))
        {
            *last += " = nullptr";
        }
    }

    fn body(&self, function: &str) -> String {
        let call = |start: &str| call(&format!("{start}{function}("), &self.arguments, ");");
        if let Some((vector, item)) = &self.listing {
            let lambda = format!("[&]({item}* items, std::size_t room, std::size_t* count)");
            let call = call("            return ");
            return format!("{}        return throng::list({vector}, {lambda} {{\n{call}        }});\n", self.preamble);
        }
        match &self.result {
            Some(result) => {
                format!("        Result<{result}> made;\n{}        return made;\n", call("        made.code = "))
            }
            None => self.preamble.clone() + &call("        return "),
        }
    }
}

fn method(function: &Declaration, owner: &str, name: &str) -> String {
    let has_receiver = function.parameters[0].c_type == format!("throng_{owner}");
    let mut method = Method::default();
    if has_receiver {
        method.arguments.push("handle_".into());
    }
    method.add_all(&function.name, &function.parameters[usize::from(has_receiver)..]);

    let returned = method.result.as_ref().map_or("Status".into(), |result| format!("Result<{result}>"));
    let head = format!("    {}{returned} {name}(", if has_receiver { "" } else { "static " });
    let tail = if has_receiver && !function.is_exclusive { ") const {" } else { ") {" };
    call(&head, &method.parameters, tail) + &method.body(&function.name) + "    }\n"
}

/// For the page of calls: the method that makes this call, whether it is generated or written by hand.
pub fn name_of(sources: &Sources, function: &Declaration) -> String {
    let by_hand = sources.by_hand(CPP_HEADER);
    let world = by_hand.split_once("class World ").map_or("", |parts| parts.1);
    if let Some((before, _)) = world.split_once(&format!("{}(", function.name)) {
        let head = before.lines().rfind(|line| line.contains('(') && line.len() - line.trim_start().len() == 4);
        let name = head.and_then(|line| line.split('(').next()?.rsplit(' ').next());
        return format!("`World::{}`", name.unwrap_or_default());
    }
    place(function).map_or(String::new(), |(owner, name)| format!("`{}::{name}`", owner.to_upper_camel_case()))
}

/// How each handle is destroyed, and what its owner is called.
fn write_owners(sources: &mut Sources, api: &Api) {
    let mut traits = String::new();
    let mut names = String::new();
    for handle in &api.handles {
        let (name, class) = (&handle.name, handle.name["throng_".len()..].to_upper_camel_case());
        traits += &format!("template <>\nstruct Traits<{name}> {{\n");
        traits += &format!("    static void destroy({name} owned) {{ {}(owned); }}\n}};\n", Handle::destroyer(name));
        if !sources.by_hand(CPP_HEADER).contains(&format!("class {class} ")) {
            names += &format!("using {class} = Owned<{name}>;\n");
        }
    }
    sources.fill(CPP_HEADER, "traits", &traits);
    sources.fill(CPP_HEADER, "names", &names);
}

pub fn write(sources: &mut Sources, api: &Api, functions: &[Declaration], lacking: &mut Vec<String>) {
    write_owners(sources, api);
    sources.fill(CPP_HEADER, "methods", "");
    let lines = sources.0[CPP_HEADER].lines().map(|line| line.split("//").next().unwrap());
    let other_code = Vec::from_iter(lines).join("\n");

    let mut bodies = OWNERS.map(|_| String::new());
    for function in functions {
        // `throng::defaults` takes each of the latter.
        if has_word(&other_code, &function.name) || function.name.ends_with("_defaults") {
            continue;
        }
        match place(function) {
            Some((owner, name)) => {
                bodies[OWNERS.iter().position(|&other| other == owner).unwrap()] += &method(function, owner, &name);
            }
            None => lacking.push(format!("C++ lacks {}, which has no class in owners.rs", function.name)),
        }
    }
    let class = |(owner, body): (&str, String)| {
        format!("template <>\nclass Methods<throng_{owner}> : public Held<throng_{owner}> {{\npublic:\n{body}}};\n")
    };
    sources.fill(CPP_HEADER, "methods", &Vec::from_iter(OWNERS.into_iter().zip(bodies).map(class)).join("\n"));
}
