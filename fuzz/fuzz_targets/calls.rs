//! Fuzzes sequences of C calls, with handles of any type and any age. No call may report a bug.
//! `fuzz/run` builds and runs it.
#![no_main]

#[path = "../../godot-sample/extension/src/sys.rs"]
#[allow(warnings, clippy::all)]
#[rustfmt::skip]
mod sys;

use std::ptr::{null, null_mut};
use sys::*;
use throng as _;

const CONTENT: &std::ffi::CStr = c"include = 'builtin:soldiers.toml'\nground.size = [40, 40]";
static LOADED: std::sync::LazyLock<throng_content> = std::sync::LazyLock::new(|| {
    let mut content = Default::default();
    // SAFETY: both texts end in a NUL.
    assert_eq!(unsafe { throng_content_from_text(c"a.toml".as_ptr(), CONTENT.as_ptr(), &mut content) }, THRONG_OK);
    content
});
const FLOATS: [f32; 8] = [0.0, 0.3, 1.0, 7.0, -1.0, 1e-40, 199_999.0, 3e38];

fn defaults<T: Default>(fill: unsafe extern "C" fn(*mut T, usize) -> u32) -> T {
    let mut options = T::default();
    // SAFETY: the size is the struct's.
    unsafe { fill(&mut options, size_of::<T>()) };
    options
}

/// Runs the call that five bytes stand for, and keeps any handle that it makes.
unsafe fn call(content: throng_content, handles: &mut Vec<u64>, [verb, a, b, c, d]: [u8; 5]) -> u32 {
    let pick = |byte: u8| handles[handles.len() - 1 - usize::from(byte) % handles.len()];
    let (id, other, small, float) = (pick(a), pick(b), u32::from(c % 8), |byte: u8| FLOATS[usize::from(byte % 8)]);
    let (world, instance, mut made) = (throng_world { id }, throng_machine_instance { id }, 0u64);
    let (out, mut count, mut floats) = (&raw mut made, 0, [0.0; 64]);
    let (agents, point) = (
        [b, c, d]
            .map(|byte| u64::from(byte >> 7) + 1)
            .map(|generation| generation << 32 | u64::from(small + u32::from(d % 4))),
        throng_vec3 { x: float(c), y: 0.0, z: float(d) },
    );
    let request = throng_request {
        kind: u32::from(b % 9),
        index_count: small as usize,
        entity: agents[0],
        prefab_name: c"archer".as_ptr(),
        position: point,
        team: u32::from(d & 1),
        ..defaults(throng_request_defaults)
    };
    let task = throng_task_options {
        lock: u32::from(c & 1),
        deferred: d > 200,
        stuck_seconds: float(b),
        draw_seconds: 1.0,
        ..defaults(throng_task_options_defaults)
    };
    // SAFETY: every pointer is to a local, with its count.
    let status = unsafe {
        match verb % 30 {
            0 => throng_world_create(
                content,
                &throng_world_options { threads: 1, spawn_budget: small, ..defaults(throng_world_options_defaults) },
                out.cast(),
            ),
            1 => throng_world_destroy(world),
            2..=4 => throng_world_step(world),
            5 => throng_world_create_ticket(world, c"squad".as_ptr(), out.cast()),
            6 => throng_world_find_ticket(world, small, out.cast()),
            7 => throng_ticket_request(throng_ticket { id }, &request, null_mut()),
            8 => throng_ticket_release(throng_ticket { id }),
            9 => throng_world_close_ticket(world, small),
            10 => throng_task_chase(world, agents.as_ptr(), 2, agents[2] + 1, &task, null_mut()),
            11 => throng_task_move_to(world, agents.as_ptr(), 3, &point, 1, &task, null_mut()),
            12 => throng_task_activate(world, small),
            13 => throng_task_terminate(world, small, d > 99),
            14 => throng_task_set_counter(world, u32::MAX - small),
            15 => throng_world_damage(world, agents.as_ptr(), 3, &float(b), 1, agents[0]),
            16 => throng_world_set_positions(world, agents.as_ptr(), 3, &point, 1, &float(b), 1),
            17 => throng_world_set_flag(world, agents.as_ptr(), 3, small, d > 99),
            18 => throng_snapshot_create(out.cast()),
            19 => throng_world_snapshot(world, throng_snapshot { id: other }),
            20 => throng_world_restore(world, throng_snapshot { id: other }),
            21 => throng_world_set_lockstep(world, d > 99),
            22 => throng_world_reload(world, content),
            23 => throng_world_transforms(
                world,
                agents.as_ptr(),
                1,
                float(b),
                small,
                16,
                floats.as_mut_ptr(),
                floats.len(),
            ),
            24 => throng_world_select_circle(world, point, float(b), null(), null_mut(), 0, &mut count),
            25 => throng_content_machine(content, c"figure".as_ptr(), out.cast()),
            26 => throng_machine_instance_create(throng_machine { id }, out.cast()),
            27 => throng_machine_play(instance, 0, small, float(b), float(d)),
            28 => throng_evaluator_create(out.cast()),
            _ => throng_machine_advance(throng_evaluator { id: other }, &instance, 1, float(c), null()),
        }
    };
    handles.extend((made != 0).then_some(made));
    status
}

// SAFETY: a handle of any type may be passed anywhere, and every pointer is to a local.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| unsafe {
    let (content, mut handles) = (*LOADED, vec![0]);
    for &step in bytes.as_chunks().0.iter().take(100) {
        assert_ne!(call(content, &mut handles, step), THRONG_ERROR_INTERNAL);
    }
    for id in handles {
        throng_world_destroy(throng_world { id });
        throng_ticket_release(throng_ticket { id });
        throng_snapshot_destroy(throng_snapshot { id });
        throng_machine_destroy(throng_machine { id });
        throng_machine_instance_destroy(throng_machine_instance { id });
        throng_evaluator_destroy(throng_evaluator { id });
    }
});
