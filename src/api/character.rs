//! Characters: skeletons and clips, from glTF or from an engine's own importer, and plans that say how to write a pose.

use super::*;
use crate::anim::{
    Binding, Channel, Character, ClipRole, Facing, GltfOptions, Interpolation, Joint, MatrixLayout, PoseFormat,
    PosePlan, Skeleton, Track,
};
use crate::files::MemoryFiles;

/// A joint's place in its parent's space. The rotation is a quaternion: x, y, z, w.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_transform {
    pub translation: throng_vec3,
    pub rotation: [Number; 4],
    pub scale: throng_vec3,
}

/// One joint of a skeleton.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_joint {
    /// May be null, empty or repeated.
    pub name: *const c_char,
    /// Any other joint, earlier or later, or THRONG_NONE.
    pub parent: u32,
    /// Its transform where no clip animates it.
    pub rest: throng_transform,
}

/// One skinning matrix: a joint's model-space matrix times a column-major inverse bind matrix.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_binding {
    pub joint: u32,
    pub inverse_bind: [Number; 16],
}

/// The part of a transform that a track animates.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_channel {
    Translation,
    Rotation,
    Scale,
}

/// How a track moves between keys, as in glTF.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_interpolation {
    Step,
    Linear,
    /// Each key has three values: the tangent in, the value, and the tangent out.
    CubicSpline,
}

/// The keys of one channel of one joint. Times are seconds, in order. A value is three floats, or four for a rotation.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_track {
    pub joint: u32,
    pub channel: MaybeUninit<throng_channel>,
    pub interpolation: MaybeUninit<throng_interpolation>,
    pub times: *const Seconds,
    pub time_count: usize,
    pub values: *const Number,
    pub float_count: usize,
}

/// How many of each thing a character has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_character_info {
    pub joints: u32,
    pub bindings: u32,
    pub clips: u32,
}

/// A clip: the time of its first key, the seconds from there to its last, and the memory that it takes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_clip_info {
    pub name: *const c_char,
    pub start: Seconds,
    pub duration: Seconds,
    pub bytes: usize,
}

/// What a pose is written as. 4X4 is 16 floats, column by column. 3X4 is the upper three rows, row by row.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_pose_format {
    /// A throng_transform for each joint.
    THRONG_POSE_LOCAL,
    /// A model-space matrix for each joint.
    THRONG_POSE_MODEL_4X4,
    THRONG_POSE_MODEL_3X4,
    /// A skinning matrix for each binding.
    THRONG_POSE_SKINNING_4X4,
    THRONG_POSE_SKINNING_3X4,
}

/// A job that a clip does in nearly every game.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_role {
    Idle,
    Walk,
    Run,
    Attack,
    Shoot,
    Hit,
    Death,
    Wave,
}

/// The way that a character looks in its file.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum throng_facing {
    /// Its feet do not tell.
    Unknown,
    PlusZ,
    MinusZ,
    PlusX,
    MinusX,
}

/// How a glTF file is read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_gltf_options {
    pub size: usize,
    /// Where to read from. Null is the disk.
    pub files: throng_files,
    /// Lets the file name buffers outside its own folder. Leave it off for files that players can supply.
    pub allow_outside_folder: bool,
}

impl Options for throng_gltf_options {}

/// Loads a .glb or .gltf file. Every node becomes a joint, with its glTF index. "builtin:figure.glb" is Throng's own.
pub fn character_load(path: &str, options: throng_gltf_options) -> Result<Character> {
    let throng_gltf_options { files, allow_outside_folder, .. } = options;
    Character::load_from(source(files.read_if_set()?.as_deref()), path, GltfOptions { allow_outside_folder })
}

/// Adds the clips of another glTF file, matching its nodes to joints by name.
pub fn character_load_clips(character: &mut Character, path: &str, options: throng_gltf_options) -> Result<()> {
    let throng_gltf_options { files, allow_outside_folder, .. } = options;
    character.load_clips(source(files.read_if_set()?.as_deref()), path, GltfOptions { allow_outside_folder })
}

/// Creates a character with no clips from plain arrays. Without bindings, each joint is bound in its rest pose.
pub unsafe fn character_create(joints: &[throng_joint], bindings: &[throng_binding]) -> Result<Character> {
    let joint = |joint: throng_joint| {
        Ok(Joint {
            name: text_if_set!(joint.name).unwrap_or_default(),
            parent: index_if_set(joint.parent),
            rest: bytemuck::cast(joint.rest),
        })
    };
    let joints = joints.iter().copied().map(joint).collect::<Result<Vec<_>>>()?;
    let bindings = bindings
        .iter()
        .copied()
        .map(|binding| Binding { joint: binding.joint as usize, inverse_bind: binding.inverse_bind });
    Ok(Character::new(Skeleton::new(&joints, &Vec::from_iter(bindings))?))
}

/// Adds a clip from plain keys.
pub unsafe fn character_add_clip(character: &mut Character, name: &str, tracks: &[throng_track]) -> Result<NewIndex> {
    let track = |track: throng_track| {
        Ok(Track {
            joint: track.joint as usize,
            channel: pick(
                "a track's channel",
                track.channel,
                &[Channel::Translation, Channel::Rotation, Channel::Scale],
            )?,
            interpolation: pick(
                "a track's interpolation",
                track.interpolation,
                &[Interpolation::Step, Interpolation::Linear, Interpolation::CubicSpline],
            )?,
            times: slice!(track.times, track.time_count).into(),
            values: slice!(track.values, track.float_count).into(),
        })
    };
    let tracks = tracks.iter().copied().map(track).collect::<Result<Vec<_>>>()?;
    Ok(character.add_clip(name, &tracks)? as u32)
}

/// How many joints, bindings and clips it has.
pub fn character_get_info(character: &Character) -> Result<throng_character_info> {
    let skeleton = character.skeleton();
    Ok(throng_character_info {
        joints: skeleton.joint_count() as u32,
        bindings: skeleton.bindings().len() as u32,
        clips: character.clips().len() as u32,
    })
}

/// A joint. Its name lasts as long as the character.
pub fn character_joint(character: &Character, index: u32) -> Result<throng_joint> {
    let index = index as usize;
    let skeleton = character.skeleton();
    let name = item("joint", &skeleton.names, index)?.as_ptr();
    Ok(throng_joint {
        name,
        parent: skeleton.parents()[index].map_or(THRONG_NONE, |parent| parent as u32),
        rest: bytemuck::cast(skeleton.rest()[index]),
    })
}

/// A binding. Those of a glTF file are the joints of each skin in turn, and then one for each rigid mesh.
pub fn character_binding(character: &Character, index: u32) -> Result<throng_binding> {
    let Binding { joint, inverse_bind } = *item("binding", character.skeleton().bindings(), index as usize)?;
    Ok(throng_binding { joint: joint as u32, inverse_bind })
}

/// A clip. Its name lasts as long as the character.
pub fn character_clip(character: &Character, index: u32) -> Result<throng_clip_info> {
    let clip = item("clip", character.clips(), index as usize)?;
    Ok(throng_clip_info {
        name: clip.name.as_ptr(),
        start: clip.start(),
        duration: clip.duration(),
        bytes: clip.bytes(),
    })
}

/// The first joint with this name.
pub fn character_find_joint(character: &Character, name: &str) -> Result<u32> {
    Ok(character.skeleton().find(name)? as u32)
}

/// The first clip with this name.
pub fn character_find_clip(character: &Character, name: &str) -> Result<u32> {
    Ok(character.find_clip(name)? as u32)
}

/// The clip for a role, going by its name, or one that can stand in for it. It fails only if there is no idle.
pub unsafe fn character_find_role(
    character: &Character,
    role: throng_role,
    clip: *mut u32,
    stands_in: *mut bool,
) -> Result<()> {
    let role = ClipRole::ALL[role as usize];
    let clip = out!(clip);
    let stands_in = out!(stands_in);
    let found = character.find_role(role)?;
    clip.put(found.clip as u32)?;
    stands_in.put(found.made_for != role)
}

/// The way that it goes in its walk, or else in its run.
pub fn character_facing(character: &Character) -> Result<throng_facing> {
    Ok(match character.facing() {
        None => throng_facing::Unknown,
        Some(Facing::PlusZ) => throng_facing::PlusZ,
        Some(Facing::MinusZ) => throng_facing::MinusZ,
        Some(Facing::PlusX) => throng_facing::PlusX,
        Some(Facing::MinusX) => throng_facing::MinusX,
    })
}

/// How tall it is at rest, in its own units, or 0 if it is flat. Its joints are measured if its meshes are not known.
pub fn character_height(character: &Character) -> Result<Number> {
    Ok(character.height().unwrap_or(0.0))
}

/// Metres for each of its own units, for a new unit type: 1 or 0.01 if it seems to be in metres or centimetres, and
/// otherwise halved or doubled until its size is likely. Characters with one rig get one scale.
pub fn character_likely_scale(character: &Character) -> Result<Number> {
    Ok(character.likely_scale())
}

/// The radius of a circle that holds its body, in its own units: half its length if it is long, as a fox is, and
/// otherwise in proportion to its height.
pub fn character_body_radius(character: &Character) -> Result<Number> {
    Ok(character.body_radius())
}

/// Says how far the meshes of a character that the host built reach at rest, in its own units: from `bottom`, up by
/// `height`. A definition's `height` then scales those, and not its joints.
pub fn character_set_extent(character: &mut Character, bottom: Number, height: Number) -> Result<()> {
    character.set_extent(bottom, bottom + height)
}

/// A copy of a built-in file, such as "builtin:figure.glb", for an engine's own importer or an editor.
pub fn builtin_file(path: &str) -> Result<Bytes> {
    crate::builtin::read(&MemoryFiles::default(), path, usize::MAX).map(Bytes)
}

/// Writes the pose of one clip at a time in seconds, which is clamped to the clip.
pub fn character_sample(
    character: &Character,
    clip: u32,
    time: Seconds,
    plan: &PosePlan,
    floats: &mut [Number],
) -> Result<()> {
    character.sample(clip as usize, time, plan, floats)
}

/// Creates a plan for some joints, such as attachments or a distant character's, or with a count of 0 for all.
/// Local and model poses list just those joints. A skinning pose has every binding: one whose joint is left out
/// follows its nearest computed ancestor.
pub fn plan_create(character: &Character, format: throng_pose_format, joints: &[u32]) -> Result<PosePlan> {
    use {MatrixLayout::*, PoseFormat::*};
    let format = [Local, Model(Columns4x4), Model(Rows3x4), Skinning(Columns4x4), Skinning(Rows3x4)][format as usize];
    if joints.is_empty() {
        return Ok(PosePlan::new(character.skeleton(), format));
    }
    PosePlan::subset(character.skeleton(), format, &Vec::from_iter(joints.iter().map(|&joint| joint as usize)))
}

/// The floats in one pose.
pub fn plan_floats(plan: &PosePlan) -> Result<usize> {
    Ok(plan.floats())
}
