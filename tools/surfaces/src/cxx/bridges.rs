//! Declares every public method to C++, whether it is generated or written by hand, in the bridge of its class.

use crate::api::Api;
use crate::names::Surface::Cxx;
use crate::sources::{CXX_FOLDER, Sources};
use crate::text::{comment, compact, documentation, has_word};
use quote::ToTokens;

/// Each bridge makes one header. It may use the types of those before it.
const BRIDGES: [(&str, &[&str]); 11] = [
    ("common", &[]),
    ("mask", &["Mask"]),
    ("latent", &["Expressions", "Latent"]),
    ("ticket", &["Ticket", "Spawner"]),
    ("content", &["Files", "LoadOptions", "Content"]),
    ("ground", &["Ground"]),
    ("machine", &["Plan", "Character", "Machines"]),
    ("world", &["World"]),
    ("session", &["Session", "Snapshot", "Replay"]),
    ("draw", &["Bakes", "DrawList"]),
    ("inspect", &["Inspect"]),
];

pub struct Method {
    pub class: String,
    pub name: String,
    documentation: String,
    signature: String,
    #[cfg(test)]
    pub body: syn::Block,
    is_static: bool,
}

fn is_class(name: &str) -> bool {
    BRIDGES.iter().any(|bridge| bridge.1.contains(&name))
}

fn path(bridge: &str) -> String {
    format!("{CXX_FOLDER}/{bridge}.rs")
}

/// The lines that bring every class into scope.
pub fn imports() -> String {
    let bridges = BRIDGES.iter().filter(|bridge| !bridge.1.is_empty());
    bridges.map(|(bridge, classes)| format!("use crate::{bridge}::{{{}}};\n", classes.join(", "))).collect()
}

fn items(sources: &Sources) -> impl Iterator<Item = syn::Item> {
    sources.under(CXX_FOLDER).into_iter().flat_map(|path| sources.parse(path).items)
}

/// The public methods of the classes.
pub fn methods(sources: &Sources) -> Vec<Method> {
    let mut methods = Vec::new();
    for item in items(sources) {
        let syn::Item::Impl(block) = item else { continue };
        let class = compact(&block.self_ty);
        for item in block.items {
            if let syn::ImplItem::Fn(function) = item
                && matches!(function.vis, syn::Visibility::Public(_))
                && is_class(&class)
            {
                let signature = function.sig.to_token_stream().to_string();
                methods.push(Method {
                    class: class.clone(),
                    name: function.sig.ident.to_string(),
                    documentation: documentation(&function.attrs),
                    signature: signature.replace("Self", &class).replace("mut world :", "world :"),
                    is_static: function.sig.receiver().is_none(),
                    #[cfg(test)]
                    body: function.block,
                });
            }
        }
    }
    methods
}

/// The structs and enums that a bridge declares, with their code.
fn shared_types(sources: &Sources, bridge: &str) -> Vec<(String, String)> {
    let modules = sources.parse(&path(bridge)).items.into_iter().filter_map(|item| match item {
        syn::Item::Mod(module) => module.content,
        _ => None,
    });
    let shared = |item: syn::Item| match item {
        syn::Item::Struct(own) => {
            let types = own.fields.iter().map(|field| compact(&field.ty) + " ");
            Some((own.ident.to_string(), types.collect()))
        }
        syn::Item::Enum(own) => Some((own.ident.to_string(), String::new())),
        _ => None,
    };
    modules.flat_map(|content| content.1).filter_map(shared).collect()
}

/// The declared structs and enums that the bridges use and do not have by hand.
pub fn wanted_types<'a>(sources: &mut Sources, api: &'a Api, methods: &[Method]) -> Vec<&'a str> {
    sources.fill(&path("common"), "types", "");
    let by_hand = Vec::from_iter(BRIDGES.iter().flat_map(|bridge| shared_types(sources, bridge.0)));
    let uses = methods.iter().map(|own| own.signature.as_str()).chain(by_hand.iter().map(|own| own.1.as_str()));
    let uses = Vec::from_iter(uses).join(" ");
    let mut wanted = Vec::new();
    for c_name in api.enums.iter().map(|own| &own.name).chain(api.structs.iter().map(|own| &own.name)) {
        let name = Cxx.type_name(c_name);
        if has_word(&uses, &name) && by_hand.iter().all(|own| own.0 != name) && !is_class(&name) {
            api.reach(c_name, &mut wanted);
        }
    }
    wanted
}

fn class(sources: &Sources, name: &str, methods: &[&Method]) -> String {
    let declared = items(sources).find_map(|item| match item {
        syn::Item::Struct(own) if own.ident == name => Some(own.attrs),
        _ => None,
    });
    let mut code = format!(
        "extern \"Rust\" {{\n{}type {name};\n",
        comment("        /// ", &documentation(&declared.unwrap_or_default()))
    );
    for method in methods.iter().filter(|method| method.class == name) {
        code += &comment("        /// ", &method.documentation);
        if method.is_static {
            code += &format!("#[Self = \"{name}\"]\n");
        }
        // Rust has no overloads, so a shorter form of a call has this ending there.
        if let Some(name) = method.name.strip_suffix("_simply") {
            code += &format!("#[cxx_name = \"{name}\"]\n");
        }
        code += &format!("{};\n", method.signature);
    }
    code + "}\n\n"
}

pub fn declare(sources: &mut Sources, methods: &[Method]) {
    // Each type that the bridges so far have declared, with its bridge.
    let mut earlier = Vec::<(String, &str)>::new();
    let mut identities = String::new();
    for (bridge, classes) in BRIDGES {
        let shared = shared_types(sources, bridge);
        let own = Vec::from_iter(methods.iter().filter(|method| classes.contains(&method.class.as_str())));
        let uses = own.iter().map(|own| own.signature.as_str()).chain(shared.iter().map(|own| own.1.as_str()));
        let uses = Vec::from_iter(uses).join(" ");
        let used = Vec::from_iter(earlier.iter().filter(|other| has_word(&uses, &other.0)));

        let mut code = String::from("extern \"C++\" {\n");
        // A world's header brings all that it can be made from.
        let is_included = |other: &str| used.iter().any(|own| own.1 == other) || (bridge, other) == ("world", "ground");
        for (other, _) in BRIDGES.iter().filter(|other| is_included(other.0)) {
            code += &format!("include!(\"throng-cxx/src/{other}.rs.h\");\n");
        }
        for (name, other) in used {
            code += &format!("type {name} = crate::{other}::{name};\n");
        }
        code += "}\n\n";
        for name in classes {
            code += &class(sources, name, &own);
            identities += &format!(
                "unsafe impl cxx::ExternType for crate::{bridge}::{name} {{
                type Id = cxx::type_id!(\"throng::api::{name}\"); type Kind = cxx::kind::Opaque; }}\n\n"
            );
        }
        if !classes.is_empty() {
            sources.fill(&path(bridge), "methods", &code);
        }
        let names = shared.into_iter().map(|own| own.0).chain(classes.iter().map(|&name| name.into()));
        earlier.extend(names.map(|name| (name, bridge)));
    }
    sources.write(&path("identities"), &identities);
}
