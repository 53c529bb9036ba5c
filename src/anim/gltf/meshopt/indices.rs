//! Index streams: triangles, which refer to recent edges and vertices, and plain sequences.

use super::{Stream, unzigzag};
use crate::Result;
use crate::error::ensure;

/// The edges and the vertices that a triangle can refer to.
const REMEMBERED: usize = 16;
/// In the high half of a triangle's code, that it shares no recent edge. For a corner, that its index is written out.
const ESCAPE: u8 = 15;

/// The latest items, newest first.
#[derive(Default)]
struct Recent<T>([T; REMEMBERED]);

impl<T: Copy> Recent<T> {
    fn push(&mut self, item: T) {
        self.0.rotate_right(1);
        self.0[0] = item;
    }

    fn get(&self, age: u8) -> T {
        self.0[usize::from(age)]
    }
}

struct Decoder<'a> {
    data: Stream<'a>,
    /// Common pairs of corner codes.
    table: &'a [u8],
    /// The lowest index that has not been used, and the last one that was written out.
    next: u32,
    last: u32,
    edges: Recent<[u32; 2]>,
    vertices: Recent<u32>,
}

impl Decoder<'_> {
    fn fresh(&mut self) -> u32 {
        let index = self.next;
        self.next = index.wrapping_add(1);
        index
    }

    fn after_last(&mut self, difference: u32) -> u32 {
        self.last = self.last.wrapping_add(difference);
        self.last
    }

    fn written_out(&mut self) -> Result<u32> {
        let difference = unzigzag(self.data.varint()?);
        Ok(self.after_last(difference))
    }

    fn on_edge(&mut self, edge: u8, corner: u8) -> Result<[u32; 3]> {
        let [a, b] = self.edges.get(edge);
        let c = match corner {
            0 => self.fresh(),
            1..13 => self.vertices.get(corner),
            13 => self.after_last(1u32.wrapping_neg()),
            14 => self.after_last(1),
            _ => self.written_out()?,
        };
        if !(1..13).contains(&corner) {
            self.vertices.push(c);
        }
        self.edges.push([c, b]);
        self.edges.push([a, c]);
        Ok([a, b, c])
    }

    fn apart(&mut self, kind: u8) -> Result<[u32; 3]> {
        let is_common = kind < 14;
        let pair = if is_common { self.table[usize::from(kind)] } else { self.data.byte()? };
        if !is_common && pair == 0 {
            self.next = 0;
        }
        let corners = [if kind == ESCAPE { ESCAPE } else { 0 }, pair >> 4, pair & 15];
        let mut triangle = [0; 3];
        for (index, corner) in triangle.iter_mut().zip(corners) {
            *index = match corner {
                0 => self.fresh(),
                ESCAPE => self.written_out()?,
                _ => self.vertices.get(corner - 1),
            };
        }
        for (index, corner) in triangle.into_iter().zip(corners) {
            if corner == 0 || corner == ESCAPE {
                self.vertices.push(index);
            }
        }
        let [a, b, c] = triangle;
        for edge in [[b, a], [c, b], [a, c]] {
            self.edges.push(edge);
        }
        Ok(triangle)
    }
}

fn open(stream: &mut Stream, header: u8, stride: usize) -> Result<()> {
    ensure!(stride == 2 || stride == 4, Format, "meshopt indices cannot have {stride} bytes each");
    let found = stream.byte()?;
    ensure!(found == header, Format, "the meshopt stream starts with {found:#x}, not {header:#x}");
    Ok(())
}

pub(super) fn triangles(mut stream: Stream, count: usize, stride: usize) -> Result<Vec<u8>> {
    open(&mut stream, 0xe1, stride)?;
    ensure!(count.is_multiple_of(3), Format, "{count} indices are no whole number of triangles");
    let codes = stream.take(count / 3)?;
    let table = stream.take_last(16)?;
    let mut decoder =
        Decoder { data: stream, table, next: 0, last: 0, edges: Recent::default(), vertices: Recent::default() };
    let mut out = Vec::with_capacity(count * stride);
    for &code in codes {
        let (edge, rest) = (code >> 4, code & 15);
        let triangle = if edge == ESCAPE { decoder.apart(rest)? } else { decoder.on_edge(edge, rest)? };
        for index in triangle {
            out.extend_from_slice(&index.to_le_bytes()[..stride]);
        }
    }
    Ok(out)
}

/// Each index is a difference from one of two earlier ones. The lowest bit says which.
pub(super) fn sequence(mut stream: Stream, count: usize, stride: usize) -> Result<Vec<u8>> {
    open(&mut stream, 0xd1, stride)?;
    let mut baselines = [0u32; 2];
    let mut out = Vec::new();
    for _ in 0..count {
        let code = stream.varint()?;
        let baseline = &mut baselines[code as usize & 1];
        *baseline = baseline.wrapping_add(unzigzag(code >> 1));
        out.extend_from_slice(&baseline.to_le_bytes()[..stride]);
    }
    Ok(out)
}
