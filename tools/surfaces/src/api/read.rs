//! Parses `src/api`. The library is not linked, so this works while stale code keeps it from building.

use super::types::{Names, inside};
use super::{Access, Answer, Api, Call, Enum, Family, Field, Handle, Member, Parameter, Struct, Type};
use crate::sources::{API_FOLDER, Sources};
use crate::text::{compact, doc_lines, documentation};
use heck::ToSnakeCase;
use syn::parse::ParseStream;

fn has_repr(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident("repr"))
}

fn macro_of<'a>(items: &'a [syn::Item], name: &str) -> &'a syn::Macro {
    let found = items.iter().find_map(|item| match item {
        syn::Item::Macro(item) if item.mac.path.is_ident(name) => Some(&item.mac),
        _ => None,
    });
    found.unwrap_or_else(|| panic!("{API_FOLDER} has no `{name}!`"))
}

fn handles(input: ParseStream) -> syn::Result<Vec<Handle>> {
    let mut handles = Vec::new();
    while !input.is_empty() {
        let documentation = documentation(&input.call(syn::Attribute::parse_outer)?);
        let name = input.parse::<syn::Ident>()?.to_string();
        input.parse::<syn::Token![=>]>()?;
        let object = compact(&input.parse::<syn::Type>()?);
        input.parse::<syn::Token![,]>()?;
        handles.push(Handle { name, documentation, object: inside(&object, "Arc").unwrap_or(&object).into() });
    }
    Ok(handles)
}

/// Each trait that is implemented, without spaces, and its block.
fn implementations(items: &[syn::Item]) -> impl Iterator<Item = (String, &syn::ItemImpl)> {
    items.iter().filter_map(|item| match item {
        syn::Item::Impl(block) => Some((compact(&block.trait_.as_ref()?.1), block)),
        _ => None,
    })
}

/// The fields of the struct expression that `fn defaults` ends in.
fn defaults(block: &syn::ItemImpl) -> Vec<(String, String)> {
    let Some(syn::ImplItem::Fn(function)) = block.items.first() else { return Vec::new() };
    let Some(syn::Stmt::Expr(syn::Expr::Struct(value), None)) = function.block.stmts.last() else {
        panic!("the defaults of {} must end in a struct expression", compact(&block.self_ty))
    };
    value.fields.iter().map(|field| (compact(&field.member), compact(&field.expr))).collect()
}

fn enumeration(declared: &syn::ItemEnum) -> Enum {
    let names = Vec::from_iter(declared.variants.iter().map(|own| own.ident.to_string()));
    let words = Vec::from_iter(names.iter().map(|name| {
        let snake = if name.starts_with("THRONG_") { name.to_lowercase() } else { name.to_snake_case() };
        Vec::from_iter(snake.split('_').map(String::from))
    }));
    let is_shared = |&at: &usize| words.iter().all(|own| at + 1 < own.len() && own[at] == words[0][at]);
    let shared = (0..).take_while(is_shared).count();
    let member = |(at, variant): (usize, &syn::Variant)| Member {
        name: names[at].clone(),
        word: words[at][shared - usize::from(words[at][shared].starts_with(char::is_numeric))..].join("_"),
        documentation: documentation(&variant.attrs),
    };
    let members = declared.variants.iter().enumerate().map(member).collect();
    Enum { name: declared.ident.to_string(), documentation: documentation(&declared.attrs), members }
}

/// A pointer is a list if its count follows it, or if the struct has one `count` for all. An array's count comes before it.
fn fields(declared: &syn::ItemStruct, names: &Names, defaults: &[(String, String)]) -> Result<Vec<Field>, String> {
    let all = Vec::from_iter(declared.fields.iter().map(|own| (compact(&own.ident), compact(&own.ty), &own.attrs)));
    let mut fields = Vec::new();
    for (at, (name, rust_type, attributes)) in all.iter().enumerate() {
        let mut kind = names.read(rust_type).map_err(|why| format!("its `{name}`: {why}"))?;
        let mut count = None;
        if let (Type::Raw(_), Some(item)) = (&kind, rust_type.strip_prefix("*const")) {
            let next = all.get(at + 1).filter(|next| next.1 == "usize");
            count = next.or(all.iter().find(|other| other.0 == "count")).map(|counter| counter.0.clone());
            if count.is_some() {
                kind = Type::List(names.read(&item.replace("c_void", "Data"))?.into());
            }
        } else if matches!(kind, Type::Array(..)) {
            count = all[..at].iter().rfind(|other| other.0.ends_with("_count")).map(|counter| counter.0.clone());
        }
        let default = defaults.iter().find(|own| own.0 == *name).map(|own| own.1.clone());
        let name = name.trim_start_matches("r#").into();
        fields.push(Field { name, documentation: documentation(attributes), kind, count, default });
    }
    let counters = Vec::from_iter(fields.iter().filter_map(|field| field.count.clone()));
    fields.retain(|field| !counters.contains(&field.name));
    if fields[0].name == "size" {
        fields.remove(0);
    }
    Ok(fields)
}

fn answer(result: &str, names: &Names) -> Result<Answer, String> {
    Ok(if result == "()" {
        Answer::Nothing
    } else if result == "Order" {
        Answer::Order(None)
    } else if let Some(id) = inside(result, "Order") {
        Answer::Order(Some(names.read(id)?))
    } else if let Some(item) = inside(result, "implList") {
        Answer::List(names.read(item)?)
    } else if let Some(item) = inside(result, "implEach") {
        Answer::Each(names.read(item)?)
    } else if let Some(item) = inside(result, "Rows") {
        Answer::Rows(names.read(item)?)
    } else if let Some(item) = inside(result, "Option") {
        Answer::Maybe(names.read(item)?)
    } else {
        Answer::One(names.read(result)?)
    })
}

/// Takes a last sentence such as `Output: again.` off a doc comment.
fn take_note(documentation: &mut String, label: &str) -> Option<String> {
    let (before, note) = documentation.rsplit_once(label)?;
    let note = note.trim_end_matches('.').to_string();
    documentation.truncate(before.len());
    Some(note)
}

fn call(function: &syn::ItemFn, family: &str, names: &Names) -> Result<Call, String> {
    let mut parameters = Vec::new();
    for input in &function.sig.inputs {
        let syn::FnArg::Typed(input) = input else { continue };
        let name = compact(&input.pat);
        let kind = names.read_syntax(&input.ty).map_err(|why| format!("its `{name}`: {why}"))?;
        parameters.push(Parameter { name, kind, converted: names.converted(&compact(&input.ty)) });
    }
    let result = compact(&function.sig.output);
    let answer = answer(inside(&result, "->Result").ok_or("it must return a `Result`")?, names)?;

    let mut documentation = documentation(&function.attrs);
    if documentation.is_empty() {
        return Err("it has no doc comment".into());
    }
    let output = take_note(&mut documentation, " Output: ");
    let is_written = |own: &&Parameter| matches!(own.kind, Type::Handle(_, Access::Write | Access::WriteWorld));
    let mut exclusive = match take_note(&mut documentation, " Exclusive: ") {
        Some(stated) => Vec::from_iter(stated.split(", ").map(String::from)),
        None if matches!(answer, Answer::Order(_)) => vec!["world".into()],
        None => Vec::from_iter(parameters.iter().filter(is_written).map(|own| own.name.clone())),
    };
    exclusive.sort();
    let name = function.sig.ident.to_string();
    Ok(Call { name, family: family.into(), documentation, parameters, answer, output, exclusive })
}

fn names(items: &[syn::Item], handles: &[Handle]) -> Names {
    let mut names = Names::default();
    names.objects.extend(handles.iter().map(|handle| (handle.object.clone(), handle.name.clone())));
    for item in items {
        match item {
            syn::Item::Enum(own) if has_repr(&own.attrs) => names.enums.push(own.ident.to_string()),
            syn::Item::Struct(own) if has_repr(&own.attrs) => names.structs.push(own.ident.to_string()),
            _ => {}
        }
    }
    names.structs.retain(|name| name != "throng_vec3" && handles.iter().all(|handle| handle.name != *name));
    for (implemented, block) in implementations(items) {
        if implemented == "Options" {
            names.options.push(compact(&block.self_ty));
        } else if let Some(crossing) = inside(&implemented, "FromC") {
            names.conversions.push((compact(&block.self_ty), crossing.into()));
        }
    }
    names
}

fn public_functions(items: &[syn::Item]) -> impl Iterator<Item = &syn::ItemFn> {
    items.iter().filter_map(|item| match item {
        syn::Item::Fn(function) if matches!(function.vis, syn::Visibility::Public(_)) => Some(function),
        _ => None,
    })
}

impl Api {
    pub fn read_handles(sources: &Sources) -> Vec<Handle> {
        let items = sources.parse(&format!("{API_FOLDER}/objects.rs")).items;
        macro_of(&items, "handles").parse_body_with(handles).expect("each handle is `name => Object,`")
    }

    /// What cannot be read is left out, and named in `problems`.
    pub fn read(sources: &Sources, problems: &mut Vec<String>) -> Self {
        let mut files = Vec::new();
        for item in sources.parse(&format!("{API_FOLDER}/mod.rs")).items {
            if let syn::Item::Mod(module) = item {
                files.push((module.ident.to_string(), sources.parse(&format!("{API_FOLDER}/{}.rs", module.ident))));
            }
        }
        let items = Vec::from_iter(files.iter().flat_map(|(_, file)| file.items.clone()));
        let handles = Self::read_handles(sources);
        let names = names(&items, &handles);
        let growable = macro_of(&items, "growable").tokens.to_string();

        let mut api = Self { families: Vec::new(), handles, enums: Vec::new(), structs: Vec::new() };
        for item in &items {
            match item {
                syn::Item::Enum(declared) if has_repr(&declared.attrs) => api.enums.push(enumeration(declared)),
                syn::Item::Struct(declared) if names.structs.contains(&declared.ident.to_string()) => {
                    let name = declared.ident.to_string();
                    let options =
                        implementations(&items).find(|own| own.0 == "Options" && compact(&own.1.self_ty) == name);
                    let fields = fields(declared, &names, &options.as_ref().map_or(Vec::new(), |own| defaults(own.1)));
                    api.structs.push(Struct {
                        documentation: documentation(&declared.attrs),
                        fields: fields.map_err(|why| problems.push(format!("{name}: {why}"))).unwrap_or_default(),
                        may_grow: crate::text::has_word(&growable, &name),
                        is_options: options.is_some(),
                        name,
                    });
                }
                _ => {}
            }
        }

        let generated = &files.iter().find(|own| own.0 == "generated").expect("the orders are generated").1;
        for (name, file) in files.iter().filter(|own| own.0 != "generated") {
            let is_here = |own: &&syn::ItemFn| {
                name == if own.sig.ident.to_string().starts_with("task_") { "task" } else { "order" }
            };
            let mut calls = Vec::new();
            for function in public_functions(&generated.items).filter(is_here).chain(public_functions(&file.items)) {
                match call(function, name, &names) {
                    Ok(call) => calls.push(call),
                    Err(why) => problems.push(format!("{}: {why}", function.sig.ident)),
                }
            }
            if !calls.is_empty() {
                api.families.push(Family { name: name.clone(), heading: doc_lines(&file.attrs), calls });
            }
        }
        api
    }
}
