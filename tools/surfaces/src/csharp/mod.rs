//! The C# binding, from all of throng.h. It has no callbacks, so there is none that IL2CPP could refuse.

mod methods;
mod structs;
mod types;

use crate::header::{self, Constant, Declaration, Enum};
use crate::sources::{CSHARP_FOLDER, Sources};
use crate::text::comment;
use types::{Types, pascal, type_name};

/// An XML comment, unless there is nothing to say.
fn summary(indent: &str, text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let pieces = escaped.split('`').enumerate();
    let marked =
        String::from_iter(pieces.map(|(at, own)| if at % 2 == 1 { format!("<c>{own}</c>") } else { own.into() }));
    if text.is_empty() { marked } else { comment(&format!("{indent}/// "), &format!("<summary>{marked}</summary>")) }
}

/// Members lose the words that they all start with, unless that would leave a digit first.
fn enumeration(declared: &Enum) -> String {
    let words = Vec::from_iter(declared.members.iter().map(|member| Vec::from_iter(member.name.split('_'))));
    let is_shared = |&at: &usize| words.iter().all(|own| at + 1 < own.len() && own[at] == words[0][at]);
    let shared = (0..).take_while(is_shared).count();
    let mut code = summary("    ", &declared.documentation);
    code += &format!("    public enum {} : uint\n    {{\n", type_name(&declared.name));
    for (member, words) in declared.members.iter().zip(&words) {
        let first = shared - usize::from(words[shared].starts_with(|first: char| first.is_ascii_digit()));
        let value = member.value.as_ref().map_or(String::new(), |value| format!(" = {value}"));
        code += &summary("        ", &member.documentation);
        code += &format!("        {}{value},\n", pascal(&words[first..].join("_")));
    }
    code + "    }\n"
}

fn constant(Constant { name, documentation, value }: &Constant) -> String {
    let cs_type = if name.starts_with("THRONG_CELL_") { "byte" } else { "uint" };
    let (name, value) = (pascal(&name["THRONG_".len()..]), value.as_deref().unwrap_or_default());
    format!("{}        public const {cs_type} {name} = {value};\n", summary("        ", documentation))
}

/// The class of a function, and its name there. In throng.hpp, a migration's changes are read at once.
pub fn place(function: &Declaration) -> Option<(&'static str, String)> {
    let of_migration = function.name.strip_prefix("throng_migration_").map(|name| ("migration", name.into()));
    of_migration.or(crate::owners::place(function))
}

pub fn write(sources: &mut Sources, functions: &[Declaration], lacking: &mut Vec<String>) {
    let enums = header::enums(sources);
    let structs = header::structs(sources);
    let types = Types::new(&enums, &structs, functions);
    let constants = Vec::from_iter(header::constants(sources).iter().map(constant)).join("\n");
    let mut enumerations = Vec::from_iter(enums.iter().map(enumeration));
    enumerations.push(format!("    public static partial class Library\n    {{\n{constants}    }}\n"));
    let files = [
        ("Enums", enumerations.join("\n")),
        ("Structs", structs::all(&types, &structs, functions, lacking)),
        ("Native", methods::imports(&types, functions)),
        ("Handles", methods::classes(&types, &structs, functions, lacking)),
    ];
    for (name, code) in files {
        sources.fill(&format!("{CSHARP_FOLDER}/{name}.cs"), "all", &code);
    }
}
