//! Holds the surfaces to the declarations, and shows what becomes of one that is added.

use crate::generate;
use crate::sources::*;
use crate::text::compact;

const QUERIES: &str = "src/api/query.rs";

fn add_variant(sources: &mut Sources, path: &str, name: &str, variant: &str) {
    let text = sources.0.get_mut(path).unwrap();
    let start = text.find(&format!("pub enum {name} {{")).unwrap();
    let end = start + text[start..].find("\n}").unwrap();
    text.insert_str(end, &format!("\n/// Is new.\n{variant},"));
}

#[track_caller]
fn assert_has(sources: &Sources, place: &str, code: &str) {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace()).replace(",)", ")");
    let found = sources.under(place).iter().any(|&path| squeezed(&sources.0[path]).contains(&squeezed(code)));
    assert!(found, "{place} lacks `{code}`");
}

#[test]
fn every_surface_has_every_call_and_nothing_is_stale() {
    let mut sources = Sources::read();
    let mut problems = generate(&mut sources);
    problems.extend(sources.changed().iter().map(|path| format!("{path} is stale: run tools/generate")));
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn new_orders_queries_options_and_event_kinds_reach_every_surface_in_its_own_units() {
    let mut sources = Sources::read();
    add_variant(&mut sources, COMMANDS, "Command", "MakeGlow { agents: Selection, reach: Metres, team: TeamIndex }");
    add_variant(&mut sources, COMMANDS, "Command", "Dance { agents: Selection, facing: Yaw, options: TaskOptions }");
    add_variant(&mut sources, EVENTS, "EventKind", "BeganToGlow");
    let queries = sources.0.get_mut(QUERIES).unwrap();
    *queries = queries.replace("pub seen_by_bit: TeamBit,", "pub seen_by_bit: TeamBit,\npub least_height: Metres,");
    *queries += "
        /// A pond.
        #[repr(C)] pub struct throng_pond { pub depth: Metres, pub has_fish: bool }
        /// Lists the ponds.
        pub fn world_ponds(world: &World, near: Point) -> Result<impl List<throng_pond>> {}";
    assert_eq!(generate(&mut sources), [""; 0]);

    let expected = [
        (
            C_HEADER,
            "throng_world_make_glow(throng_world world, const throng_entity *agents, size_t count, float reach,",
        ),
        (C_HEADER, "// Lists the ponds. throng_status throng_world_ponds(throng_world world, throng_vec3 near,"),
        (C_HEADER, "float least_height;"),
        (C_HEADER, "// Is new. THRONG_EVENT_BEGAN_TO_GLOW,"),
        (CPP_HEADER, "Status make_glow(Span<const throng_entity> agents, float reach, uint32_t team)"),
        (CPP_HEADER, "Result<uint32_t> dance("),
        (CPP_HEADER, "Status ponds(throng_vec3 near, std::vector<throng_pond>& ponds) const"),
        (CSHARP_FOLDER, "public uint Dance("),
        (CSHARP_FOLDER, "public Span<Pond> Ponds("),
        (CXX_FOLDER, "fn make_glow(&mut self, agents: &[u64], reach: f32, team: u32) -> Result<()>;"),
        (CXX_FOLDER, "fn ponds(&self, near: Vec3) -> Result<Vec<Pond>>;"),
        (CXX_FOLDER, "least_height: f32,"),
        (CXX_FOLDER, "/// Is new. BeganToGlow,"),
        (GODOT_FOLDER, "fn make_glow(&self, agents: PackedInt64Array, reach: f32, team: Variant) -> bool"),
        (GODOT_FOLDER, "/// Lists the ponds. Each has `depth`, `has_fish`. #[func] fn get_ponds(&self, near: Vector3)"),
        (GODOT_FOLDER, "fields.take(\"least_height\""),
        (GODOT_WORLD, "## Is new. BEGAN_TO_GLOW,"),
        (UNREAL_FOLDER, "static bool MakeGlow(const UObject* Context, const TArray<int64>& Agents, float Reach,"),
        (UNREAL_FOLDER, "Tu::Metres(Reach)"),
        (UNREAL_FOLDER, "static UThrongTaskAction* ThrongDance("),
        (UNREAL_FOLDER, "Tu::YawToThrong(Facing)"),
        (UNREAL_FOLDER, "static TArray<FThrongPond> GetPonds(const UObject* Context, FVector Near);"),
        (UNREAL_FOLDER, "Made.Depth = Tu::ToCentimetres(Own.depth);"),
        (UNREAL_FOLDER, "Made.least_height = Tu::Metres(LeastHeight);"),
        (UNREAL_FOLDER, "// Is new. BeganToGlow,"),
        (
            PAGE,
            "| `world_ponds` | `World::ponds` | `World.Ponds` | `World::ponds` | `get_ponds` | `Queries::GetPonds` |",
        ),
    ];
    for (place, code) in expected {
        assert_has(&sources, place, code);
    }
}

#[test]
fn a_new_call_of_a_block_reaches_the_class_that_each_surface_has_for_it() {
    let mut sources = Sources::read();
    *sources.0.get_mut("src/api/mask.rs").unwrap() += "
        /// Counts the tasks that have failed.
        pub fn mask_failures(mask: &Mask, group: u32) -> Result<u32> {}";
    *sources.0.get_mut("src/api/machine.rs").unwrap() += "
        /// Sets the length of a stride.
        pub fn machine_set_stride(instance: &mut Instance, length: Metres) -> Result<()> {}";
    assert_eq!(generate(&mut sources), [""; 0]);

    let expected = [
        ("bindings/src/mask.rs", "fn failures(&self, group: u32) -> Result<u32>;"),
        ("bindings/src/machine.rs", "fn set_stride(&mut self, instance: usize, length: f32) -> Result<()>;"),
        (GODOT_FOLDER, "fn get_failures(&self, group: u32) -> i64"),
        (GODOT_FOLDER, "throng_machine_set_stride(self.handle.0, length)"),
        (UNREAL_FOLDER, "int32 UThrongMask::GetFailures(int32 Group) const"),
        (UNREAL_FOLDER, "throng_machine_set_stride(Rig.Instance, Tu::Metres(Length))"),
        (PAGE, "| `Mask::failures` | `ThrongMask.get_failures` | `Mask::GetFailures` |"),
    ];
    for (place, code) in expected {
        assert_has(&sources, place, code);
    }
}

#[test]
fn a_number_with_no_unit_an_unknown_type_and_a_call_that_a_surface_lacks_are_named() {
    let mut sources = Sources::read();
    add_variant(&mut sources, COMMANDS, "Command", "Grow { reach: f32 }");
    add_variant(&mut sources, COMMANDS, "Command", "Paint { colour: Colour }");
    *sources.0.get_mut(QUERIES).unwrap() += "
        /// Takes a pointer.
        pub fn world_poke(world: &World, place: *mut u32) -> Result<()> {}";
    let problems = generate(&mut sources);
    let starts = [
        "world_grow: its `reach`: `f32` has no unit",
        "world_paint: its `colour`: `Colour` cannot cross",
        "cxx lacks world_poke",
        "Godot lacks world_poke",
        "Unreal lacks world_poke",
    ];
    assert!(
        problems.len() == starts.len() && problems.iter().zip(starts).all(|own| own.0.starts_with(own.1)),
        "{problems:#?}"
    );
}

#[test]
fn whatever_can_be_read_for_one_agent_can_be_read_for_many() {
    use crate::api::{Answer, Api, Owner, Type};
    let api = Api::read(&Sources::read(), &mut Vec::new());
    // A slide goes to a point of its own, and the game's bytes are read into a buffer. The holders of many owners'
    // places are told by `world_read_places`.
    let others = ["world_slide", "world_get_agent_state", "world_holders"];
    let is_read = |call: &&crate::api::Call| {
        call.owner() == Some(Owner::World) && !call.is_order() && !others.contains(&&*call.name)
    };
    let for_one = Vec::from_iter(
        api.calls().filter(is_read).filter(|call| call.arguments().first().is_some_and(|own| own.kind == Type::Agent)),
    );
    assert!(for_one.len() >= 7);
    for call in for_one {
        let is_for_many = |other: &crate::api::Call| {
            matches!(other.answer, Answer::Each(_) | Answer::Rows(_)) && other.answer.item() == call.answer.item()
        };
        assert!(api.calls().any(is_for_many), "{} has no form for many agents", call.name);
    }
}

/// cxx aborts the host when a panic reaches it.
#[test]
fn every_method_of_the_cxx_bridge_catches_a_panic() {
    let methods = crate::cxx::bridges::methods(&Sources::read());
    assert!(methods.len() > 60);
    for method in methods {
        let is_guarded = match method.body.stmts.as_slice() {
            [syn::Stmt::Expr(syn::Expr::Call(call), None)] => compact(&call.func) == "guard",
            [syn::Stmt::Expr(syn::Expr::MethodCall(call), None)] => {
                ["read", "write", "change", "order", "make", "at"].iter().any(|name| call.method == name)
            }
            _ => false,
        };
        assert!(is_guarded, "{}::{} must be one call of `guard`, `read` or `write`", method.class, method.name);
    }
}
