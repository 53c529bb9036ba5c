//! Makes the ground that the host supplies, from the dictionary that `content/level.gd` reads out of a scene.

use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;
use std::ffi::CString;

const MOTIONS: [&str; 6] = ["auto", "straight", "climb", "jump", "teleport", "host"];

pub fn ground(level: &VarDictionary) -> Result<Owned<throng_ground>, GString> {
    let vertices = entry(level, "vertices", PackedVector3Array::new());
    let indices = entry(level, "indices", PackedInt32Array::new());
    let (radius, cell_size) = (entry(level, "grow", 0.0), entry(level, "cell_size", 0.5));
    let (places, corners, mut made) = (points(&vertices), indices.as_slice().as_ptr().cast(), Default::default());
    succeeded(if entry(level, "floors", false) {
        let options =
            throng_navmesh_options { baked_radius: radius, cell_size, ..defaults(throng_navmesh_options_defaults) };
        unsafe { throng_ground_from_navmesh(places, vertices.len(), corners, indices.len(), &options, &mut made) }
    } else {
        let options = throng_mesh_options { grow: radius, cell_size, ..defaults(throng_mesh_options_defaults) };
        unsafe { throng_ground_from_triangles(places, vertices.len(), corners, indices.len(), &options, &mut made) }
    })?;
    let ground = Owned(made, throng_ground_destroy);
    for (key, add) in [("obstacles", add_obstacle as fn(_, &_) -> _), ("links", add_link)] {
        for own in entry(level, key, VarArray::new()).iter_shared().filter_map(|own| own.try_to().ok()) {
            let name = entry(&own, "name", GString::new());
            add(ground.0, &own).map_err(|error: GString| GString::from(&format!("{name}: {error}")))?;
        }
    }
    Ok(ground)
}

fn add_obstacle(ground: throng_ground, obstacle: &VarDictionary) -> Result<(), GString> {
    let (top, size) = (entry(obstacle, "top", Vector3::ZERO), entry(obstacle, "size", Vector2::ZERO));
    let (radius, yaw) = (entry(obstacle, "radius", 0.0), entry(obstacle, "yaw", 0.0));
    let shape = throng_shape { x: top.x, z: top.z, radius, size_x: size.x, size_z: size.y, yaw };
    let mut foot = 0.0;
    succeeded(unsafe { throng_ground_height(ground, top.x, top.z, &mut foot) })?;
    succeeded(unsafe { throng_ground_paint_wall(ground, shape, if top.y > foot { top.y - foot } else { 0.0 }) })
}

fn add_link(ground: throng_ground, link: &VarDictionary) -> Result<(), GString> {
    let word = |key| c_text(&entry(link, key, GString::new()));
    let words = |key| Vec::from_iter(entry(link, key, PackedStringArray::new()).as_slice().iter().map(c_text));
    let pointers = |words: &[CString]| Vec::from_iter(words.iter().map(|word| word.as_ptr()));
    let (name, state, units, teams) = (word("name"), word("state"), words("units"), words("teams"));
    let (unit_pointers, team_pointers) = (pointers(&units), pointers(&teams));
    let motion = entry(link, "motion", GString::from("auto")).to_string();
    let Some(motion) = MOTIONS.iter().position(|&own| own == motion) else {
        return Err(GString::from(&format!("\"{motion}\" is not a motion; expected one of {}", MOTIONS.join(", "))));
    };
    let usual = defaults(throng_link_defaults);
    let link = throng_link {
        name: name.as_ptr(),
        from: to_c(entry(link, "from", Vector3::ZERO)),
        to: to_c(entry(link, "to", Vector3::ZERO)),
        seconds: entry(link, "seconds", usual.seconds),
        cost: entry(link, "cost", usual.cost),
        capacity: entry(link, "capacity", 0),
        motion: motion as u32,
        units: unit_pointers.as_ptr(),
        unit_count: units.len(),
        teams: team_pointers.as_ptr(),
        team_count: teams.len(),
        state: if state.is_empty() { std::ptr::null() } else { state.as_ptr() },
        one_way: entry(link, "one_way", false),
        open: entry(link, "open", true),
        ..usual
    };
    succeeded(unsafe { throng_ground_add_link(ground, &link) })
}
