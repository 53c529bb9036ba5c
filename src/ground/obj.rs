//! Reads the vertices and faces of a Wavefront OBJ file.

use crate::anim::gltf::Triangles;
use crate::error::{bail, ensure, error};
use crate::files::{self, Files};
use crate::{Result, builtin, limits, math};
use std::str::SplitWhitespace;

pub(super) fn read(files: &dyn Files, path: &str) -> Result<Triangles> {
    let bytes = builtin::read(files, path, limits::ASSET_BYTES)?;
    // Exporters write names and comments in any encoding, and none of those is read.
    let text = files::text(path, &bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        let read = match words.next() {
            Some("v") => vertex(words).map(|vertex| vertices.push(vertex)),
            Some("f") => face(words, vertices.len(), &mut triangles),
            _ => Ok(()),
        };
        read.map_err(|error| error.at(format_args!("{path}:{number}")))?;
    }
    ensure!(!triangles.is_empty(), Format, "{path}: it has no faces; a navigation mesh is an .obj, .glb or .gltf file");
    Ok((vertices, triangles))
}

fn vertex(mut words: SplitWhitespace) -> Result<[f32; 3]> {
    let mut vertex = [0.0; 3];
    for value in &mut vertex {
        let Some(word) = words.next() else { bail!(Format, "a vertex needs three numbers") };
        *value = word.parse().map_err(|_| error!(Format, "{word:.40} is not a number"))?;
    }
    math::check_point("a vertex", &vertex)?;
    Ok(vertex)
}

/// Cuts a convex face into a fan of triangles. A negative index counts back from the last vertex.
fn face(words: SplitWhitespace, vertices: usize, triangles: &mut Vec<[u32; 3]>) -> Result<()> {
    let mut corners = smallvec::SmallVec::<[u32; 8]>::new();
    for word in words {
        let written: i64 = (word.split('/').next().unwrap_or_default().parse())
            .map_err(|_| error!(Format, "{word:.40} is not the number of a vertex"))?;
        let index = if written < 0 { vertices as i64 + written } else { written - 1 };
        ensure!((0..vertices as i64).contains(&index), Format, "there is no vertex {written}: {vertices} come before");
        corners.push(index as u32);
    }
    ensure!(corners.len() >= 3, Format, "a face needs three vertices or more");
    triangles.extend(corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]));
    Ok(())
}
