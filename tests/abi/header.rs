//! What a `throng.h` declares. Its text is generated, so it is regular, and all numbers come from the C compiler.

use crate::native;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Header {
    /// Each function, and each typedef that is not a struct, on one line.
    pub declarations: BTreeSet<String>,
    /// The declarations of each struct's fields.
    pub structs: BTreeMap<String, Vec<String>>,
    pub constants: BTreeSet<String>,
    /// The value of each constant, `sizeof` of a struct and `offsetof` of a field, by its expression.
    values: BTreeMap<String, u64>,
}

/// The name in a declaration such as `const char *kinds[32]`.
pub fn field_name(declaration: &str) -> &str {
    let without_length = declaration.split('[').next().unwrap();
    without_length.rsplit([' ', '*']).next().unwrap()
}

/// The statements at the top level, each on one line, without comments or directives.
fn statements(text: &str) -> Vec<String> {
    let mut statements = Vec::new();
    let mut words = Vec::new();
    let mut inside_braces = false;
    for line in text.lines() {
        let code = line.split("//").next().unwrap().trim();
        if code.starts_with('#') || code == "extern \"C\" {" || code == "}" {
            continue;
        }
        words.extend(code.split_whitespace());
        inside_braces = code.ends_with('{') || (inside_braces && !code.starts_with('}'));
        if code.ends_with(';') && !inside_braces {
            statements.push(words.join(" "));
            words.clear();
        }
    }
    statements
}

fn evaluate(header: &str, expressions: Vec<String>) -> BTreeMap<String, u64> {
    static PROGRAMS: AtomicUsize = AtomicUsize::new(0);
    let mut program = format!("{header}\n#include <stdio.h>\nint main(void) {{\n");
    for expression in &expressions {
        writeln!(program, "printf(\"%llu\\n\", (unsigned long long){expression});").unwrap();
    }
    program += "}\n";
    let path = format!("{}/layout-{}.c", env!("CARGO_TARGET_TMPDIR"), PROGRAMS.fetch_add(1, Ordering::Relaxed));
    std::fs::write(&path, program).unwrap();
    let printed = native::run(&path, &[]);
    expressions.into_iter().zip(printed.lines().map(|line| line.parse().unwrap())).collect()
}

impl Header {
    pub fn parse(text: &str) -> Self {
        let mut declarations = BTreeSet::new();
        let mut structs = BTreeMap::<String, Vec<String>>::new();
        let mut constants = BTreeSet::new();
        for line in text.lines() {
            if let Some((name, _value)) = line.strip_prefix("#define ").and_then(|rest| rest.split_once(' ')) {
                constants.insert(name.to_string());
            }
        }
        for statement in statements(text) {
            let Some((head, rest)) = statement.split_once(" { ") else {
                declarations.insert(statement);
                continue;
            };
            let body = rest.split_once('}').unwrap().0.trim();
            if let Some(name) = head.strip_prefix("typedef struct ") {
                structs.insert(name.into(), body.split_terminator(';').map(|field| field.trim().into()).collect());
            } else {
                assert_eq!(head, "enum", "this kind of declaration is not checked yet");
                let names = body.split_terminator(',').map(|constant| constant.split('=').next().unwrap());
                constants.extend(names.map(|name| name.trim().to_string()));
            }
        }

        let mut expressions = Vec::from_iter(constants.iter().cloned());
        for (name, fields) in &structs {
            expressions.push(format!("sizeof({name})"));
            expressions.extend(fields.iter().map(|field| format!("offsetof({name}, {})", field_name(field))));
        }
        Self { declarations, structs, constants, values: evaluate(text, expressions) }
    }

    pub fn constant(&self, name: &str) -> Option<u64> {
        self.values.get(name).copied()
    }

    pub fn size_of(&self, name: &str) -> u64 {
        self.values[&format!("sizeof({name})")]
    }

    pub fn offset_of(&self, name: &str, field: &str) -> u64 {
        self.values[&format!("offsetof({name}, {field})")]
    }
}
