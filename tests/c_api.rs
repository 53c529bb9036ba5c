//! Runs the C harnesses and examples against the shared library.

#[path = "common/native.rs"]
mod native;

// Its tests run here, as building the cxx bridge for them would build the library a second time.
#[path = "../bindings/src/guard.rs"]
#[allow(dead_code)]
mod cxx_guard;

use native::run;

macro_rules! blocks {
    ($($block:ident: $printed:literal),+) => {$(
        mod $block {
            #[test]
            fn the_harness_passes() {
                super::run(concat!("tests/c/", stringify!($block), ".c"), &[]);
            }

            #[test]
            fn the_example_prints_what_it_promises() {
                assert_eq!(super::run(concat!("examples/", stringify!($block), ".c"), &[]), $printed);
            }
        }
    )+};
}

blocks!(
    mask: "running\ndone\n",
    latent: "pace 3.5\n",
    ticket: "soldier follows captain\n",
    task: "100 arrived\n",
    machine: "run at 50%\n"
);

#[test]
fn the_world_harness_passes() {
    run("tests/c/world.c", &[]);
}

#[test]
fn what_is_read_for_many_agents_is_what_each_has() {
    run("tests/c/many.cpp", &[]);
}

/// Engines make their option structs before the library is loaded, so the declarations state these defaults again.
#[test]
#[allow(unsafe_code)]
fn the_declared_defaults_are_the_librarys() {
    use throng::api::{FromC, Options};
    fn declared<C: Options, T: FromC<C>>() -> T {
        // SAFETY: defaults point at nothing.
        unsafe { T::from_c(C::defaults()) }.unwrap()
    }
    assert_eq!(declared::<_, throng::TaskOptions>(), throng::TaskOptions::default());
    assert_eq!(format!("{:?}", declared::<_, throng::Filter>()), format!("{:?}", throng::Filter::default()));
    let navmesh = [declared::<_, throng::nav::NavmeshOptions>(), Default::default()].map(|own| format!("{own:?}"));
    assert_eq!(navmesh[0], navmesh[1]);
}

#[test]
fn the_tutorials_dog_pens_the_whole_flock() {
    let content = format!("{}/examples/sheepdog.toml", native::ROOT);
    assert_eq!(run("examples/sheepdog.c", &[&content]), "40 of 40 sheep are in the pen\n");
}

#[test]
fn the_rules_harness_passes() {
    run("tests/c/rules.c", &[]);
}

#[test]
fn two_players_with_gold_stay_in_step_and_their_save_survives_a_patch() {
    let wanted = "\
        player 0 cannot afford a knight\n\
        player 0 buys a knight\n\
        player 1 joins\n\
        player 1 buys a knight\n\
        both peers have 100 and 100 gold, and the same checksum\n\
        the replay verifies all 150 ticks\n\
        the strict load refuses the patch\n\
        restarted tree \"guard\" (2 agents)\n\
        after the patch: 2 knights, and 100 and 100 gold\n";
    assert_eq!(run("examples/gold.c", &[]), wanted);
}

#[test]
fn a_formation_crosses_a_bridge_under_tar_and_breaks_a_gate_on_both_peers() {
    // The tar costs 200, and the company 60.
    let wanted = "\
        24 raiders set out\n\
        those on the bridge are tarred\n\
        24 stand in line before the gate\n\
        the gate falls\n\
        the raiders hold the market, and 0 were lost on the way\n\
        the town has spent 140 gold more, and the peers agree\n";
    assert_eq!(run("examples/crossing.c", &[]), wanted);
}

#[test]
#[cfg_attr(not(unix), ignore = "uses POSIX sockets")]
fn a_server_and_two_clients_play_over_a_lossy_loopback() {
    let wanted = "\
        both clients have joined\n\
        each sees its own company, and not the other in the fog\n\
        the raider cannot hurt the guards by command\n\
        the guard's shot hits where it was aimed, though the raider has run on\n\
        the victor saw all who fell, and has the server's count of the living\n";
    assert_eq!(run("examples/server.c", &[]), wanted);
}

#[test]
#[cfg_attr(not(unix), ignore = "uses POSIX sockets")]
fn the_siege_goes_on_over_a_lossy_loopback_after_its_host_is_ended() {
    let wanted = "\
        three players lay siege\n\
        the host is ended\n\
        player 1 leads, and the siege goes on within two seconds\n\
        each order ran once, and the two who are left agree\n";
    assert_eq!(run("examples/takeover.c", &[]), wanted);
}

#[test]
fn the_methods_of_the_cpp_header_pass_on_spans_lists_and_results() {
    run("tests/c/methods.cpp", &[&format!("{}/tests/c/guards.toml", native::ROOT)]);
}

#[test]
fn every_order_of_the_cpp_header_has_its_effect() {
    run("tests/c/orders.cpp", &[&format!("{}/tests/c/guards.toml", native::ROOT)]);
}

#[test]
fn the_battle_has_one_checksum_from_rust_c_and_cpp() {
    let mut options = throng::LoadOptions::default();
    options.agents = Some(1000);
    let content = throng::Content::load_from(&throng::files::Disk, "builtin:battle.toml", &options).unwrap();
    let mut world = throng::World::new(&content, &Default::default()).unwrap();
    (0..400).for_each(|_| world.step());
    assert!(world.living().iter().sum::<usize>() < 1000, "the armies have not met");
    for example in ["examples/battle.c", "examples/battle.cpp"] {
        let printed = run(example, &["400", "1000"]);
        assert!(printed.ends_with(&format!("checksum {:016x}\n", world.checksum())), "{example}: {printed}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads an ELF file")]
fn the_library_exports_what_the_header_declares_and_nothing_else() {
    let mut list = std::process::Command::new("nm");
    let symbols =
        native::output(list.args(["-D", "--defined-only"]).arg(native::library_folder().join("libthrong.so")));
    let mut exported: Vec<&str> = symbols.lines().filter_map(|line| line.split(' ').next_back()).collect();
    let declarations = include_str!("../include/throng.h")
        .lines()
        .filter(|line| !line.starts_with([' ', '/', '#']) && !line.starts_with("typedef"));
    let mut declared: Vec<&str> =
        declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next()).collect();
    exported.sort_unstable();
    declared.sort_unstable();
    assert_eq!(exported, declared);
    assert!(exported.iter().all(|name| name.starts_with("throng_")));
}
