//! Reads ground that is drawn in characters: a Moving AI map, or rows in a content file.

use super::{Cell, Ground};
use crate::error::{bail, ensure, error};
use crate::files::{self, Files};
use crate::{Result, builtin, limits};

fn cell(symbol: char) -> Option<Cell> {
    match symbol.to_ascii_uppercase() {
        '.' | 'G' | 'S' => Some(Cell::OPEN),
        '@' | 'O' | 'T' | '#' => Some(Cell::WALL),
        'W' => Some(Cell::WATER),
        '1'..='9' => Some(Cell::from_byte(symbol as u8 - b'0')),
        _ => None,
    }
}

/// The bytes of one row that should have `width` cells. `own` are symbols that the content adds.
pub(crate) fn read_row(row: &str, width: usize, own: &[(char, Cell)], out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    for (column, symbol) in row.chars().enumerate() {
        let Some(cell) = own.iter().find(|own| own.0 == symbol).map(|own| own.1).or(cell(symbol)) else {
            bail!(
                Format,
                "column {} has {symbol:?}; expected . G S (open), @ O T # (wall), W (water) or a cost from 1 to 9",
                column + 1
            );
        };
        out.push(cell.to_byte());
    }
    ensure!(out.len() - start == width, Format, "this row has {} cells; expected {width}", out.len() - start);
    Ok(())
}

impl Ground {
    /// Loads a Moving AI `.map`. Its columns run along x and its rows along z, from `origin`.
    pub fn load_map(files: &dyn Files, path: &str, origin: [f32; 2], cell_size: f32) -> Result<Self> {
        let most = 2 * (limits::GROUND_SIDE + 16) * (limits::GROUND_SIDE + 16);
        let text = files::text(path, &builtin::read(files, path, most)?)?;
        let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
        let mut size = [None; 2];
        let at = |line: usize| format!("{path}:{line}");
        let header_end = loop {
            let (line, number) = lines
                .next()
                .ok_or_else(|| error!(Format, "{path}: there is no line `map`, so this is not a Moving AI map"))?;
            let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let side = || {
                value
                    .trim()
                    .parse::<usize>()
                    .map_err(|_| error!(Format, "{}: the {key} must be a whole number, not {value:?}", at(number)))
            };
            match key.to_lowercase().as_str() {
                "type" => {}
                "width" => size[0] = Some(side()?),
                "height" => size[1] = Some(side()?),
                "map" => break number,
                _ => bail!(
                    Format,
                    "{}: expected `type`, `height`, `width` or `map`, as a Moving AI map starts",
                    at(number)
                ),
            }
        };
        let [Some(width), Some(height)] = size else {
            bail!(Format, "{}: `height` and `width` must come before `map`", at(header_end))
        };
        let mut ground = Self::new(origin, cell_size, [width, height], Cell::WALL).map_err(|error| error.at(path))?;
        let (mut bytes, mut last) = (Vec::new(), header_end);
        for (row, number) in lines {
            ensure!(
                bytes.len() < width * height,
                Format,
                "{}: the map has more than the {height} rows that it declares",
                at(number)
            );
            read_row(row, width, &[], &mut bytes).map_err(|error| error.at(at(number)))?;
            last = number;
        }
        ensure!(
            bytes.len() == width * height,
            Format,
            "{}: the map ends after {} of its {height} rows",
            at(last),
            bytes.len() / width
        );
        ground.set_cells(&bytes).map(|()| ground)
    }
}
