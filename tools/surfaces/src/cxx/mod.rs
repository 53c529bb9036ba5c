//! The cxx bridge. Its methods make the declared calls on the library's own objects.

pub mod bridges;
mod methods;
mod structs;

use crate::api::{Api, Type};
use crate::names::Surface::Cxx;
use crate::sources::{CXX_FOLDER, Sources};

/// The methods that give an option struct's defaults.
const DEFAULTS: [(&str, &str, &str); 5] = [
    ("DrawList", "defaults", "throng_draw_list_options"),
    ("Session", "defaults", "throng_session_options"),
    ("Session", "server_defaults", "throng_server_options"),
    ("Session", "client_defaults", "throng_client_options"),
    ("Session", "viewpoint_defaults", "throng_viewpoint"),
];

/// As a field or a result. `None` for what cannot cross.
fn owned_type(kind: &Type) -> Option<String> {
    Some(match kind {
        Type::Point | Type::Extent => "Vec3".into(),
        Type::Text => "String".into(),
        Type::Data => "u8".into(),
        Type::Agent => "u64".into(),
        Type::Enum(name) | Type::Struct(name) | Type::Options(name) => Cxx.type_name(name),
        Type::List(item) => format!("Vec<{}>", owned_type(item)?),
        Type::Array(item, length) => format!("[{}; {length}]", owned_type(item)?),
        Type::Handle(..) | Type::Buffer(_) | Type::Raw(_) | Type::Spot => return None,
        Type::Bool | Type::Integer(_) | Type::Float(_) | Type::Clock | Type::Id(_) | Type::NewIndex => {
            kind.in_c().into()
        }
        Type::Team | Type::Teams | Type::TeamBit | Type::UnitType => kind.in_c().into(),
    })
}

/// The bridge's value for `value`, which is as C has it.
fn from_c(kind: &Type, value: &str) -> String {
    match kind {
        Type::Text => format!("text({value})"),
        Type::Enum(name) => format!("{} {{ repr: number({value}) }}", Cxx.type_name(name)),
        _ => format!("{value}.into()"),
    }
}

pub fn write(sources: &mut Sources, api: &Api, problems: &mut Vec<String>) {
    let generated = format!("{CXX_FOLDER}/generated.rs");
    sources.write(&generated, "");
    let by_hand = bridges::methods(sources);

    let mut code = String::from("#![allow(clippy::all, unused)]\n\nuse crate::common::*;\n");
    code += "use crate::guard::{Guarded, guard};\n";
    code += &bridges::imports();
    code += "use std::pin::Pin;\nuse throng::api::{self, FromC, Options};\nuse throng::{EntityId, Result};\n";
    code += "use throng::{nav::ObstacleId, task::TaskId, ticket::TicketId};\n\n";
    for (class, name, options) in DEFAULTS {
        code += &format!(
            "impl {class} {{ pub fn {name}() -> Result<{}> {{ guard(|| Ok(api::{options}::defaults().into())) }} }}\n\n",
            Cxx.type_name(options)
        );
    }
    for call in api.calls() {
        let Some(method) = Cxx.method(call) else { continue };
        if by_hand.iter().any(|own| own.class == method.class && own.name == method.name) {
            continue;
        }
        match methods::method(api, call, &method) {
            Some(own) => code += &format!("impl {} {{\n{own}}}\n\n", method.class),
            None => problems
                .push(format!("cxx lacks {}: write {}::{} in {CXX_FOLDER}", call.name, method.class, method.name)),
        }
    }
    sources.write(&generated, &code);

    let methods = bridges::methods(sources);
    let types = bridges::wanted_types(sources, api, &methods);
    let (declarations, conversions) = structs::write(api, &types);
    sources.write(&generated, &(code + &conversions));
    sources.fill(&format!("{CXX_FOLDER}/common.rs"), "types", &declarations);
    bridges::declare(sources, &methods);
}
