//! Pixels, and the few things that are drawn on them.

use font8x8::{BASIC_FONTS, LATIN_FONTS, UnicodeFonts};

pub type Color = [u8; 3];

pub fn mix(from: Color, to: Color, share: f32) -> Color {
    let channel = |at: usize| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share) as u8;
    [channel(0), channel(1), channel(2)]
}

#[derive(Clone)]
pub struct Canvas {
    pub size: [usize; 2],
    pub pixels: Vec<Color>,
}

impl Canvas {
    pub fn new(size: [usize; 2], color: Color) -> Self {
        Self { size, pixels: vec![color; size[0] * size[1]] }
    }

    pub fn paste(&mut self, other: &Self, corner: [usize; 2]) {
        for (y, row) in other.pixels.chunks(other.size[0]).enumerate() {
            self.pixels[(corner[1] + y) * self.size[0] + corner[0]..][..row.len()].copy_from_slice(row);
        }
    }

    /// Paints a shape that reaches so far from its centre. `depth` gives how far inside it an offset from there is.
    pub fn fill(&mut self, centre: [f32; 2], reach: f32, color: Color, opacity: f32, depth: impl Fn(f32, f32) -> f32) {
        let span = |axis: usize| {
            (centre[axis] - reach - 1.0) as usize..((centre[axis] + reach + 1.0) as usize).min(self.size[axis])
        };
        for y in span(1) {
            for x in span(0) {
                let cover = depth(x as f32 + 0.5 - centre[0], y as f32 + 0.5 - centre[1]) + 0.5;
                if cover > 0.0 {
                    let pixel = &mut self.pixels[y * self.size[0] + x];
                    *pixel = mix(*pixel, color, opacity * cover.clamp(0.0, 1.0));
                }
            }
        }
    }

    pub fn disc(&mut self, centre: [f32; 2], radius: f32, color: Color, opacity: f32) {
        let radius = radius.clamp(0.6, 1e4);
        self.fill(centre, radius, color, opacity, |x, y| radius - (x * x + y * y).sqrt());
    }

    pub fn line(&mut self, from: [f32; 2], to: [f32; 2], width: f32, color: Color) {
        let steps = ((to[0] - from[0]).abs() + (to[1] - from[1]).abs()).clamp(1.0, 4000.0) as usize;
        for share in (0..=steps).map(|step| step as f32 / steps as f32) {
            self.disc([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share), 0.5 * width, color, 1.0);
        }
    }

    /// Writes at twice the font's size, as far as there is room.
    pub fn write(&mut self, pen: &mut [usize; 2], text: &str, color: Color) {
        for letter in text.chars().take((self.size[0] - pen[0]) / 16) {
            let rows = BASIC_FONTS.get(letter).or(LATIN_FONTS.get(letter)).or(BASIC_FONTS.get('?')).unwrap_or_default();
            for (x, y) in (0..16 * 16).map(|at| (at % 16, at / 16)).filter(|(x, y)| rows[y / 2] >> (x / 2) & 1 != 0) {
                self.pixels[(pen[1] + y) * self.size[0] + pen[0] + x] = color;
            }
            pen[0] += 16;
        }
    }
}
