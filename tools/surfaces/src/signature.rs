//! Finds the C functions that give orders, generated or not, for the surfaces that wrap them.

use crate::declarations::Variant;
use crate::sources::{C_FOLDER, Sources};
use crate::text::{compact, documentation, has_word};
use quote::ToTokens;

pub struct Function {
    pub c_name: String,
    /// What a wrapper calls it.
    pub method: String,
    pub documentation: String,
    /// Those after the world, without the place for an id.
    pub parameters: Vec<Parameter>,
    /// Whether it gives the id of something that it made.
    pub gives_id: bool,
}

pub struct Parameter {
    pub name: String,
    /// Without spaces. A pointer and the count after it are one parameter, such as `[f32]`.
    pub rust_type: String,
}

fn parameters(signature: &syn::Signature) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for input in signature.inputs.iter().skip(1) {
        let syn::FnArg::Typed(input) = input else { continue };
        let rust_type = compact(&input.ty);
        if rust_type == "usize"
            && let Some(list) = parameters.last_mut()
            && let Some(item) = list.rust_type.strip_prefix("*const")
        {
            list.rust_type = format!("[{item}]");
        } else {
            parameters.push(Parameter { name: compact(&input.pat), rust_type });
        }
    }
    parameters
}

fn describe(function: &syn::ItemFn, order: &Variant) -> Function {
    let c_name = function.sig.ident.to_string();
    let mut parameters = parameters(&function.sig);
    let id = parameters.pop_if(|last| last.rust_type == "*mutu32");
    let mut documentation = documentation(&function.attrs);
    if let Some(id) = &id {
        // The last sentence is about that pointer, which a wrapper does not have.
        documentation.truncate(documentation.rfind(&format!(" `{}` ", id.name)).unwrap_or(documentation.len()));
    }
    let method = c_name.strip_prefix("throng_world_").map_or(order.snake_name(), String::from);
    Function { c_name, method, documentation, parameters, gives_id: id.is_some() }
}

/// In the order of the orders.
pub fn order_functions(sources: &Sources, orders: &[Variant]) -> Vec<Function> {
    let mut exported = Vec::new();
    for path in sources.under(C_FOLDER) {
        for item in sources.parse(path).items {
            if let syn::Item::Fn(function) = item
                && function.sig.abi.is_some()
            {
                exported.push((function.block.to_token_stream().to_string(), function));
            }
        }
    }
    let mut functions = Vec::new();
    for order in orders {
        for (body, function) in &exported {
            if has_word(body, &format!("Command :: {}", order.name)) {
                functions.push(describe(function, order));
            }
        }
    }

    // Where one's text names another, it should use the wrapper's name.
    let names = Vec::from_iter(functions.iter().map(|function| (function.c_name.clone(), function.method.clone())));
    for function in &mut functions {
        for (c_name, method) in &names {
            function.documentation = function.documentation.replace(&format!("{c_name}()"), &format!("`{method}`"));
        }
    }
    functions
}
