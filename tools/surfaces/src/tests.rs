//! Holds the surfaces to the two enums, and shows what becomes of a variant that is added to one.

use crate::generate;
use crate::sources::*;
use crate::text::compact;

/// The sources after `variant` has been appended to an enum and all is generated again, and what they then lack.
fn with_variant(path: &str, name: &str, variant: &str) -> (Sources, Vec<String>) {
    let mut sources = Sources::read();
    let text = sources.0.get_mut(path).unwrap();
    let start = text.find(&format!("pub enum {name} {{")).unwrap();
    let end = start + text[start..].find("\n}").unwrap();
    text.insert_str(end, &format!("\n/// Is new.\n{variant},"));
    let lacking = generate(&mut sources);
    (sources, lacking)
}

#[track_caller]
fn assert_has(sources: &Sources, place: &str, code: &str) {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace()).replace(",)", ")");
    let found = sources.under(place).iter().any(|&path| squeezed(&sources.0[path]).contains(&squeezed(code)));
    assert!(found, "{place} lacks `{code}`");
}

#[test]
fn every_surface_has_every_order_and_event_kind() {
    let mut sources = Sources::read();
    let mut problems = generate(&mut sources);
    for path in sources.changed() {
        let committed = &Sources::read().0[path];
        let is_new = |line: &&str| !committed.contains(line) && !line.trim_start().starts_with(['/', '#']);
        let example =
            sources.0[path].lines().find(is_new).map_or(String::new(), |line| format!(", and lacks `{}`", line.trim()));
        problems.push(format!("{path} is stale{example}: run tools/generate"));
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn a_new_order_of_known_types_reaches_every_surface() {
    let (sources, lacking) = with_variant(COMMANDS, "Command", "MakeGlow { agents: Selection, intensities: Vec<f32> }");
    assert_eq!(lacking, [""; 0]);
    assert_has(
        &sources,
        C_FOLDER,
        "fn throng_world_make_glow(world: throng_world, agents: *const throng_entity, count: usize,
            intensities: *const f32, intensity_count: usize)",
    );
    assert_has(&sources, CPP_HEADER, "Status make_glow(Agents agents, Span<const float> intensities)");
    assert_has(&sources, CXX_FOLDER, "fn make_glow(&mut self, agents: &[u64], intensities: &[f32]) -> Result<()>;");
    assert_has(
        &sources,
        GODOT_FOLDER,
        "fn make_glow(&self, agents: PackedInt64Array, intensities: PackedFloat32Array)",
    );
    assert_has(
        &sources,
        UNREAL_ORDERS_HEADER,
        "static bool MakeGlow(const UObject* Context, const TArray<int64>& Agents, const TArray<float>& Intensities);",
    );
}

#[test]
fn a_new_order_with_task_options_gives_its_task_and_needs_an_async_node() {
    let (sources, lacking) = with_variant(COMMANDS, "Command", "Dance { options: TaskOptions }");
    assert_has(
        &sources,
        C_FOLDER,
        "fn throng_task_dance(world: throng_world, options: *const throng_task_options, task:",
    );
    assert_has(&sources, CPP_HEADER, "Result<uint32_t> dance(");
    assert_has(&sources, CXX_FOLDER, "fn dance(&mut self, options: &TaskOptions) -> Result<u32>;");
    assert_has(&sources, GODOT_FOLDER, "fn dance(&self, options: VarDictionary) -> i64");
    assert!(matches!(lacking.as_slice(), [line] if line.starts_with("Unreal lacks throng_task_dance")));
}

#[test]
fn an_order_that_cannot_be_generated_is_named_for_each_surface_until_it_is_written() {
    let (mut sources, lacking) = with_variant(COMMANDS, "Command", "Paint { colour: Colour }");
    let starts =
        |lines: &[String]| Vec::from_iter(lines.iter().map(|line| line.split(',').next().unwrap().to_string()));
    assert_eq!(starts(&lacking), ["C lacks the order Paint", "cxx lacks the order Paint"]);

    *sources.0.get_mut("src/ffi/order.rs").unwrap() +=
        "extern \"C\" fn throng_world_paint(world: throng_world, colour: throng_colour) { Command::Paint { colour } }";
    assert_eq!(
        starts(&generate(&mut sources)),
        [
            "cxx lacks the order Paint",
            "C++ lacks throng_world_paint",
            "Godot lacks throng_world_paint",
            "Unreal lacks throng_world_paint"
        ]
    );
}

#[test]
fn a_new_c_function_becomes_a_cpp_method_or_is_named() {
    let mut sources = Sources::read();
    *sources.0.get_mut(C_HEADER).unwrap() += "

// Lists them.
throng_status throng_ground_get_ponds(throng_ground ground, throng_pond *ponds, size_t capacity, size_t stride, size_t *count);

// Has no handle.
throng_status throng_rest(float seconds);";
    assert_eq!(generate(&mut sources), ["C++ lacks throng_rest, which has no class in cpp_methods.rs"]);
    assert_has(&sources, CPP_HEADER, "Status ponds(std::vector<throng_pond>& ponds) const");
    assert_has(&sources, CPP_HEADER, "throng_ground_get_ponds(handle_, items, room, sizeof(throng_pond), count)");
}

#[test]
fn a_new_event_kind_reaches_every_surface() {
    let (sources, _) = with_variant(EVENTS, "EventKind", "BeganToGlow");
    assert_has(&sources, C_FOLDER, "/// Is new. THRONG_EVENT_BEGAN_TO_GLOW,");
    assert_has(&sources, C_FOLDER, "EventKind::BeganToGlow => THRONG_EVENT_BEGAN_TO_GLOW,");
    assert_has(&sources, CXX_FOLDER, "/// Is new. BeganToGlow,");
    assert_has(&sources, CXX_FOLDER, "throng::EventKind::BeganToGlow => EventKind::BeganToGlow,");
    assert_has(&sources, GODOT_WORLD, "## Is new. BEGAN_TO_GLOW,");
    assert_has(&sources, UNREAL_TYPES, "// Is new. BeganToGlow,");
}

/// Whether a function does nothing but call one of those that catch a panic.
fn is_guarded(body: &syn::Block) -> bool {
    match body.stmts.as_slice() {
        [syn::Stmt::Expr(syn::Expr::Call(call), None)] => compact(&call.func) == "guard",
        [syn::Stmt::Expr(syn::Expr::MethodCall(call), None)] => {
            ["read", "write", "change", "order", "make"].iter().any(|name| call.method == name)
        }
        _ => false,
    }
}

/// The names of the functions that a bridge gives to C++.
fn bridged(items: &[syn::Item]) -> Vec<String> {
    let mut names = Vec::new();
    for item in items {
        match item {
            syn::Item::Mod(syn::ItemMod { content: Some((_, inner)), .. }) => names.extend(bridged(inner)),
            syn::Item::ForeignMod(block) => {
                for item in &block.items {
                    if let syn::ForeignItem::Fn(function) = item {
                        names.push(function.sig.ident.to_string());
                    }
                }
            }
            _ => {}
        }
    }
    names
}

/// cxx aborts the host when a panic reaches it.
#[test]
fn every_function_of_the_cxx_bridge_catches_a_panic() {
    let sources = Sources::read();
    let items = Vec::from_iter(sources.under(CXX_FOLDER).into_iter().flat_map(|path| sources.parse(path).items));
    let mut unguarded = bridged(&items);
    assert!(unguarded.len() > 60);
    for item in &items {
        let syn::Item::Impl(block) = item else { continue };
        for item in &block.items {
            if let syn::ImplItem::Fn(function) = item
                && is_guarded(&function.block)
                && let Some(at) = unguarded.iter().position(|name| function.sig.ident == name)
            {
                unguarded.remove(at);
            }
        }
    }
    assert_eq!(unguarded, [""; 0], "each must be one call of `guard`, `read` or `write`");
}
