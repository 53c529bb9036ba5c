//! Navigation meshes as engines hand them over.

use crate::crowd::world;
use crate::support::*;
use glam::{Vec3, Vec3Swizzles};
use std::sync::Arc;
use throng::files::MemoryFiles;
use throng::{Command, Content, EventKind, Placement, World};

fn level(name: &str, bytes: impl Into<Vec<u8>>, more: &str) -> throng::Result<Arc<Content>> {
    let mut files = MemoryFiles::default();
    files.insert("a.toml", format!("units.man = {{}}\nground.navmesh = {{ file = '{name}', {more} }}"));
    files.insert(name, bytes);
    Content::load_from(&files, "a.toml", &Default::default())
}

struct Walk {
    arrived: bool,
    end: Vec3,
    length: f32,
    /// The most by which its height changed in a tick.
    jump: f32,
}

fn walk(world: &mut World, from: Vec3, to: Vec3) -> Walk {
    order(world, Command::Spawn { prefab: "man".into(), count: 1, placement: Placement::at(from.into(), 0) });
    let man = world.agents().next().unwrap();
    let feet = |world: &World| Vec3::from(world.agent(man).unwrap().position);
    world.move_to(man, &[to.into()], Default::default()).unwrap();
    let mut walk = Walk { arrived: false, end: feet(world), length: 0.0, jump: 0.0 };
    for _ in 0..30 * 200 {
        world.step();
        walk.length += feet(world).xz().distance(walk.end.xz());
        walk.jump = crate::crowd::largest([walk.jump, (feet(world).y - walk.end.y).abs()]);
        walk.end = feet(world);
        walk.arrived |= named(world, EventKind::TaskSuccess) == [man];
        if world.tasks().len() == 0 {
            break;
        }
    }
    order(world, Command::Remove(man.into()));
    walk
}

#[test]
#[cfg_attr(not(test_assets), ignore = "needs THRONG_TEST_ASSETS")]
fn on_baked_levels_agents_walk_routes_about_as_short_as_detours_and_fail_where_it_does() {
    for name in ["house", "nav_test", "pandora"] {
        let mesh = std::fs::read(asset(&format!("levels/{name}.obj"))).unwrap();
        let mut world = world(&level("level.obj", mesh, "baked_radius = 0.5").unwrap());
        let mut bad = Vec::new();
        for row in std::fs::read_to_string(asset(&format!("levels/{name}.routes"))).unwrap().lines() {
            let numbers = Vec::from_iter(row.split_whitespace().map(|word| word.parse::<f32>().unwrap()));
            let (to, detours) = (Vec3::from_slice(&numbers[3..]), numbers[6]);
            let Walk { arrived, end, length, jump } = walk(&mut world, Vec3::from_slice(&numbers), to);
            // The levels were baked for an agent who climbs 0.7 m.
            let is_good = arrived && end.distance(to) < 1.5 && length <= 1.1 * detours + 1.0 && jump <= 0.7;
            assert!(detours >= 0.0 || !arrived, "{name}: {row}");
            if detours >= 0.0 && !is_good {
                bad.push(format!("{row}: {length} m to {end}, with a jump of {jump}"));
            }
        }
        assert!(bad.len() <= 2, "{name}: {bad:#?}");
    }
}

/// A floor, a ramp, and a deck that leads back over the floor. The faces have cracks, a T-junction, a sliver and both windings.
const SWITCHBACK: &str = "\u{feff}# été\r
v 0 0 0\nv 10 0 0\nv 10 0 8\nv 0 0 8\nf 1 2 3 4\r
v 10.02 0 0\nv 20 4 0\nv 20 4 3\nv 10.02 0 3\nf 8/1/1 7/1/1 6/1/1 5/1/1
v 20 4 0\nv 23 4 0\nv 23 4 8\nv 20 4 8\nf -4 -3 -2 -1
v 0 4 5\nv 19.97 4 5\nv 19.97 4 8\nv 0 4 8\nf -4 -3 -2\nf -1 -2 -4\nf -4 -4 -3
";

#[test]
fn a_rough_mesh_leads_from_a_floor_to_the_deck_above_it() {
    let content = level("étage.obj", SWITCHBACK, "baked_radius = 0.5, offset = 0.25").unwrap();
    let (below, above) = (Vec3::new(2.0, 0.0, 6.5), Vec3::new(2.0, 4.0, 6.5));
    let mut world = replay(&world(&content).save_with_content().unwrap()).2;
    for (from, to) in [(below, above), (above, below)] {
        let walk = walk(&mut world, from, to);
        // Round the corners at (10, 3), (20, 3) and (20, 5), that is 38.8 m.
        assert!(walk.arrived && (37.5..42.0).contains(&walk.length) && walk.jump < 0.1, "{}", walk.length);
        assert!((walk.end.y - (to.y - 0.25)).abs() < 0.01);
    }
}

fn heights(content: &Content, x: f32, z: f32) -> Vec<f32> {
    content.ground().unwrap().surfaces_at([x, z]).map(|surface| surface.height).collect()
}

#[test]
fn a_concave_face_leaves_its_notch_open_whichever_corner_it_starts_at() {
    const U: &str = "v 0 0 0\nv 12 0 0\nv 12 0 12\nv 8 0 12\nv 8 0 4\nv 4 0 4\nv 4 0 12\nv 0 0 12\n";
    for (start, step) in (0..8).flat_map(|start| [(start, 1), (start, 7)]) {
        let face = Vec::from_iter((0..8).map(|at| ((start + step * at) % 8 + 1).to_string())).join(" ");
        let content = level("u.obj", format!("{U}f {face}"), "").unwrap();
        for (x, z) in [(2.0, 10.0), (10.0, 10.0), (6.0, 2.0)] {
            assert_eq!(heights(&content, x, z), [0.0], "{face}");
        }
        for (x, z) in [(5.0, 5.0), (7.0, 5.0), (6.0, 8.0), (5.0, 11.0), (7.0, 11.0)] {
            assert_eq!(heights(&content, x, z), [f32::INFINITY], "{face}");
        }
    }
}

#[test]
fn a_backslash_joins_the_lines_of_a_vertex_or_a_face_and_no_others() {
    let obj = "# from C:\\levels\\\r\nmtllib maps\\\r\nv 0 2 0\r\nv 9 \\\r\n 2 0\r\nv 9 2 9\r\nv 0 2 9\r\nf\\\r\n1 2\\ \r\n3 \\\r\n4\r\n";
    let content = level("a.obj", obj, "").unwrap();
    assert_eq!([heights(&content, 1.0, 8.0), heights(&content, 8.0, 1.0)], [[2.0]; 2]);
    fails(level("a.obj", "v 0 \\\n0 0\nv 1 \\\n0 x", ""), "a.obj:3: x is not a number");
}

/// The triangle (0, 0, 0), (1, 0, 0), (0, 0, 1), twice.
const TRIANGLES: &str = r#"{"asset":{"version":"2.0"},"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "nodes":[{"mesh":0,"scale":[10,1,10],"children":[1]},{"mesh":0,"translation":[0,5,0]}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],"bufferViews":[{"buffer":0,"byteLength":36}],
        "buffers":[{"byteLength":36,"uri":"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIA/"}]}"#;

#[test]
fn a_gltf_mesh_lies_where_its_nodes_put_it() {
    let content = level("level.gltf", TRIANGLES, "").unwrap();
    assert_eq!((heights(&content, 4.0, 4.0), heights(&content, 7.0, 7.0)), (vec![0.0, 5.0], vec![f32::INFINITY]));
}

#[test]
fn only_the_scene_of_a_gltf_file_is_ground() {
    let with = |more: &str| {
        let gltf = TRIANGLES.replace(
            r#"0]}],
        "accessors""#,
            &format!(r#"0]}},{{"mesh":0,"scale":[10,1,10],"translation":[0,9,0]}}],{more},"accessors""#),
        );
        level("level.gltf", gltf.replace(r#"{"POSITION":0}"#, r#"{"POSITION":0.0},"mode":4.0"#), "")
    };
    let scenes = r#""scenes":[{"nodes":[0]},{"nodes":[2.0]}]"#;
    assert_eq!(heights(&with(scenes).unwrap(), 4.0, 4.0), [0.0, 5.0]);
    assert_eq!(heights(&with(&format!(r#"{scenes},"scene":1"#)).unwrap(), 4.0, 4.0), [9.0]);
    assert_eq!(heights(&with(r#""extensionsRequired":["KHR_materials_unlit"]"#).unwrap(), 4.0, 4.0), [0.0, 5.0, 9.0]);
    fails(with(&format!(r#"{scenes},"scene":2"#)), "scene 2 is out of range");
    fails(with(r#""extensionsRequired":["EXT_mesh_gpu_instancing"]"#), "needs the extension EXT_mesh_gpu_instancing");
}

#[test]
fn a_bad_mesh_is_refused_with_its_line() {
    fails(level("a.obj", "v 0 0 0\nv 1 0 x", ""), "a.obj:2: x is not a number");
    fails(level("a.obj", "v 0 0 0\nv 1 0 nan", ""), "a.obj:2: a vertex must be");
    fails(level("a.obj", "v 0 0 0\n\nf 1 1 4", ""), "a.obj:3: there is no vertex 4");
    fails(level("a.fbx", [0xff, 0, 7], ""), "has no faces");
}
