//! What the API's numbers mean. Each surface converts by these: Blueprints get centimetres and degrees, and GDScript takes
//! a name for an index. `tools/generate` refuses a plain `f32` in a declaration.

/// A length.
pub type Metres = f32;
/// Metres a second.
pub type Speed = f32;
/// A span of the game's time.
pub type Seconds = f32;
/// Seconds of the host's own clock.
pub type Clock = f64;
/// The size of an angle.
pub type Radians = f32;
/// A heading, in radians about +Y. 0 faces +Z.
pub type Yaw = f32;
/// A moment between the last two ticks: 0 is the start of the last, and 1 is now.
pub type Alpha = f32;
/// A number that every engine takes as it is, such as a share or an amount of health.
pub type Number = f32;
/// A point, a direction or a velocity, in metres.
pub type Point = [f32; 3];
/// The sides of a box, in metres.
pub type Extent = [f32; 3];
/// A point of the ground plane: x and z.
pub type Spot = [f32; 2];
/// A team's number.
pub type TeamIndex = u32;
/// A bit for each team.
pub type Teams = u32;
/// The bit of one team, or 0.
pub type TeamBit = usize;
/// A unit type's number.
pub type UnitIndex = u32;
/// A byte of a save, a packet or the game's own state.
pub type Data = u8;
