//! A skeleton together with its clips.

use super::{Clip, Extent, GltfOptions, Matrices, Pose, PosePlan, Skeleton, Track, gltf};
use crate::error::{ensure, find, item};
use crate::files::{Disk, Files};
use crate::{Result, float_env, limits, math};
use std::sync::Arc;

/// A skeleton and its clips. A clone shares them.
#[derive(Clone, Debug)]
pub struct Character {
    skeleton: Arc<Skeleton>,
    clips: Vec<Arc<Clip>>,
    pub(super) mesh_extent: Option<Extent>,
}

impl Character {
    /// A character with no clips yet.
    pub fn new(skeleton: Skeleton) -> Self {
        Self { skeleton: Arc::new(skeleton), clips: Vec::new(), mesh_extent: None }
    }

    pub(crate) fn sharing(skeleton: &Arc<Skeleton>) -> Self {
        Self { skeleton: skeleton.clone(), clips: Vec::new(), mesh_extent: None }
    }

    /// Loads a `.glb` or `.gltf` file from disk. Every node becomes a joint, with its glTF index.
    pub fn load(path: &str) -> Result<Self> {
        Self::load_from(&Disk, path, GltfOptions::default())
    }

    /// Loads a `.glb` or `.gltf` file from `files`. `builtin:figure.glb` names Throng's own figure.
    pub fn load_from(files: &dyn Files, path: &str, options: GltfOptions) -> Result<Self> {
        gltf::read(files, path, options, |file| {
            let mut character = Self::new(file.skeleton()?);
            character.mesh_extent = file.extent(&character.skeleton);
            character.extend(file.clips(&character.skeleton, false)?)?;
            Ok(character)
        })
    }

    /// Adds the clips of another glTF file, matching its nodes to joints by name.
    pub fn load_clips(&mut self, files: &dyn Files, path: &str, options: GltfOptions) -> Result<()> {
        gltf::read(files, path, options, |file| self.extend(file.clips(&self.skeleton, true)?))
    }

    /// Adds a clip from plain keys, and returns its index.
    pub fn add_clip(&mut self, name: &str, tracks: &[Track]) -> Result<usize> {
        let clip = Clip::new(name, &self.skeleton, tracks).map_err(|error| error.at(format_args!("clip {name:?}")))?;
        self.extend(vec![clip])?;
        Ok(self.clips.len() - 1)
    }

    pub(super) fn extend(&mut self, clips: Vec<Clip>) -> Result<()> {
        ensure!(
            self.clips.len() + clips.len() <= limits::CLIPS,
            Limit,
            "a character may have at most {} clips",
            limits::CLIPS
        );
        self.clips.extend(clips.into_iter().map(Arc::new));
        Ok(())
    }

    /// A hash of its hierarchy and its keys.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut digest = crate::storage::Digest::default();
        digest.value(&(self.skeleton.parents(), self.skeleton.names().collect::<Vec<_>>()));
        self.clips.iter().fold(&mut digest, |digest, clip| digest.number(clip.fingerprint)).0
    }

    /// Its skeleton.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// Its clips, by index.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// The first clip with this name. Failing that, `#3` names the clip with index 3, as an unnamed one needs.
    pub fn find_clip(&self, name: &str) -> Result<usize> {
        let named = find("clip", name, self.clips.iter().map(|clip| clip.name()));
        match name.strip_prefix('#').and_then(|digits| digits.parse().ok()) {
            Some(index) if named.is_err() => item("clip", &self.clips, index).map(|_| index),
            _ => named,
        }
    }

    /// What [`find_clip`](Self::find_clip) finds a clip by: its name, or its index if it has none of its own.
    pub fn clip_name(&self, clip: usize) -> String {
        match self.clips.get(clip).map(|own| own.name()) {
            Some(name) if !name.is_empty() && self.find_clip(name) == Ok(clip) => name.into(),
            _ => format!("#{clip}"),
        }
    }

    /// Writes the pose of one clip at `time`, in seconds on the clip's own axis and clamped to it.
    pub fn sample(&self, clip: usize, time: f32, plan: &PosePlan, out: &mut [f32]) -> Result<()> {
        let clip = item("clip", &self.clips, clip)?;
        math::check_finite("the time", &[time])?;
        plan.check_skeleton(&self.skeleton)?;
        plan.check_room(1, out.len())?;
        float_env::standard(|| plan.write_clip(clip, time, (&mut Pose::default(), &mut Matrices::default()), out));
        Ok(())
    }
}
