//! `throng crowd-mesh`.

use crate::destination::Destinations;
use crate::output;
use crate::source::Inputs;
use anyhow::Result;
use std::process::ExitCode;
use throng::anim::{self, Character, GltfOptions};

#[derive(clap::Args)]
pub struct Options {
    /// A .glb or .gltf file, or builtin:figure.glb
    file: String,
    /// The .glb file to write
    out: String,
    /// A mesh node to leave out, such as a spare weapon
    #[arg(long, value_name = "NAME")]
    hide: Vec<String>,
    /// Let the file name buffers and images outside its own folder
    #[arg(long)]
    allow_outside_folder: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let inputs = Inputs::default();
    let mut gltf = GltfOptions::default();
    gltf.allow_outside_folder = options.allow_outside_folder;
    let bindings = Character::load_from(&inputs, &options.file, gltf)?.skeleton().bindings().len();
    let converted = anim::crowd_mesh(&inputs, &options.file, gltf, &options.hide)?;
    Destinations::sparing(inputs.paths()).add("the mesh", &options.out)?.write(&converted)?;
    output::print(format!("wrote {}, for {bindings} bindings", output::plain(&options.out)))
}
