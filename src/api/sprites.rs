//! Sprites: characters with no skeleton, and a draw list's agents in the order in which a 2D game draws them.
//! x runs right and z down the screen.

use super::*;
use crate::DrawList;
use crate::anim::Character;

/// What a 2D renderer needs of an agent, in 32 bytes. It never grows.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_sprite {
    /// Its feet. y is its height over the ground.
    pub position: throng_vec3,
    /// How many times its picture's size it is.
    pub scale: Number,
    pub unit: u16,
    /// Among its character's clips: the heaviest of its newest state. It is 0 for a unit type that has no machine.
    pub clip: u16,
    /// How far it is through that clip, in 65,536ths.
    pub time: u16,
    /// Its yaw in 256ths of a turn: 0 faces down the screen, and 64 right.
    pub direction: u8,
    pub team: u8,
    /// Red, green and blue.
    pub tint: [u8; 3],
    /// Its share of its unit's full health, in 255ths.
    pub health: u8,
    /// Hundredths of a second since it last lost health, up to 255.
    pub since_hit: u8,
    /// 0 while it lives. Then 1, and one more for each tenth of a second, up to 255.
    pub since_died: u8,
    /// 0 or 1.
    pub selected: u8,
    /// The same all its life.
    pub variety: u8,
}

/// Creates a character that needs no skeleton, and has no clips yet.
pub fn character_create_for_sprites() -> Result<Character> {
    Character::for_sprites()
}

/// Adds a clip that has a length and moves no joint.
pub fn character_add_sprite_clip(character: &mut Character, name: &str, seconds: Seconds) -> Result<NewIndex> {
    Ok(character.add_sprite_clip(name, seconds)? as u32)
}

/// Finds the agents whose feet are between two corners, whatever their y, and says how many sprites there are. Leave a
/// margin for their pictures. Styles, throng_draw_list_set_unit and the options `corpses` and `seen_by` count.
/// Output: total.
pub fn draw_list_update_sprites(
    list: &mut DrawList,
    world: &World,
    low: Point,
    high: Point,
    alpha: Alpha,
) -> Result<usize> {
    crate::math::check_finite("a corner of the view", &[low[1], high[1]])?;
    list.update_sprites(world, [low[0], low[2]], [high[0], high[2]], alpha)
}

/// Writes those sprites in the order in which to draw them: corpses, and then the rest by z, to within a 2,048th of the
/// view's depth.
pub fn draw_list_write_sprites(list: &mut DrawList, sprites: &mut [throng_sprite]) -> Result<()> {
    list.write_sprites(bytemuck::cast_slice_mut(sprites))
}

/// How many of those sprites are corpses, which come first.
/// Output: corpses.
pub fn draw_list_corpse_sprites(list: &DrawList) -> Result<usize> {
    Ok(list.corpse_sprites())
}
