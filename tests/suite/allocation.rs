//! What must not allocate, and what must not grow, shown with an allocator that counts for each thread.
#![allow(unsafe_code)]

use crate::crowd::{builtin, world};
use crate::support::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use throng::anim::{MatrixLayout, PoseFormat, PosePlan};
use throng::latent::{LatentInstance, LatentLayout, PropertyDef};
use throng::machine::{Evaluator, Instance, Step};
use throng::mask::{GroupDef, Mask, MaskLayout, Rule, Status};
use throng::ticket::{Priority, Request};
use throng::{Placement, Value, ValueType};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static HELD: Cell<isize> = const { Cell::new(0) };
    static MOST: Cell<isize> = const { Cell::new(isize::MAX) };
    static LARGEST: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if HELD.get().saturating_add(layout.size() as isize) > MOST.get() {
            return std::ptr::null_mut();
        }
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        HELD.set(HELD.get() + layout.size() as isize);
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations<R>(work: impl FnOnce() -> R) -> usize {
    let before = ALLOCATIONS.get();
    std::hint::black_box(work());
    ALLOCATIONS.get() - before
}

/// The bytes that this thread has allocated and not freed.
pub fn held() -> isize {
    HELD.get()
}

/// Runs `work` with an allocator that gives this thread only so many more bytes.
pub fn with_only<R>(bytes: isize, work: impl FnOnce() -> R) -> R {
    MOST.set(HELD.get() + bytes);
    let result = work();
    MOST.set(isize::MAX);
    result
}

pub fn largest_allocation(work: impl FnOnce()) -> usize {
    LARGEST.set(0);
    work();
    LARGEST.get()
}

#[test]
fn a_mask_of_one_pair_is_inline_and_a_larger_one_is_allocated_once() {
    for (tasks, wanted) in [(16, 0), (17, 1)] {
        let layout = MaskLayout::chain(&[GroupDef::new(16, Rule::Any), GroupDef::new(tasks, Rule::All)]).unwrap();
        assert_eq!(
            allocations(|| {
                let mut mask = Mask::new(&layout);
                mask.set_group(1, Status::Failed).unwrap();
                mask
            }),
            wanted
        );
    }
}

#[test]
fn a_latent_snapshot_allocates_nothing() {
    let mut instance = LatentInstance::new(&LatentLayout::new(&[PropertyDef::latent(ValueType::Float, 0)]).unwrap());
    let expressions = throng::expr::Expressions::new(&[("x", ValueType::Float)], &["max(x, 2) * 3"]).unwrap();
    assert_eq!(allocations(|| instance.snapshot(false, |_, out| out.fill(0))), 0);
    assert_eq!(allocations(|| expressions.snapshot(&mut instance, false, &[Value::Float(1.0)])), 0);
    assert_eq!(instance.value(0), Ok(Value::Float(6.0)));
}

#[test]
fn a_warm_evaluate_allocates_nothing() {
    let machine = builtin("clash", Some(2)).machine("figure").unwrap().clone();
    let plan = PosePlan::new(machine.skeleton(), PoseFormat::Skinning(MatrixLayout::Rows3x4));
    let (mut instances, mut evaluator, mut out) =
        (vec![Instance::new(&machine); 9], Evaluator::default(), vec![0.0; 9 * plan.floats()]);
    let mut play = || {
        for frame in 0..200 {
            instances[frame % 9].play(0, frame % 7, 0.9, 0.4).unwrap();
            evaluator.evaluate(&mut instances, Step::new(0.02).with_root_motion(), &plan, &[], &mut out).unwrap();
        }
    };
    play();
    play();
    assert_eq!(allocations(play), 0);
}

#[test]
fn a_warm_tick_allocates_nothing() {
    let (mut world, mut snapshot) = (world(&builtin("clash", Some(1000))), throng::Snapshot::default());
    run(&mut world, 200);
    world.snapshot(&mut snapshot);
    for _ in 0..2 {
        run(&mut world, 100);
        world.restore(&snapshot).unwrap();
    }
    assert_eq!(allocations(|| run(&mut world, 100)), 0);
}

fn spawn_and_die(ticks: usize) {
    let mut world = world_of(
        "include = 'builtin:figure.toml'\nteams = { a = {}, b = {} }\nunits.u = { machine = 'figure', attack = { damage = 200, windup = 0 }, dying_seconds = 0.1 }",
    );
    let tickets = [0, 1].map(|team| (team, world.create_ticket("u").unwrap()));
    let mut play = |ticks: usize| {
        (0..ticks)
            .map(|tick| {
                for (team, ticket) in tickets.iter().filter(|_| tick % 10 == 0) {
                    ticket
                        .request(Request::SpawnAll(Placement::at([*team as f32, 0.0, 0.0], *team)), Priority::Regular)
                        .unwrap();
                }
                let agents: Vec<_> = world.agents().collect();
                if tick % 50 == 0 {
                    world.move_to(&agents, &[[0.0; 3]], Default::default()).unwrap();
                }
                if tick % 50 == 25 {
                    order(&mut world, throng::Command::SetHealth { agents: (&agents).into(), health: vec![0.0] });
                }
                world.step();
                HELD.get()
            })
            .max()
            .unwrap()
    };
    let warm = play(3000);
    assert!(play(ticks) <= warm + 2048);
}

#[test]
fn spawning_and_dying_with_nobody_reading_events_does_not_grow() {
    spawn_and_die(20_000);
}

#[test]
#[ignore = "slow; CI runs it"]
fn a_million_ticks_of_spawning_and_dying_do_not_grow() {
    spawn_and_die(1_000_000);
}
