//! Small jobs on source text.

use quote::ToTokens;

const COLUMNS: usize = 120;

/// Whether `word` is in `code`, and not only as a part of a longer name.
pub fn has_word(code: &str, word: &str) -> bool {
    let in_name = |character: char| character.is_alphanumeric() || character == '_';
    code.match_indices(word)
        .any(|(at, _)| !code[..at].ends_with(in_name) && !code[at + word.len()..].starts_with(in_name))
}

/// Rust syntax without its spaces, such as `Vec<[f32;3]>`.
pub fn compact(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string().replace(' ', "")
}

pub fn singular(list: &str) -> String {
    match list {
        "vertices" => "vertex".into(),
        "indices" => "index".into(),
        _ => list.strip_suffix("ies").map_or(list.trim_end_matches('s').into(), |stem| format!("{stem}y")),
    }
}

pub fn doc_lines(attributes: &[syn::Attribute]) -> Vec<String> {
    let mut lines = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
        let value = &attribute.meta.require_name_value().unwrap().value;
        lines.push(syn::parse2::<syn::LitStr>(value.to_token_stream()).unwrap().value().trim().to_string());
    }
    lines.retain(|line| !line.is_empty() && !line.starts_with("cbindgen:"));
    lines
}

/// A doc comment as one line, with each link reduced to the name that a host knows.
pub fn documentation(attributes: &[syn::Attribute]) -> String {
    let mut text = doc_lines(attributes).join(" ");
    while let Some((before, rest)) = text.split_once("[`") {
        let (name, mut after) = rest.split_once("`]").unwrap();
        if after.starts_with('(') {
            after = after.split_once(')').unwrap().1;
        }
        let known = match name {
            "FailReason" => "throng_fail",
            "WorldOptions" => "throng_world_options",
            other => other.rsplit("::").next().unwrap(),
        };
        text = format!("{before}`{known}`{after}");
    }
    text
}

/// Words on as few lines as fit. The first line starts with `first`, and the others with `rest`.
fn fill<'a>(first: &str, rest: &str, words: impl Iterator<Item = &'a str>) -> String {
    let mut lines = vec![first.to_string()];
    let mut separator = "";
    for word in words {
        let line = lines.last_mut().unwrap();
        if line.replace('\t', "    ").len() + separator.len() + word.len() <= COLUMNS {
            *line += separator;
            *line += word;
        } else {
            lines.push(format!("{rest}{word}"));
        }
        separator = " ";
    }
    lines.join("\n") + "\n"
}

/// `text` as comment lines that start with `prefix`.
pub fn comment(prefix: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { fill(prefix, prefix, text.split(' ')) }
}

/// A C++ call or declaration, broken after commas, with further lines under the first argument.
pub fn call(head: &str, arguments: &[String], tail: &str) -> String {
    let list = format!("{}{tail}", arguments.join(", "));
    fill(head, &" ".repeat(head.len()), list.split_inclusive(", ").map(str::trim_end))
}
