//! Characters: skeletons and clips, from glTF or from an engine's own importer, and plans that say how to write a pose.

use super::content::{throng_files, with_files};
use super::library::throng_bytes;
use super::prelude::*;
use super::value::{THRONG_NONE, index_if_set};
use crate::anim::{
    Binding, Channel, Character, ClipRole, Facing, GltfOptions, Interpolation, Joint, MatrixLayout, PoseFormat,
    PosePlan, Skeleton, Track,
};
use crate::files::MemoryFiles;

/// A skeleton and its clips.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_character {
    id: u64,
}

handles!(throng_character => Character);

/// A format and a choice of joints, for the poses of one skeleton. It never changes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct throng_plan {
    id: u64,
}

handles!(throng_plan => PosePlan);

/// A joint's place in its parent's space. The rotation is a quaternion: x, y, z, w.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct throng_transform {
    translation: throng_vec3,
    rotation: [f32; 4],
    scale: throng_vec3,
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
    pub inverse_bind: [f32; 16],
}

/// The part of a transform that a track animates.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub enum throng_channel {
    Translation,
    Rotation,
    Scale,
}

/// How a track moves between keys, as in glTF.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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
    pub times: *const f32,
    pub time_count: usize,
    pub values: *const f32,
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
    pub start: f32,
    pub duration: f32,
    pub bytes: usize,
}

/// What a pose is written as. 4X4 is 16 floats, column by column. 3X4 is the upper three rows, row by row.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code)]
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
#[allow(dead_code)]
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
#[allow(dead_code)]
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

impl Options for throng_gltf_options {
    fn defaults() -> Self {
        Self { size: 0, files: Handle::from_id(0), allow_outside_folder: false }
    }
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_gltf_options_defaults(options: *mut throng_gltf_options, size: usize) -> throng_status {
    call(|| Options::fill(options, size))
}

/// Loads a .glb or .gltf file. Every node becomes a joint, with its glTF index. "builtin:figure.glb" is Throng's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_load(
    path: *const c_char,
    options: *const throng_gltf_options,
    character: *mut throng_character,
) -> throng_status {
    call(|| {
        let throng_gltf_options { files, allow_outside_folder, .. } = Options::from_c(options)?;
        out!(character).create(with_files(files, |files| {
            Character::load_from(files, text!(path), GltfOptions { allow_outside_folder })
        })?)
    })
}

/// Adds the clips of another glTF file, matching its nodes to joints by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_load_clips(
    character: throng_character,
    path: *const c_char,
    options: *const throng_gltf_options,
) -> throng_status {
    call(|| {
        let throng_gltf_options { files, allow_outside_folder, .. } = Options::from_c(options)?;
        with_files(files, |files| {
            character.write()?.load_clips(files, text!(path), GltfOptions { allow_outside_folder })
        })
    })
}

/// Creates a character with no clips from plain arrays. Without bindings, each joint is bound in its rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_create(
    joints: *const throng_joint,
    joint_count: usize,
    joint_stride: usize,
    bindings: *const throng_binding,
    binding_count: usize,
    binding_stride: usize,
    character: *mut throng_character,
) -> throng_status {
    call(|| {
        let joint = |joint: throng_joint| {
            Ok(Joint {
                name: text_if_set!(joint.name).unwrap_or_default(),
                parent: index_if_set(joint.parent),
                rest: bytemuck::cast(joint.rest),
            })
        };
        let joints = structs!(joints, joint_count, joint_stride).map(joint).collect::<Result<Vec<_>>>()?;
        let bindings = structs!(bindings, binding_count, binding_stride)
            .map(|binding| Binding { joint: binding.joint as usize, inverse_bind: binding.inverse_bind });
        out!(character).create(Character::new(Skeleton::new(&joints, &Vec::from_iter(bindings))?))
    })
}

/// Adds a clip from plain keys. `clip` gets its index, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_add_clip(
    character: throng_character,
    name: *const c_char,
    tracks: *const throng_track,
    count: usize,
    stride: usize,
    clip: *mut u32,
) -> throng_status {
    call(|| {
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
        let tracks = structs!(tracks, count, stride).map(track).collect::<Result<Vec<_>>>()?;
        optional!(clip).put(character.write()?.add_clip(text!(name), &tracks)? as u32)
    })
}

/// Destroys a character. What was made from it goes on working.
#[unsafe(no_mangle)]
pub extern "C" fn throng_character_destroy(character: throng_character) -> throng_status {
    call(|| character.destroy())
}

/// How many joints, bindings and clips it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_get_info(
    character: throng_character,
    info: *mut throng_character_info,
    size: usize,
) -> throng_status {
    call(|| {
        let character = character.read()?;
        let skeleton = character.skeleton();
        out!(info, size).put(throng_character_info {
            joints: skeleton.joint_count() as u32,
            bindings: skeleton.bindings().len() as u32,
            clips: character.clips().len() as u32,
        })
    })
}

/// A joint. Its name lasts as long as the character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_joint(
    character: throng_character,
    index: u32,
    joint: *mut throng_joint,
    size: usize,
) -> throng_status {
    call(|| {
        let (character, index) = (character.read()?, index as usize);
        let skeleton = character.skeleton();
        let name = item("joint", &skeleton.names, index)?.as_ptr();
        out!(joint, size).put(throng_joint {
            name,
            parent: skeleton.parents()[index].map_or(THRONG_NONE, |parent| parent as u32),
            rest: bytemuck::cast(skeleton.rest()[index]),
        })
    })
}

/// A binding. Those of a glTF file are the joints of each skin in turn, and then one for each rigid mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_binding(
    character: throng_character,
    index: u32,
    binding: *mut throng_binding,
    size: usize,
) -> throng_status {
    call(|| {
        let Binding { joint, inverse_bind } =
            *item("binding", character.read()?.skeleton().bindings(), index as usize)?;
        out!(binding, size).put(throng_binding { joint: joint as u32, inverse_bind })
    })
}

/// A clip. Its name lasts as long as the character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_clip(
    character: throng_character,
    index: u32,
    info: *mut throng_clip_info,
    size: usize,
) -> throng_status {
    call(|| {
        let character = character.read()?;
        let clip = item("clip", character.clips(), index as usize)?;
        out!(info, size).put(throng_clip_info {
            name: clip.name.as_ptr(),
            start: clip.start(),
            duration: clip.duration(),
            bytes: clip.bytes(),
        })
    })
}

/// The first joint with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_find_joint(
    character: throng_character,
    name: *const c_char,
    joint: *mut u32,
) -> throng_status {
    call(|| out!(joint).put(character.read()?.skeleton().find(text!(name))? as u32))
}

/// The first clip with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_find_clip(
    character: throng_character,
    name: *const c_char,
    clip: *mut u32,
) -> throng_status {
    call(|| out!(clip).put(character.read()?.find_clip(text!(name))? as u32))
}

/// The clip for a role, going by its name, or one that can stand in for it. It fails only if there is no idle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_find_role(
    character: throng_character,
    role: MaybeUninit<throng_role>,
    clip: *mut u32,
    stands_in: *mut bool,
) -> throng_status {
    call(|| {
        let (role, clip, stands_in) = (pick("the role", role, ClipRole::ALL)?, out!(clip), out!(stands_in));
        let found = character.read()?.find_role(role)?;
        clip.put(found.clip as u32)?;
        stands_in.put(found.made_for != role)
    })
}

/// The way that it goes in its walk, or else in its run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_facing(
    character: throng_character,
    facing: *mut throng_facing,
) -> throng_status {
    call(|| {
        out!(facing).put(match character.read()?.facing() {
            None => throng_facing::Unknown,
            Some(Facing::PlusZ) => throng_facing::PlusZ,
            Some(Facing::MinusZ) => throng_facing::MinusZ,
            Some(Facing::PlusX) => throng_facing::PlusX,
            Some(Facing::MinusX) => throng_facing::MinusX,
        })
    })
}

/// How tall it is at rest, in its own units, or 0 if it is flat. Its joints are measured if its meshes are not known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_height(character: throng_character, height: *mut f32) -> throng_status {
    call(|| out!(height).put(character.read()?.height().unwrap_or(0.0)))
}

/// Says how far the meshes of a character that the host built reach at rest, in its own units: from `bottom`, up by
/// `height`. A definition's `height` then scales those, and not its joints.
#[unsafe(no_mangle)]
pub extern "C" fn throng_character_set_extent(character: throng_character, bottom: f32, height: f32) -> throng_status {
    call(|| character.write()?.set_extent(bottom, bottom + height))
}

/// A copy of a built-in file, such as "builtin:figure.glb", for an engine's own importer or an editor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_builtin_file(path: *const c_char, bytes: *mut throng_bytes) -> throng_status {
    call(|| out!(bytes).create(crate::builtin::read(&MemoryFiles::default(), text!(path), usize::MAX)?))
}

/// Writes the pose of one clip at a time in seconds, which is clamped to the clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_character_sample(
    character: throng_character,
    clip: u32,
    time: f32,
    plan: throng_plan,
    floats: *mut f32,
    capacity: usize,
) -> throng_status {
    call(|| character.read()?.sample(clip as usize, time, &*plan.read()?, slice_mut!(floats, capacity)))
}

/// Creates a plan for some joints, such as attachments or a distant character's, or with a count of 0 for all.
/// Local and model poses list just those joints. A skinning pose has every binding: one whose joint is left out
/// follows its nearest computed ancestor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plan_create(
    character: throng_character,
    format: MaybeUninit<throng_pose_format>,
    joints: *const u32,
    count: usize,
    plan: *mut throng_plan,
) -> throng_status {
    call(|| {
        use {MatrixLayout::*, PoseFormat::*};
        let format = pick(
            "the pose format",
            format,
            &[Local, Model(Columns4x4), Model(Rows3x4), Skinning(Columns4x4), Skinning(Rows3x4)],
        )?;
        let (character, joints) =
            (character.read()?, Vec::from_iter(slice!(joints, count).iter().map(|&joint| joint as usize)));
        out!(plan).create(match count {
            0 => PosePlan::new(character.skeleton(), format),
            _ => PosePlan::subset(character.skeleton(), format, &joints)?,
        })
    })
}

/// Destroys a plan.
#[unsafe(no_mangle)]
pub extern "C" fn throng_plan_destroy(plan: throng_plan) -> throng_status {
    call(|| plan.destroy())
}

/// The floats in one pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_plan_floats(plan: throng_plan, floats: *mut usize) -> throng_status {
    call(|| out!(floats).put(plan.read()?.floats()))
}
