//! Writes the reference page of content from its schema: a section for each kind of table, in the order in which they are met.

use serde_json::Value as Json;

pub struct Page {
    pub text: String,
    /// The keys that have no description.
    pub undescribed: Vec<String>,
    schema: Json,
    /// The definitions that have a section, written or to come.
    sections: Vec<String>,
}

const INTRODUCTION: &str = "# Content reference

Every key of a [content file](content.md). Lengths are metres and times are seconds. Keys in **bold** must be given. A *property*
is a constant, an [expression](content.md#expressions) in quotes, or `{ freeze = \"expression\" }`.
This page is generated from the schema by `tools/generate`.
";

/// `TreeStateDef` is "Tree state".
fn title(definition: &str) -> String {
    let mut title = String::new();
    for letter in definition.trim_end_matches("Def").chars() {
        if letter.is_uppercase() && !title.is_empty() {
            title.push(' ');
            title.push(letter.to_ascii_lowercase());
        } else {
            title.push(letter);
        }
    }
    title
}

fn description(schema: &Json) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|")
}

/// Numbers were single floats, and are shown as such.
fn show(value: &Json) -> String {
    value.as_f64().map_or(value.to_string(), |number| (number as f32).to_string())
}

fn choices(schema: &Json) -> Vec<&Json> {
    let listed = schema["oneOf"].as_array().or(schema["anyOf"].as_array());
    listed.into_iter().flatten().filter(|choice| choice["type"] != "null").collect()
}

impl Page {
    pub fn new(schema: &str) -> Self {
        let schema: Json = serde_json::from_str(schema).unwrap();
        let mut page =
            Self { text: INTRODUCTION.into(), undescribed: Vec::new(), schema: schema.clone(), sections: Vec::new() };
        page.text += "\n## File\n";
        page.write_keys("", &schema);
        let mut next = 0;
        while let Some(name) = page.sections.get(next).cloned() {
            page.write_section(&name, &schema["$defs"][&name]);
            next += 1;
        }
        page
    }

    fn write_section(&mut self, name: &str, schema: &Json) {
        self.text += &format!("\n## {}\n", title(name));
        self.write_paragraph(schema);
        if schema["properties"].is_object() {
            return self.write_keys(name, schema);
        }
        if choices(schema).iter().all(|choice| choice["properties"].is_null()) {
            self.text += "\n| Value | |\n| --- | --- |\n";
        }
        for choice in choices(schema) {
            match choice["properties"]["task"]["const"].as_str() {
                Some(task) => {
                    self.text += &format!("\n### `task = \"{task}\"`\n");
                    self.write_paragraph(choice);
                    self.write_keys(task, choice);
                }
                None => {
                    let value = self.kind(choice);
                    self.text += &format!("| {value} | {} |\n", description(choice));
                }
            }
        }
    }

    fn write_paragraph(&mut self, schema: &Json) {
        if !description(schema).is_empty() {
            self.text += &format!("\n{}\n", description(schema));
        }
    }

    fn write_keys(&mut self, table: &str, schema: &Json) {
        self.text += "\n| Key | Value | Default | |\n| --- | --- | --- | --- |\n";
        for (key, own) in schema["properties"].as_object().unwrap().iter().filter(|(_, own)| own["const"].is_null()) {
            let is_required = schema["required"].as_array().is_some_and(|keys| keys.contains(&key.as_str().into()));
            let bold = if is_required { "**" } else { "" };
            let default = match &own["default"] {
                Json::Null | Json::Object(_) => String::new(),
                Json::Array(list) if list.is_empty() => String::new(),
                default => format!("`{}`", show(default)),
            };
            if description(own).is_empty() {
                self.undescribed.push(format!("{table}.{key}"));
            }
            let kind = self.kind(own);
            self.text += &format!("| {bold}`{key}`{bold} | {kind} | {default} | {} |\n", description(own));
        }
    }

    /// What a value may be, in a few words.
    fn kind(&mut self, schema: &Json) -> String {
        if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            return self.named_kind(name);
        }
        if !choices(schema).is_empty() {
            return Vec::from_iter(choices(schema).into_iter().map(|choice| self.kind(choice))).join(" or ");
        }
        if let Some(values) =
            schema["enum"].as_array().cloned().or(schema.get("const").map(|value| vec![value.clone()]))
        {
            return Vec::from_iter(values.iter().map(|value| format!("`{value}`"))).join(", ");
        }
        let bounds = match (schema.get("minimum"), schema.get("maximum")) {
            (Some(low), Some(high)) => format!(", {} to {}", show(low), show(high)),
            (Some(low), None) => format!(", from {}", show(low)),
            _ => String::new(),
        };
        match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default() {
            "array" if schema["minItems"].is_number() && schema["minItems"] == schema["maxItems"] => {
                format!("{} numbers", schema["minItems"])
            }
            "array" => format!("list of {}", self.kind(&schema["items"])),
            "object" => format!("by name: {}", self.kind(&schema["additionalProperties"])),
            "boolean" => "true or false".into(),
            "string" => "text".into(),
            "integer" => format!("whole number{bounds}"),
            other => format!("{other}{bounds}"),
        }
    }

    fn named_kind(&mut self, name: &str) -> String {
        let schema = self.schema["$defs"][name].clone();
        let has_section =
            schema["properties"].is_object() || choices(&schema).iter().any(|choice| choice["description"].is_string());
        match name {
            "PropertyDef" => "property".into(),
            "OneOrMany" => "name or list of names".into(),
            _ if !has_section => self.kind(&schema),
            _ => {
                if !self.sections.iter().any(|known| known == name) {
                    self.sections.push(name.into());
                }
                format!("[{}](#{})", title(name).to_lowercase(), title(name).to_lowercase().replace(' ', "-"))
            }
        }
    }
}
