//! Reads the vertices and faces of a Wavefront OBJ file.
//!
//! The `tobj` crate does not serve: its errors name no line.

use crate::anim::gltf::Triangles;
use crate::error::{bail, ensure, error};
use crate::files::{self, Files};
use crate::{Result, builtin, limits, math};
use glam::DVec2;
use std::str::SplitWhitespace;

/// Cutting a concave face takes time by the square of its corners, or more.
const MOST_CONCAVE_CORNERS: usize = 4096;

pub(super) fn read(files: &dyn Files, path: &str) -> Result<Triangles> {
    let bytes = builtin::read(files, path, limits::ASSET_BYTES)?;
    // Exporters write names and comments in any encoding, and none of those is read.
    let text = files::text(path, &bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end()).zip(1..);
    let mut statement = String::new();
    while let Some((line, number)) = lines.next() {
        // A backslash at the end of any other line may be that of a folder's name.
        let Some(kind @ ("v" | "f")) = line.split([' ', '\t', '\\']).find(|word| !word.is_empty()) else { continue };
        line.clone_into(&mut statement);
        while statement.ends_with('\\') {
            statement.pop();
            statement.extend([" ", lines.next().map_or("", |(line, _)| line)]);
        }
        let mut words = statement.split_whitespace();
        words.next();
        let read = if kind == "v" {
            vertex(words).map(|vertex| vertices.push(vertex))
        } else {
            face(words, &vertices, &mut triangles)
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

/// A negative index counts back from the last vertex.
fn face(words: SplitWhitespace, points: &[[f32; 3]], triangles: &mut Vec<[u32; 3]>) -> Result<()> {
    let vertices = points.len();
    let mut corners = smallvec::SmallVec::<[u32; 8]>::new();
    for word in words {
        let written: i64 = (word.split('/').next().unwrap_or_default().parse())
            .map_err(|_| error!(Format, "{word:.40} is not the number of a vertex"))?;
        let index = if written < 0 { vertices as i64 + written } else { written - 1 };
        ensure!((0..vertices as i64).contains(&index), Format, "there is no vertex {written}: {vertices} come before");
        corners.push(index as u32);
    }
    ensure!(corners.len() >= 3, Format, "a face needs three vertices or more");
    triangulate(&corners, points, triangles)
}

/// Cuts a face into triangles that cover what it does, seen from above.
fn triangulate(corners: &[u32], points: &[[f32; 3]], triangles: &mut Vec<[u32; 3]>) -> Result<()> {
    let place = |corner: u32| math::flat(points[corner as usize]).as_dvec2();
    let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
    let area = |triangle: [u32; 3]| {
        let [a, b, c]: [DVec2; 3] = triangle.map(place);
        (b - a).perp_dot(c - a)
    };
    if fan.clone().all(|triangle| area(triangle) >= 0.0) || fan.clone().all(|triangle| area(triangle) <= 0.0) {
        triangles.extend(fan);
        return Ok(());
    }
    let count = corners.len();
    ensure!(
        count <= MOST_CONCAVE_CORNERS,
        Limit,
        "a concave face has {count} corners, and the limit is {MOST_CONCAVE_CORNERS}; export it as triangles"
    );
    let mut cut = Vec::<u32>::new();
    earcut::Earcut::new().earcut(corners.iter().map(|&corner| place(corner).to_array()), &[], &mut cut);
    triangles.extend(cut.as_chunks().0.iter().map(|triangle: &[u32; 3]| triangle.map(|at| corners[at as usize])));
    Ok(())
}
