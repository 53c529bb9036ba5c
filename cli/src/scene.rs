//! Draws a moment of a scenario from above.
//!
//! Higher ground is darker and casts a shadow, and a floor with another under it is planked. Those who walk under a floor
//! show through it faintly, and flyers have shadows.

use crate::canvas::{Canvas, Color, mix};
use crate::story::{Dot, Moment, Story};
use throng::Content;
use throng::nav::{Cell, Shape, Surface};

pub const PAPER: Color = [30, 32, 36];
/// The height of the line of text over a scene.
pub const CAPTION: usize = 26;
const GRASS: Color = [236, 234, 220];
const HEIGHTS: Color = [168, 146, 108];
const PLANKS: Color = [196, 160, 112];
const LINK: Color = [24, 140, 70];
const BLACK: Color = [0; 3];
/// Metres of height that make an edge, and that put an agent under a floor or in the air.
const STOREY: f32 = 1.0;
/// A ground whose sides are no longer than so many metres is shown whole. An agent is still several pixels wide.
const SMALL_GROUND: f32 = 64.0;

pub struct Scene<'a> {
    content: &'a Content,
    story: &'a Story,
    size: [usize; 2],
    centre: [f32; 2],
    pixels_per_metre: f32,
    ground: Canvas,
}

/// What is seen of the ground at a pixel.
#[derive(Clone, Copy)]
struct Top {
    cell: Cell,
    height: f32,
    is_upper: bool,
}

/// The low and the high corner of the ground, if that is small.
fn corners_of_small_ground(content: &Content) -> Option<[[f32; 3]; 2]> {
    let ground = content.ground()?;
    let [width, depth] = ground.size().map(|cells| cells as f32 * ground.cell_size());
    let [x, z] = ground.origin();
    (width <= SMALL_GROUND && depth <= SMALL_GROUND).then_some([[x, 0.0, z], [x + width, 0.0, z + depth]])
}

impl<'a> Scene<'a> {
    /// It shows all the places where anyone has been, and the whole of a small ground.
    pub fn new(content: &'a Content, story: &'a Story, size: [usize; 2]) -> Self {
        let margin = if content.ground().is_some() { 8.0 } else { 4.0 };
        let corners = corners_of_small_ground(content);
        let points = || story.dots().map(|dot| dot.position).chain(corners.into_iter().flatten());
        let bounds = [0, 2].map(|axis| {
            let along = || points().map(|point| point[axis]);
            [along().min_by(f32::total_cmp), along().max_by(f32::total_cmp)].map(Option::unwrap_or_default)
        });
        let [across, down] = [0, 1].map(|axis| size[axis] as f32 / (bounds[axis][1] - bounds[axis][0] + margin));
        let mut scene = Self {
            content,
            story,
            size,
            centre: bounds.map(|[low, high]| low.midpoint(high)),
            pixels_per_metre: if across < down { across } else { down },
            ground: Canvas::new(size, GRASS),
        };
        scene.draw_ground();
        scene
    }

    fn pixel(&self, [x, _, z]: [f32; 3]) -> [f32; 2] {
        [(0, x), (1, z)]
            .map(|(axis, at)| (at - self.centre[axis]) * self.pixels_per_metre + self.size[axis] as f32 / 2.0)
    }

    fn top(&self, place: [f32; 2]) -> Top {
        let surfaces = self.content.ground().and_then(|ground| ground.surfaces_at(place).enumerate().last());
        let top = |(floor, Surface { height, cell, .. })| Top { cell, height, is_upper: floor > 0 };
        surfaces.map_or(Top { cell: Cell::OPEN, height: 0.0, is_upper: false }, top)
    }

    fn draw_ground(&mut self) {
        let Some(ground) = self.content.ground() else { return };
        let [width, _] = self.size;
        let place = |at: usize| {
            let offset =
                |axis: usize, pixel: usize| (pixel as f32 + 0.5 - self.size[axis] as f32 / 2.0) / self.pixels_per_metre;
            [self.centre[0] + offset(0, at % width), self.centre[1] + offset(1, at / width)]
        };
        let tops: Vec<Top> = (0..self.ground.pixels.len()).map(|at| self.top(place(at))).collect();
        let heights = || tops.iter().filter(|top| top.cell != Cell::WALL).map(|top| top.height);
        let [low, high] =
            [heights().min_by(f32::total_cmp), heights().max_by(f32::total_cmp)].map(Option::unwrap_or_default);
        for (at, top) in tops.iter().enumerate() {
            let level = (top.height - low) / (high - low).clamp(4.0, f32::MAX);
            let mut color = match top.cell {
                Cell::WALL if top.height.is_finite() => [140, 136, 128],
                Cell::WALL => [96, 94, 90],
                Cell::WATER => [160, 204, 222],
                Cell::OPEN => mix(GRASS, HEIGHTS, 0.8 * level),
                other => mix(kind_color(other), HEIGHTS, 0.5 * level),
            };
            if top.is_upper {
                color = mix(color, PLANKS, if (at % width + at / width) % 8 < 4 { 0.6 } else { 0.4 });
            }
            // The light comes from the top left.
            let rise = |pixels: usize| {
                let other = tops.get(at.wrapping_sub(pixels * (width + 1))).filter(|other| other.height.is_finite());
                other.filter(|_| top.height.is_finite()).map_or(0.0, |other| other.height - top.height)
            };
            let slope = rise(1) * self.pixels_per_metre;
            let shade = match () {
                () if rise(1).abs() > 0.5 * STOREY && slope.abs() > 3.0 => 0.5,
                () if rise(4) > STOREY && rise(4) * self.pixels_per_metre > 8.0 => 0.22,
                () => 0.2 * slope.clamp(0.0, 1.0),
            };
            self.ground.pixels[at] = mix(color, BLACK, shade);
        }
        for link in ground.links() {
            let [from, to] = link.ends.map(|end| self.pixel(end));
            self.ground.line(from, to, (0.6 * self.pixels_per_metre).clamp(1.5, 5.0), LINK);
        }
    }

    /// It has the caption above it.
    pub fn draw(&self, moment: &Moment) -> Canvas {
        let mut view = self.ground.clone();
        let colors: Vec<Color> = self.content.teams().map(|team| team.1).collect();
        for dot in &self.story.fallen[..moment.fallen] {
            self.body(&mut view, dot, mix(colors[usize::from(dot.team)], [190, 184, 170], 0.82), 1.0);
        }
        for dot in &moment.living {
            // Unit types take turns at being darker, so that archers stand out from swordsmen.
            let shade = if self.content.units().len() > 2 && dot.unit % 2 == 0 { 0.35 } else { 0.0 };
            let color = mix(colors[usize::from(dot.team)], BLACK, shade);
            let top = self.top([dot.position[0], dot.position[2]]);
            let above = dot.position[1] - if top.height.is_finite() { top.height } else { 0.0 };
            if above > STOREY {
                let offset = (0.2 * above * self.pixels_per_metre).clamp(1.5, 12.0);
                view.disc(self.pixel(dot.position).map(|at| at + offset), self.radius(dot), BLACK, 0.3);
            }
            self.body(&mut view, dot, color, if top.is_upper && above < -STOREY { 0.3 } else { 1.0 });
        }
        for &missile in &moment.missiles {
            view.disc(self.pixel(missile), 0.12 * self.pixels_per_metre, BLACK, 0.8);
        }
        let mut canvas = Canvas::new([self.size[0], self.size[1] + CAPTION], PAPER);
        canvas.paste(&view, [0, CAPTION]);
        let pen = &mut [0, 5];
        canvas.write(pen, &format!("{:.0} s", moment.tick as f32 / self.content.tick_rate() as f32), GRASS);
        for (team, (name, color)) in self.content.teams().enumerate() {
            let count = moment.living.iter().filter(|dot| usize::from(dot.team) == team).count();
            canvas.write(pen, &format!("  {name} {count}"), mix(color, GRASS, 0.3));
        }
        canvas
    }

    fn radius(&self, dot: &Dot) -> f32 {
        self.content.unit_radius(dot.unit.into()).unwrap_or(0.4) * self.pixels_per_metre
    }

    fn body(&self, view: &mut Canvas, dot: &Dot, color: Color, opacity: f32) {
        let (centre, radius) = (self.pixel(dot.position), self.radius(dot));
        let Ok(Some(Shape::Box { size, .. })) = self.content.unit_footprint(dot.unit.into()) else {
            view.disc(centre, radius, color, opacity);
            return;
        };
        let (sine, cosine) = (f64::from(dot.yaw).sin() as f32, f64::from(dot.yaw).cos() as f32);
        for (color, inset) in [(mix(color, BLACK, 0.4), 0.0), (color, 1.0)] {
            let [across, along] = size.map(|side| 0.5 * side * self.pixels_per_metre - inset);
            view.fill(centre, radius, color, opacity, |x, z| {
                let depths = [across - (x * cosine - z * sine).abs(), along - (x * sine + z * cosine).abs()];
                if depths[0] < depths[1] { depths[0] } else { depths[1] }
            });
        }
    }
}

/// Dear ground is green. The content's own kinds, which count down from 253, take turns at some other colours.
fn kind_color(cell: Cell) -> Color {
    const OWN: [Color; 4] = [[214, 200, 176], [170, 196, 160], [206, 206, 214], [222, 208, 150]];
    if cell.to_byte() < 128 { [200, 216, 170] } else { OWN[usize::from(253 - cell.to_byte()) % OWN.len()] }
}
