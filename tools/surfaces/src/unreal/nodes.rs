//! The Blueprint function for a call. One that fails logs why, and gives false, -1 or an empty answer.

use super::{blueprint_type, c_type, from_c, pin_name, to_c};
use crate::api::{Access, Answer, Api, Call, Owner, Parameter, Type, Unit};
use crate::names::{Method, Surface::Unreal};
use crate::text::{self, comment};
use heck::ToUpperCamelCase;

pub struct Node {
    pub declaration: String,
    pub definition: String,
}

#[derive(Default)]
struct Parts {
    parameters: Vec<String>,
    /// The arrays that may be left unconnected.
    optional_pins: Vec<String>,
    /// Statements before the call.
    preamble: String,
    arguments: Vec<String>,
}

/// The member of a handle's class that owns it.
fn member(handle: &str) -> String {
    match handle {
        "throng_machine_instance" => "Rig.Instance".into(),
        _ => Unreal.type_name(handle),
    }
}

impl Parts {
    fn add(&mut self, api: &Api, call: &Call, parameter: &Parameter) -> Option<()> {
        let kind = &parameter.kind;
        let name = if call.makes_task() && matches!(kind, Type::Options(_)) {
            "Settings".into()
        } else {
            pin_name(&parameter.name, kind)
        };
        let argument = match kind {
            Type::Float(Unit::Alpha) => {
                self.arguments.push("Driver->Alpha()".into());
                return Some(());
            }
            // The file is read through the engine, so that one in a packaged game is found.
            Type::Handle(own, _) if own == "throng_files" => {
                self.arguments.push("Scope.File(Path)".into());
                return Some(());
            }
            Type::Array(..) => return None,
            _ => blueprint_type(kind).map(|_| to_c(api, kind, &name))?,
        };
        let own_type = blueprint_type(kind)?;
        let is_reference = matches!(kind, Type::Text | Type::List(_) | Type::Struct(_));
        self.parameters.push(if is_reference {
            format!("const {own_type}& {name}")
        } else {
            format!("{own_type} {name}")
        });
        match kind {
            Type::Options(_) if call.makes_task() => self.arguments.push("&Options".into()),
            Type::Options(_) => {
                self.preamble += &format!("    const auto Own{name} = {argument};\n");
                self.arguments.push(format!("&Own{name}"));
            }
            Type::Text => self.arguments.push(format!("Tu::Utf8({name}).c_str()")),
            Type::List(item) => {
                self.preamble += &format!("    const auto* Own{name} = {argument};\n");
                self.arguments.extend([format!("Own{name}"), format!("{name}.Num()")]);
                self.arguments.extend(api.may_grow(item).then(|| format!("sizeof({})", c_type(item))));
                self.optional_pins.extend((**item != Type::Agent).then_some(name));
            }
            _ => self.arguments.push(argument),
        }
        Some(())
    }

    /// The call of the C function, with these arguments for its result.
    fn call(&self, start: &str, call: &Call, outputs: &[String], end: &str) -> String {
        text::call(&format!("{start}throng_{}(", call.name), &[&self.arguments, outputs].concat(), &format!("){end}"))
    }

    /// The result's type, what stands for it after an error, and the statements that make the call and return it.
    fn finish(&mut self, api: &Api, call: &Call) -> Option<(String, &'static str, String)> {
        let Some(item) = call.answer.item() else {
            return Some(("bool".into(), "false", self.call("    return ", call, &[], " == THRONG_OK;")));
        };
        let size = Vec::from_iter(api.may_grow(item).then(|| format!("sizeof({})", c_type(item))));
        let checked = |output: &str, failure: &str| {
            let outputs = [vec![output.to_string()], size.clone()].concat();
            self.call("    const throng_status Code = ", call, &outputs, ";")
                + &format!("    if (Code != THRONG_OK) return {failure};\n")
        };
        let found = format!("    {} Found{{}};\n", c_type(item));
        Some(match (&call.answer, item) {
            (Answer::One(_), Type::Handle(own, _)) if own == "throng_bytes" => {
                let made = checked("Found.out()", "{}");
                (
                    "TArray<uint8>".into(),
                    "{}",
                    format!("    throng::Bytes Found;\n{made}    return Tu::ToArray(Found.span());\n"),
                )
            }
            (Answer::One(_), Type::Handle(own, _)) => {
                let class = Unreal.class_of(own)?;
                let mut code = format!("    throng::{} Found;\n", own["throng_".len()..].to_upper_camel_case());
                code += &checked("Found.out()", "nullptr");
                code += &format!("    {class}* Made = NewObject<{class}>();\n");
                code += &format!("    Made->{} = std::move(Found);\n    return Made;\n", member(own));
                (format!("{class}*"), "nullptr", code)
            }
            (Answer::One(_), Type::Text) => {
                let made = checked("Found.out()", "{}");
                ("FString".into(), "{}", format!("    throng::Bytes Found;\n{made}    return Tu::Text(Found);\n"))
            }
            (Answer::One(_) | Answer::Order(_), _) => {
                let failure = if call.is_order() || matches!(item, Type::Team | Type::UnitType) { "-1" } else { "{}" };
                let value = from_c(item, "Found")?;
                (blueprint_type(item)?, failure, format!("{found}{}    return {value};\n", checked("&Found", failure)))
            }
            (Answer::Maybe(_), _) => {
                let name = pin_name(&crate::c::output_name(call), item);
                let first = &api.find_struct(item.name()?).fields[0].name;
                let made = checked("&Found", "false");
                self.parameters.push(format!("{}& {name}", blueprint_type(item)?));
                (
                    "bool".into(),
                    "false",
                    format!("{found}{made}    {name} = {};\n    return Found.{first} != 0;\n", from_c(item, "Found")?),
                )
            }
            (Answer::Nothing | Answer::List(_) | Answer::Each(_) | Answer::Rows(_), _) => {
                let mut code = format!("    std::vector<{}> Found;\n", c_type(item));
                let mut outputs = Vec::new();
                if let Answer::Each(_) = call.answer {
                    code += &format!("    Found.resize({}.Num());\n", pin_name(call.first_list(), item));
                    code += &checked("Found.data()", "{}");
                } else {
                    if let Answer::Rows(_) = call.answer {
                        self.parameters.push("TArray<int32>& Lengths".into());
                        code += &format!(
                            "    Lengths.Reset();\n    Lengths.SetNumZeroed({}.Num());\n",
                            pin_name(call.first_list(), item)
                        );
                        outputs.push("reinterpret_cast<uint32_t*>(Lengths.GetData())".into());
                    }
                    outputs
                        .extend(["Items".to_string(), "Room".into()].into_iter().chain(size).chain(["Total".into()]));
                    code += &format!(
                        "    (void)throng::list(Found, [&]({}* Items, size_t Room, size_t* Total) {{\n",
                        c_type(item)
                    );
                    code += &self.call("        return ", call, &outputs, ";");
                    code += "    });\n";
                }
                let array = format!("TArray<{}>", blueprint_type(item)?);
                code += &format!(
                    "    {array} Answer;\n    for (const auto& Each : Found) Answer.Add({});\n",
                    from_c(item, "Each")?
                );
                (array, "{}", code + "    return Answer;\n")
            }
        })
    }

    /// An async node, which has pins for the task's events.
    fn finish_task(&self, call: &Call) -> (String, &'static str, String) {
        let mut code = String::from(
            "    return Order(WorldContext, Settings, [&](throng::World& To, const throng_task_options& Options) {\n",
        );
        code += "        throng::Result<uint32_t> Made;\n";
        code += &self.call("        Made.code = ", call, &["&Made.value".into()], ";");
        ("UThrongTaskAction*".into(), "", code + "        return Made;\n    });\n")
    }
}

/// `None` if it must be written by hand.
pub fn node(api: &Api, call: &Call, method: &Method) -> Option<Node> {
    let owner = call.owner()?;
    let context = if call.makes_task() { "WorldContext" } else { "Context" };
    let mut parts = Parts::default();
    let mut meta = Vec::new();
    if call.makes_task() {
        meta.push("BlueprintInternalUseOnly = \"true\"".to_string());
    }
    let is_of_world = matches!(owner, Owner::World | Owner::Content);
    if is_of_world {
        parts.parameters.push(format!("{}UObject* {context}", if call.makes_task() { "" } else { "const " }));
        meta.push(format!("WorldContext = \"{context}\""));
    }
    let receiver = match owner {
        _ if call.makes_task() => Some("To".into()),
        _ if call.is_order() => Some("Driver->Recipient()".into()),
        Owner::World => Some("Driver->Get()".into()),
        Owner::Content => Some("UThrongSubsystem::Of(Context)->GetContent()".into()),
        Owner::Ground => call.receiver().map(|_| member("throng_ground")),
        Owner::Object(handle) => Some(member(handle)),
    };
    let is_static = is_of_world || receiver.is_none();
    parts.arguments.extend(receiver);
    for parameter in call.arguments() {
        parts.add(api, call, parameter)?;
    }
    let (result, failure, ending) =
        if call.makes_task() { parts.finish_task(call) } else { parts.finish(api, call)? };

    let mut body = parts.preamble + &ending;
    if body.contains("Scope") {
        body.insert_str(0, "    Tu::Scope Scope;\n");
    }
    let guard = match owner {
        _ if call.makes_task() => String::new(),
        Owner::Ground => format!("    if (!Tu::IsAvailable()) return {failure};\n"),
        Owner::Object(handle) => format!("    if (!{}) return {failure};\n", member(handle)),
        Owner::World | Owner::Content => format!(
            "    Tu::Driver* Driver = UThrongSubsystem::RunningDriver(Context);\n    if (Driver == nullptr) return {failure};\n"
        ),
    };

    let mut help = Unreal.help(api, &call.documentation).replace("radians", "degrees");
    if let Answer::Rows(_) = call.answer {
        help += " The lists follow each other, and `Lengths` has the number of items of each agent.";
    }
    if !parts.optional_pins.is_empty() {
        meta.push(format!("AutoCreateRefTerm = \"{}\"", parts.optional_pins.join(",")));
    }
    let category = method.class.trim_start_matches("UThrong").replace("TaskAction", "Tasks").replace("Component", "");
    let category = category.strip_suffix("Queries").filter(|rest| !rest.is_empty()).unwrap_or(&category);
    // A node with no pins for execution runs again for each use of its result, so only a block's small getters are such.
    let is_pure =
        matches!(owner, Owner::Object(_)) && call.receiver() == Some(Access::Read) && method.name.starts_with("Get");
    let (kind, end) = if is_pure { ("BlueprintPure", ") const") } else { ("BlueprintCallable", ")") };
    let mut specifiers = vec![kind.to_string(), format!("Category = \"Throng|{category}\"")];
    specifiers.extend((!meta.is_empty()).then(|| format!("meta = ({})", meta.join(", "))));
    let modifier = if is_static { "static " } else { "" };
    Some(Node {
        declaration: comment("    // ", &help)
            + &text::call("    UFUNCTION(", &specifiers, ")")
            + &text::call(&format!("    {modifier}{result} {}(", method.name), &parts.parameters, &format!("{end};")),
        definition: text::call(
            &format!("{result} {}::{}(", method.class, method.name),
            &parts.parameters,
            &format!("{end} {{"),
        ) + &guard
            + &body
            + "}\n\n",
    })
}
