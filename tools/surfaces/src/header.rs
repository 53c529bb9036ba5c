//! What throng.h declares. `cbindgen` writes each declaration as one paragraph, with its comment first.

use crate::api::{Answer, Api};
use crate::sources::{C_HEADER, Sources};

/// A parameter of a function, or a field of a struct.
pub struct Parameter {
    /// Such as `const float*`.
    pub c_type: String,
    pub name: String,
    /// That of a field which is an array.
    pub length: Option<usize>,
    pub documentation: String,
    /// For a result that has an item for each of an array's, that array.
    pub one_for_each_of: Option<String>,
}

pub struct Declaration {
    pub name: String,
    pub documentation: String,
    pub parameters: Vec<Parameter>,
    /// Whether it must be the only call on its objects.
    pub is_exclusive: bool,
}

pub struct Struct {
    pub name: String,
    pub documentation: String,
    pub fields: Vec<Parameter>,
}

pub struct Constant {
    pub name: String,
    pub documentation: String,
    pub value: Option<String>,
}

pub struct Enum {
    pub name: String,
    pub documentation: String,
    pub members: Vec<Constant>,
}

/// Each line of code in a text, with the comment before it.
fn lines(text: &str) -> Vec<(String, &str)> {
    let (mut found, mut comment) = (Vec::new(), Vec::new());
    for line in text.lines().map(str::trim) {
        match line.strip_prefix("//") {
            Some(words) => comment.extend(words.split_whitespace()),
            None => found.push((std::mem::take(&mut comment).join(" "), line)),
        }
    }
    found
}

fn paragraphs(sources: &Sources) -> impl Iterator<Item = Vec<(String, &str)>> {
    sources.0[C_HEADER].split("\n\n").map(lines).filter(|lines| !lines.is_empty())
}

fn parameter(text: &str, documentation: &str) -> Parameter {
    let (text, length) = match text.split_once('[') {
        Some((before, length)) => (before, length.trim_end_matches(']').parse().ok()),
        None => (text, None),
    };
    let (c_type, name) = text.split_at(text.rfind([' ', '*']).expect("a parameter has a type and a name") + 1);
    let c_type = c_type.trim().replace(" *", "*").replace("*const", "* const");
    Parameter { c_type, name: name.into(), length, documentation: documentation.into(), one_for_each_of: None }
}

/// Those that return a status.
pub fn declarations(sources: &Sources, api: &Api) -> Vec<Declaration> {
    let declaration = |lines: Vec<(String, &str)>| {
        let code = Vec::from_iter(lines.iter().map(|line| line.1)).join(" ");
        let (name, rest) = code.strip_prefix("throng_status ")?.split_once('(')?;
        Some(Declaration {
            name: name.into(),
            documentation: lines[0].0.clone(),
            parameters: rest.split_once(");")?.0.split(',').map(|text| parameter(text, "")).collect(),
            is_exclusive: lines[0].0.contains("Exclusive:"),
        })
    };
    let mut functions = Vec::from_iter(paragraphs(sources).filter_map(declaration));
    for call in api.calls() {
        let result = match call.answer {
            Answer::Each(_) => crate::c::output_name(call),
            Answer::Rows(_) => "lengths".into(),
            _ => continue,
        };
        let function = functions.iter_mut().filter(|own| own.name == format!("throng_{}", call.name));
        for parameter in function.flat_map(|own| &mut own.parameters).filter(|own| own.name == result) {
            parameter.one_for_each_of = Some(call.first_list().into());
        }
    }
    functions
}

pub fn structs(sources: &Sources) -> Vec<Struct> {
    let declared = |lines: Vec<(String, &str)>| {
        let [(documentation, head), fields @ .., _] = &lines[..] else { return None };
        Some(Struct {
            name: head.strip_prefix("typedef struct ")?.strip_suffix(" {")?.into(),
            documentation: documentation.clone(),
            fields: fields.iter().map(|(comment, code)| parameter(code.trim_end_matches(';'), comment)).collect(),
        })
    };
    paragraphs(sources).filter_map(declared).collect()
}

pub fn enums(sources: &Sources) -> Vec<Enum> {
    let member = |(documentation, code): &(String, &str)| {
        let mut sides = code.trim_end_matches(',').split(" = ").map(String::from);
        Constant { name: sides.next().unwrap_or_default(), documentation: documentation.clone(), value: sides.next() }
    };
    let declared = |lines: Vec<(String, &str)>| {
        let [(documentation, head), (_, "enum {"), members @ .., _] = &lines[..] else { return None };
        Some(Enum {
            name: head.strip_prefix("typedef uint32_t ")?.strip_suffix(';')?.into(),
            documentation: documentation.clone(),
            members: members.iter().map(member).collect(),
        })
    };
    paragraphs(sources).filter_map(declared).collect()
}

/// Its macros that are numbers.
pub fn constants(sources: &Sources) -> Vec<Constant> {
    let declared = |lines: Vec<(String, &str)>| {
        let (name, value) = lines[0].1.strip_prefix("#define ")?.split_once(' ')?;
        Some(Constant { name: name.into(), documentation: lines[0].0.clone(), value: Some(value.into()) })
    };
    paragraphs(sources).filter_map(declared).collect()
}
