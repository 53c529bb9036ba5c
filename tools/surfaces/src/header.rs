//! The functions of throng.h, as C declares them.

use crate::sources::{C_HEADER, Sources};

pub struct Parameter {
    /// Such as `const float*`.
    pub c_type: String,
    pub name: String,
}

pub struct Declaration {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// Whether it must be the only call on its objects.
    pub is_exclusive: bool,
}

fn parameter(text: &str) -> Parameter {
    let (c_type, name) = text.split_at(text.rfind([' ', '*']).expect("a parameter has a type and a name") + 1);
    Parameter { c_type: c_type.trim().replace(" *", "*").replace("*const", "* const"), name: name.into() }
}

/// Those that return a status.
pub fn declarations(sources: &Sources) -> Vec<Declaration> {
    let declaration = |paragraph: &str| {
        let (comment, code) = paragraph.split_once("\nthrong_status ")?;
        let (name, rest) = code.split_once('(')?;
        Some(Declaration {
            name: name.into(),
            parameters: rest.split_once(");")?.0.split(',').map(parameter).collect(),
            is_exclusive: comment.contains("Exclusive:"),
        })
    };
    sources.0[C_HEADER].split("\n\n").filter_map(declaration).collect()
}
