//! A draw list's sprites, from machines that have no skeleton.

use crate::support::*;
use throng::anim::Character;
use throng::files::MemoryFiles;
use throng::{Command, Content, DrawList, DrawListOptions, EntityId, LoadOptions, Sprite, StyleField, World};

const UNITS: &str = "include = 'builtin:figure.toml'
units.hut = { health = 200, height = 3, footprint.radius = 2 }
units.man = { machine = 'figure', speed = 1.3, dying_seconds = 0.5 }
teams = { a = {}, b = {} }
fog = { size = [400, 400], origin = [-200, -200] }";
const CLIPS: [(&str, f32); 4] = [("death", 1.0), ("idle", 2.0), ("run", 0.5), ("walk", 1.0)];
const DEATH: u16 = 0;
const IDLE: u16 = 1;
const WALK: u16 = 3;

fn world() -> World {
    let mut character = Character::for_sprites().unwrap();
    for (name, seconds) in CLIPS {
        character.add_sprite_clip(name, seconds).unwrap();
    }
    let mut files = MemoryFiles::default();
    files.insert("game.toml", UNITS);
    let mut options = LoadOptions::default();
    options.characters.insert("figure".into(), character);
    World::new(&Content::load_from(&files, "game.toml", &options).unwrap(), &Default::default()).unwrap()
}

fn list(change: impl FnOnce(&mut DrawListOptions)) -> DrawList {
    let mut options = DrawListOptions::default();
    change(&mut options);
    DrawList::new(options).unwrap()
}

/// Those within 100 m of the origin.
fn sprites(list: &mut DrawList, world: &World, alpha: f32) -> Vec<Sprite> {
    let count = list.update_sprites(world, [-100.0; 2], [100.0; 2], alpha).unwrap();
    let mut found = vec![Sprite::default(); count];
    list.write_sprites(&mut found).unwrap();
    found
}

fn hurt(world: &mut World, agent: EntityId, amount: f32) {
    order(world, Command::Damage { agents: agent.into(), amounts: vec![amount], source: agent });
    world.step();
}

#[test]
fn sprites_in_view_come_from_the_back_to_the_front() {
    let (mut world, mut list) = (world(), list(|_| {}));
    for [x, z] in [[0.0, 50.0], [101.0, 0.0], [9.0, -100.0], [0.0, 100.0], [0.0, -101.0], [20.0, 49.8]] {
        spawn(&mut world, "man", 1, x, z);
    }
    spawn(&mut world, "hut", 0, 0.0, 0.0);
    let found = sprites(&mut list, &world, 1.0);
    let seen = Vec::from_iter(found.iter().map(|sprite| (sprite.position[2], sprite.unit, sprite.team)));
    assert_eq!(seen, [(-100.0, 1, 1), (0.0, 0, 0), (49.8, 1, 1), (50.0, 1, 1), (100.0, 1, 1)]);
    fails(list.write_sprites(&mut [Sprite::default(); 4]), "there are 5 sprites");
    fails(list.update_sprites(&world, [1.0, 0.0], [0.0, 0.0], 1.0), "lies beyond");
    list.set_unit(1, false, 0).unwrap();
    assert_eq!(sprites(&mut list, &world, 1.0).len(), 1);
}

#[test]
fn a_walker_shows_its_walk_at_that_clips_own_speed_and_faces_its_way() {
    let (mut world, mut list) = (world(), list(|_| {}));
    let man = spawn(&mut world, "man", 0, 0.0, 0.0);
    world.step();
    assert_eq!(sprites(&mut list, &world, 0.5)[0].clip, IDLE);
    send(&mut world, &[man], 90.0, 0.0);
    run(&mut world, 90);
    let [from, to] = [0.0, 0.5].map(|alpha| sprites(&mut list, &world, alpha)[0]);
    assert_eq!((from.clip, from.direction), (WALK, 64));
    // Half a tick of a clip that lasts a second, at 1.3 m/s.
    assert_near(f32::from(to.time.wrapping_sub(from.time)) / 65_536.0, 1.0 / 60.0, 0.002);
    assert_near(to.position[0] - from.position[0], 1.3 / 60.0, 0.002);
}

#[test]
fn the_dead_cut_to_their_clip_and_then_lie_under_the_living() {
    let (mut world, mut list) = (world(), list(|options| options.corpses = 1));
    spawn(&mut world, "man", 0, 0.0, 0.0);
    let victim = spawn(&mut world, "man", 0, 0.0, 9.0);
    run(&mut world, 2);
    hurt(&mut world, victim, 1e4);
    world.step();
    let dying = sprites(&mut list, &world, 1.0)[1];
    assert_eq!((dying.clip, dying.health, dying.since_died > 0), (DEATH, 0, true));
    run(&mut world, 58);
    let found = sprites(&mut list, &world, 1.0);
    assert_eq!((found.len(), list.corpse_sprites(), found[0].position[2], found[1].since_died), (2, 1, 9.0, 0));
    assert_near(found[0].since_died.into(), 21.0, 1.5);
}

#[test]
fn styles_and_fog_reach_sprites_and_styles_do_not_outlive_a_load() {
    let (mut world, mut list) = (world(), list(|options| options.seen_by = Some(0)));
    let man = spawn(&mut world, "man", 0, 0.0, 0.0);
    spawn(&mut world, "man", 1, 90.0, 90.0);
    run(&mut world, 10);
    list.set_style(&world, &[man], StyleField::Tint, &[1.0, 0.2, 0.0]).unwrap();
    list.set_style(&world, &[man], StyleField::Selected, &[1.0]).unwrap();
    let styles =
        |list: &mut DrawList| Vec::from_iter(sprites(list, &world, 1.0).iter().map(|own| (own.tint, own.selected)));
    list.forget_frames();
    assert_eq!(styles(&mut list), [([255, 51, 0], 1)]);
    list.forget();
    assert_eq!(styles(&mut list), [([255; 3], 0)]);
}

#[test]
fn a_building_has_a_record_and_a_look_with_its_style() {
    let (mut world, mut list) = (world(), list(|_| {}));
    let hut = spawn(&mut world, "hut", 1, 5.0, 7.0);
    run(&mut world, 2);
    hurt(&mut world, hut, 50.0);
    list.set_style(&world, &[hut], StyleField::Selected, &[1.0]).unwrap();
    list.set_style(&world, &[hut], StyleField::Tint, &[0.0, 0.0, 1.0]).unwrap();
    let (record, look) = list.prop(&world, hut, 1.0).unwrap();
    assert_eq!((record.position, record.team, record.health), ([5.0, 0.0, 7.0], 1.0, 0.75));
    assert_eq!((look.selection, look.height, look.tint, look.since_died), (2.0, 3.0, 255.0, -1.0));
}
