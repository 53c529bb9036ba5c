//! The frames of a save or a replay. What surrounds each frame is the same in version 2.

use super::commands::Command;
use crate::Result;
use crate::persistence::{self, Section, Sections};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

#[derive(Deserialize)]
enum Frame {
    State { rules: u32, content: Option<Bundle>, snapshot: ByteBuf },
    Tick { commands: Vec<Command>, checksum: u64 },
    End { commands: Vec<Command> },
}

/// A ground's origin, cell size, size, cells and heights.
type Ground = ([f32; 2], f32, [usize; 2], Vec<u8>, Vec<f32>);

#[derive(Serialize, Deserialize)]
struct Bundle {
    files: BTreeMap<String, Vec<u8>>,
    path: String,
    agents: Option<usize>,
    map: Option<String>,
    character_file: Option<String>,
    ground: Option<Ground>,
}

#[derive(Serialize)]
enum NewFrame {
    State { rules: u32, content: Option<ByteBuf>, snapshot: ByteBuf },
    Tick { commands: [NewBatch; 1], checksum: u64 },
    End { commands: [NewBatch; 1] },
}

#[derive(Serialize)]
struct NewBatch {
    commands: ByteBuf,
}

/// The body of a frame. A snapshot in it is left as it is, since it carries its own version.
pub(crate) fn frame(body: &[u8]) -> Result<Vec<u8>> {
    let batch = |commands: Vec<Command>| Ok([NewBatch { commands: persistence::encode_compact(&commands)?.into() }]);
    let frame = match super::decode("frame", body)? {
        Frame::State { rules, content, snapshot } => {
            NewFrame::State { rules, content: content.map(seal).transpose()?, snapshot }
        }
        Frame::Tick { commands, checksum } => NewFrame::Tick { commands: batch(commands)?, checksum },
        Frame::End { commands } => NewFrame::End { commands: batch(commands)? },
    };
    persistence::encode(&frame)
}

fn seal(bundle: Bundle) -> Result<ByteBuf> {
    let mut sections = Sections::default();
    sections.put(Section { name: "bundle", version: 1 }, &bundle)?;
    Ok(sections.seal(persistence::CONTENT)?.into())
}
