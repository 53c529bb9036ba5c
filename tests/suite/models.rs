//! Each block against a plain model of its specification, under seeded random use.

use crate::support::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::{BTreeMap, BTreeSet};
use throng::anim::Character;
use throng::latent::{LatentInstance, LatentLayout, PropertyDef};
use throng::machine::{Evaluator, Instance, Machine, Step};
use throng::mask::{GroupDef, Mask, MaskLayout, Rule, Status, Status::*};
use throng::task::TaskId;
use throng::ticket::{Prefab, Priority, Prototype, Request, RequestKind, Spawner};
use throng::{Command, EventKind, TaskOptions, Value, ValueType};

const STATUSES: [Status; 4] = [Running, Stopped, Succeeded, Failed];

fn plain_status(rule: Rule, counted: &[Status]) -> Status {
    let order =
        if rule == Rule::Any { [Failed, Succeeded, Stopped, Running] } else { [Failed, Running, Succeeded, Stopped] };
    order.into_iter().find(|status| counted.contains(status)).unwrap_or(Running)
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mask_is_one_status_for_each_task_of_the_active_path(
        groups in prop::collection::vec((0..=32u32, any::<bool>(), any::<u32>(), any::<usize>()), 1..12),
        seed: u64,
    ) {
        check_mask(&groups, Dice(seed));
    }

    #[test]
    fn a_latent_instance_is_one_value_for_each_slot(
        properties in prop::collection::vec((0..6u32, any::<bool>()), 1..12),
        snapshots in prop::collection::vec(any::<bool>(), 1..6),
    ) {
        check_latent(&properties, &snapshots);
    }

    #[test]
    fn requests_from_several_threads_are_one_queue_for_each_ticket(seed: u64, budget in 1..9usize) {
        check_tickets(seed, budget);
    }

    #[test]
    fn tasks_resolve_each_agent_once_end_once_and_leave_no_lock(seed: u64) {
        check_tasks(Dice(seed));
    }

    #[test]
    fn a_stack_gives_out_weights_from_the_top_and_they_sum_to_one(
        plays in prop::collection::vec((0..3usize, 0..8u8, 0..4u8), 1..40),
        lightest: bool,
    ) {
        check_stack(&plays, lightest);
    }
}

/// Each group is its tasks, whether its rule is "all", its completion mask, and a number that picks its parent.
fn check_mask(groups: &[(u32, bool, u32, usize)], mut dice: Dice) {
    let parent = |index: usize| groups[index].3.checked_rem(index);
    let rule = |index: usize| if groups[index].1 { Rule::All } else { Rule::Any };
    let def = |index: usize| {
        let def = GroupDef::new(groups[index].0, rule(index)).counting(groups[index].2);
        parent(index).into_iter().fold(def, GroupDef::under)
    };
    let mut mask = Mask::new(&MaskLayout::tree(&Vec::from_iter((0..groups.len()).map(def))).unwrap());
    let mut active = BTreeMap::<usize, Vec<Status>>::new();
    for _ in 0..8 {
        let path: Vec<usize> = std::iter::successors(Some(dice.below(groups.len())), |&at| parent(at)).collect();
        active.retain(|group, _| path.contains(group));
        for &group in &path {
            active.entry(group).or_insert_with(|| {
                mask.reset_group(group).unwrap();
                vec![Running; groups[group].0.max(1) as usize]
            });
        }
        for _ in 0..20 {
            let (group, status) = (dice.pick(&path), dice.pick(&STATUSES));
            let task = dice.below(active[&group].len());
            active.get_mut(&group).unwrap()[task] = status;
            mask.set_task(group, task as u32, status).unwrap();
            for (&group, tasks) in &active {
                assert!(tasks.iter().zip(0..).all(|(&status, task)| mask.task(group, task) == Ok(status)));
                let counted = (0..tasks.len()).filter(|task| groups[group].0 == 0 || groups[group].2 >> task & 1 != 0);
                assert_eq!(
                    mask.group_status(group),
                    Ok(plain_status(rule(group), &Vec::from_iter(counted.map(|task| tasks[task]))))
                );
            }
        }
    }
}

fn check_latent(properties: &[(u32, bool)], snapshots: &[bool]) {
    let def = |&(slot, freezes): &(u32, bool)| {
        let def = PropertyDef::latent(ValueType::Int, slot);
        if freezes { def.freezable() } else { def }
    };
    let mut instance = LatentInstance::new(&LatentLayout::new(&Vec::from_iter(properties.iter().map(def))).unwrap());
    let mut values = BTreeMap::new();
    for (&frozen, now) in snapshots.iter().zip(0i32..) {
        let due: BTreeSet<u32> =
            properties.iter().filter(|own| now == 0 || !frozen || !own.1).map(|own| own.0).collect();
        let mut evaluated = Vec::new();
        instance.snapshot(frozen, |slot, out| {
            evaluated.push(slot);
            out.copy_from_slice(&(now * 10 + slot as i32).to_le_bytes());
        });
        evaluated.sort_unstable();
        assert!(evaluated.iter().eq(&due));
        values.extend(due.into_iter().map(|slot| (slot, Value::Int(now * 10 + slot as i32))));
        assert!(properties.iter().enumerate().all(|(index, own)| instance.value(index) == Ok(values[&own.0])));
    }
}

fn check_tickets(seed: u64, budget: usize) {
    let (mut spawner, prefab) = (Spawner::default(), Prefab::new(vec![Prototype::default(); 3]).unwrap());
    let tickets = [(); 3].map(|()| spawner.create_ticket(&prefab).unwrap());
    let (mut asked, mut events) = (BTreeMap::new(), Vec::new());
    std::thread::scope(|scope| {
        let threads = [0, 1, 2].map(|thread| {
            let (mut dice, tickets, prefab) = (Dice(seed ^ thread), tickets.clone(), prefab.clone());
            scope.spawn(move || {
                Vec::from_iter((0..30).map(|_| {
                    let indices = Request::SpawnIndices {
                        indices: (0..dice.below(4)).map(|_| dice.below(4) as u32).collect(),
                        fresh_map: false,
                        placement: (),
                    };
                    let request = dice.pick(&[
                        Request::SpawnAll(()),
                        indices,
                        Request::DespawnAll,
                        Request::Reload(prefab.clone()),
                        Request::List,
                        Request::Claim,
                    ]);
                    let ticket = dice.pick(&tickets);
                    (
                        (
                            ticket.id(),
                            ticket.request(request.clone(), dice.pick(&[Priority::High, Priority::Regular])).unwrap().0,
                        ),
                        request,
                    )
                }))
            })
        });
        while !threads.iter().all(|thread| thread.is_finished()) {
            spawner.process(Some(budget));
            events.extend_from_slice(spawner.events());
            std::thread::yield_now();
        }
        asked.extend(threads.into_iter().flat_map(|thread| thread.join().unwrap()));
    });
    let ids = tickets.map(|ticket| ticket.id());
    spawner.process(None);
    events.extend_from_slice(spawner.events());
    assert_eq!(events.len(), asked.len() + ids.len());
    for id in ids {
        let (mut held, mut load_all) = (Vec::<u32>::new(), true);
        for (event, number) in events.iter().filter(|event| event.ticket == id).zip(0..) {
            let before = held.clone();
            let reported = match asked.get(&(id, number)) {
                Some(Request::SpawnAll(())) => {
                    load_all = held.is_empty();
                    held.extend(0..3);
                    vec![0, 1, 2]
                }
                Some(Request::SpawnIndices { indices, .. }) if indices.contains(&3) => vec![],
                Some(Request::SpawnIndices { indices, .. }) => {
                    load_all = false;
                    held.extend(indices);
                    indices.clone()
                }
                Some(Request::Reload(_)) => {
                    held = if load_all { vec![0, 1, 2] } else { held };
                    [before, held.clone()].concat()
                }
                Some(Request::List) => before,
                _ => std::mem::take(&mut held),
            };
            assert_eq!((event.request.0, &event.prototypes), (number, &reported));
            assert_eq!(event.kind == RequestKind::Teardown, !asked.contains_key(&(id, number)));
        }
    }
}

fn check_tasks(mut dice: Dice) {
    let mut world = world_of(
        "teams = { a = {}, b = {} }\ntemplates = { soft.lock = 'soft', free.interruptible = true }\nunits.u = { attack.damage = 30, max_chase_distance = 14, dying_seconds = 0.2 }",
    );
    let agents = [0, 1]
        .map(|team| spawn_each(&mut world, "u", team, &[(); 15].map(|()| [dice.within(10.0), dice.within(10.0)])))
        .concat();
    let (mut given, mut resolved, mut failed, mut ended) =
        (BTreeMap::new(), BTreeSet::new(), BTreeMap::<u32, Vec<_>>::new(), BTreeSet::new());
    for tick in 0..=150 {
        let (some, target): (Vec<_>, _) =
            ((0..dice.below(8)).map(|_| dice.pick(&agents)).collect(), dice.pick(&agents));
        let mut options = TaskOptions::default();
        options.template = Some(dice.pick(&["soft", "free"]).into());
        let tasks: Vec<TaskId> = world.tasks().collect();
        match dice.below(12) {
            _ if tick == 150 => tasks.into_iter().for_each(|task| _ = order(&mut world, Command::CancelTask(task))),
            0 | 1 => _ = given.insert(world.chase(&some, target, options).unwrap().0, some),
            2 | 3 => _ = given.insert(world.move_to(&some, &[[dice.within(9.0), 0.0, 0.0]], options).unwrap().0, some),
            4 => _ = order(&mut world, Command::Damage { agents: target.into(), amounts: vec![999.0], source: target }),
            5 if !tasks.is_empty() => _ = order(&mut world, Command::CancelTask(dice.pick(&tasks))),
            _ => {}
        }
        world.step();
        for event in world.events() {
            if matches!(event.kind, EventKind::TaskFail | EventKind::TaskTransfer | EventKind::TaskSuccess) {
                assert!(!ended.contains(&event.id));
                assert!(
                    event
                        .agents
                        .iter()
                        .all(|agent| given[&event.id].contains(agent) && resolved.insert((event.id, *agent)))
                );
            }
            match event.kind {
                EventKind::TaskFail => failed.entry(event.id).or_default().extend_from_slice(event.agents),
                EventKind::TaskEnd => {
                    assert!(ended.insert(event.id));
                    assert_eq!(
                        BTreeSet::from_iter(event.agents),
                        BTreeSet::from_iter(&failed.remove(&event.id).unwrap_or_default())
                    );
                }
                _ => {}
            }
        }
        let mut holders = world.agents().filter_map(|agent| world.agent(agent).unwrap().task);
        assert!(holders.all(|task| !ended.contains(&task.0)), "a task that has ended still holds an agent");
    }
    assert!(ended.iter().eq(given.keys()));
}

/// Each play is a state, a crossfade in eighths of a second, and a step in sixteenths.
fn check_stack(plays: &[(usize, u8, u8)], lightest: bool) {
    let policy = if lightest { "lightest" } else { "oldest" };
    let states =
        "states = [{ name = 'a', clip = 'idle' }, { name = 'b', clip = 'run' }, { name = 'c', clip = 'walk' }]";
    let machine = Machine::new(
        &Character::load("builtin:figure.glb").unwrap(),
        "m.toml",
        format!("overflow = '{policy}'\n{states}").as_bytes(),
    );
    let (mut instance, mut evaluator) = ([Instance::new(&machine.unwrap())], Evaluator::default());
    // A state, its fade, and what that gains in a second.
    let mut model = vec![(0, 1.0, 0.0)];
    for &(state, crossfade, step) in plays {
        let (crossfade, step) = (f32::from(crossfade) / 8.0, f32::from(step) / 16.0);
        instance[0].play(0, state, crossfade, 0.0).unwrap();
        evaluator.advance(&mut instance, Step::new(step)).unwrap();
        let entries: Vec<_> = instance[0].entries(0).unwrap().collect();
        assert!((entries.iter().map(|entry| entry.weight).sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(
            entries.len() <= 4
                && entries.last().unwrap().state == state
                && entries.iter().all(|entry| entry.weight >= 0.0)
        );

        model.push((state, f32::from(crossfade == 0.0), if crossfade == 0.0 { 0.0 } else { 1.0 / crossfade }));
        model.drain(..model.len().saturating_sub(4));
        model.iter_mut().for_each(|entry| entry.1 = (entry.1 + entry.2 * step).clamp(0.0, 1.0));
        model.drain(..if model.last().unwrap().1 > 0.9999 { model.len() - 1 } else { 0 });
        let mut left = 1.0;
        for (at, entry) in model.iter().enumerate().rev().filter(|_| !lightest) {
            let weight = if at == 0 { left } else { left * entry.1 };
            left -= weight;
            assert!(
                entries.len() == model.len()
                    && entries[at].state == entry.0
                    && (entries[at].weight - weight).abs() < 1e-4
            );
        }
    }
}
