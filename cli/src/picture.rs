//! Draws a scenario from above, at six moments.
//!
//! How long it will last is not known in advance. So moments are kept at a fixed interval, which doubles whenever there
//! are too many.

use anyhow::Result;
use font8x8::{BASIC_FONTS, LATIN_FONTS, UnicodeFonts};
use throng::nav::Cell;
use throng::{EventKind, World};

const COLUMNS: usize = 3;
const PANELS: usize = 6;
const PANEL: [usize; 2] = [640, 490];
const CAPTION: usize = 26;
const GAP: usize = 6;

type Color = [u8; 3];
const PAPER: Color = [30, 32, 36];
const GRASS: Color = [236, 234, 220];

#[derive(Clone, Copy)]
struct Dot {
    at: [f32; 2],
    unit: u16,
    team: u8,
}

struct Moment {
    tick: u64,
    living: Vec<Dot>,
    /// How many had fallen by then.
    fallen: usize,
}

#[derive(Default)]
pub struct Story {
    moments: Vec<Moment>,
    fallen: Vec<Dot>,
    seen: u64,
    doublings: u32,
}

fn dot(agent: throng::AgentInfo) -> Dot {
    Dot { at: [agent.position[0], agent.position[2]], unit: agent.unit as u16, team: agent.team as u8 }
}

impl Story {
    fn moment(&self, world: &World) -> Moment {
        let living =
            world.agents().flat_map(|agent| world.agent(agent)).filter(|agent| !agent.dying).map(dot).collect();
        Moment { tick: world.tick(), living, fallen: self.fallen.len() }
    }

    /// Call this after each tick.
    pub fn watch(&mut self, world: &World) {
        let dead = world.events().filter(|event| event.kind == EventKind::Death).flat_map(|event| event.agents);
        self.fallen.extend(dead.flat_map(|&agent| world.agent(agent)).map(dot));
        if self.seen.is_multiple_of(1 << self.doublings) {
            self.moments.push(self.moment(world));
        }
        self.seen += 1;
        if self.moments.len() > 3 * PANELS {
            self.moments = std::mem::take(&mut self.moments).into_iter().step_by(2).collect();
            self.doublings += 1;
        }
    }

    pub fn png(mut self, world: &World) -> Result<Vec<u8>> {
        self.moments.pop_if(|last| last.tick == world.tick());
        self.moments.push(self.moment(world));
        let moments: Vec<&Moment> = (0..PANELS)
            .map(|panel| &self.moments[(panel * (self.moments.len() - 1) + PANELS / 2 - 1) / (PANELS - 1)])
            .collect();
        let (width, height) = (COLUMNS * (PANEL[0] + GAP) + GAP, PANELS / COLUMNS * (PANEL[1] + CAPTION + GAP));
        let mut canvas = Canvas { width, pixels: vec![PAPER; width * height] };
        let view = View::around(world, moments.iter().flat_map(|moment| &moment.living).chain(&self.fallen));
        for (panel, moment) in moments.into_iter().enumerate() {
            let corner =
                [GAP + panel % COLUMNS * (PANEL[0] + GAP), CAPTION + panel / COLUMNS * (PANEL[1] + CAPTION + GAP)];
            canvas.panel(corner, &view, world, moment, &self.fallen[..moment.fallen]);
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header()?.write_image_data(canvas.pixels.as_flattened())?;
        Ok(bytes)
    }
}

/// The part of the ground that a panel shows.
struct View {
    centre: [f32; 2],
    pixels_per_metre: f32,
}

impl View {
    fn around<'a>(world: &World, dots: impl Iterator<Item = &'a Dot> + Clone) -> Self {
        let margin = if world.content().ground().is_some() { 8.0 } else { 4.0 };
        let bounds = [0, 1].map(|axis| {
            let along = || dots.clone().map(|dot| dot.at[axis]);
            [along().min_by(f32::total_cmp), along().max_by(f32::total_cmp)].map(Option::unwrap_or_default)
        });
        let [across, down] = [0, 1].map(|axis| PANEL[axis] as f32 / (bounds[axis][1] - bounds[axis][0] + margin));
        Self {
            centre: bounds.map(|[low, high]| low.midpoint(high)),
            pixels_per_metre: if across < down { across } else { down },
        }
    }

    fn pixel(&self, point: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| (point[axis] - self.centre[axis]) * self.pixels_per_metre + PANEL[axis] as f32 / 2.0)
    }

    fn point(&self, pixel: [usize; 2]) -> [f32; 2] {
        [0, 1].map(|axis| {
            (pixel[axis] as f32 + 0.5 - PANEL[axis] as f32 / 2.0) / self.pixels_per_metre + self.centre[axis]
        })
    }
}

fn mix(from: Color, to: Color, share: f32) -> Color {
    std::array::from_fn(|at| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share) as u8)
}

struct Canvas {
    width: usize,
    pixels: Vec<Color>,
}

impl Canvas {
    fn panel(&mut self, corner: [usize; 2], view: &View, world: &World, moment: &Moment, fallen: &[Dot]) {
        let content = world.content();
        for (x, y) in (0..PANEL[1]).flat_map(|y| (0..PANEL[0]).map(move |x| (x, y))) {
            self.pixels[(corner[1] + y) * self.width + corner[0] + x] =
                match content.ground().map_or(Cell::OPEN, |ground| ground.cell_at(view.point([x, y]))) {
                    Cell::OPEN => GRASS,
                    Cell::WALL => [96, 94, 90],
                    Cell::WATER => [160, 204, 222],
                    _ => [200, 216, 170],
                };
        }
        let colors: Vec<Color> = content.teams().map(|team| team.1).collect();
        let radius = |dot: &Dot| content.unit_radius(dot.unit.into()).unwrap_or(0.4) * view.pixels_per_metre;
        for dot in fallen {
            self.disc(
                corner,
                view.pixel(dot.at),
                radius(dot),
                mix(colors[usize::from(dot.team)], [190, 184, 170], 0.82),
            );
        }
        for dot in &moment.living {
            // Unit types take turns at being darker, so that archers stand out from swordsmen.
            let shade = if content.units().len() > 2 && dot.unit % 2 == 0 { 0.35 } else { 0.0 };
            self.disc(corner, view.pixel(dot.at), radius(dot), mix(colors[usize::from(dot.team)], [0; 3], shade));
        }
        let mut pen = [corner[0], corner[1] - CAPTION + 5];
        let end = corner[0] + PANEL[0];
        self.write(&mut pen, end, &format!("{:.0} s", moment.tick as f32 / content.tick_rate() as f32), GRASS);
        for (team, (name, color)) in content.teams().enumerate() {
            let count = moment.living.iter().filter(|dot| usize::from(dot.team) == team).count();
            self.write(&mut pen, end, &format!("  {name} {count}"), mix(color, GRASS, 0.3));
        }
    }

    fn disc(&mut self, corner: [usize; 2], centre: [f32; 2], radius: f32, color: Color) {
        let radius = radius.clamp(0.6, 1e3);
        let span = |axis: usize| {
            (centre[axis] - radius - 1.0) as usize..((centre[axis] + radius + 1.0) as usize).min(PANEL[axis])
        };
        for (x, y) in span(1).flat_map(|y| span(0).map(move |x| (x, y))) {
            let [dx, dy] = [x as f32 + 0.5 - centre[0], y as f32 + 0.5 - centre[1]];
            let pixel = &mut self.pixels[(corner[1] + y) * self.width + corner[0] + x];
            *pixel = mix(*pixel, color, (radius + 0.5 - (dx * dx + dy * dy).sqrt()).clamp(0.0, 1.0));
        }
    }

    /// Writes at twice the font's size, as far as `end`.
    fn write(&mut self, pen: &mut [usize; 2], end: usize, text: &str, color: Color) {
        for letter in text.chars().take((end - pen[0]) / 16) {
            let rows = BASIC_FONTS.get(letter).or(LATIN_FONTS.get(letter)).or(BASIC_FONTS.get('?')).unwrap_or_default();
            for (x, y) in (0..16 * 16).map(|at| (at % 16, at / 16)).filter(|(x, y)| rows[y / 2] >> (x / 2) & 1 != 0) {
                self.pixels[(pen[1] + y) * self.width + pen[0] + x] = color;
            }
            pen[0] += 16;
        }
    }
}
