//! An animated GIF of a scenario. One that lasts over half a minute is sped up.

use crate::canvas::{Canvas, Color};
use crate::scene::Scene;
use crate::story::Story;
use anyhow::{Result, ensure};
use throng::World;

const SIZE: [usize; 2] = [960, 700];
const MOST_FRAMES: usize = 320;
const FRAMES_A_SECOND: u32 = 10;
/// The index of a pixel that is as it was in the frame before.
const UNCHANGED: u8 = 255;
/// Frames that the colours are chosen from.
const SAMPLES: usize = 4;

pub fn check_name(path: &str) -> Result<()> {
    ensure!(path.to_lowercase().ends_with(".gif"), "--movie writes a GIF, so {path} should end in .gif");
    Ok(())
}

pub fn story(world: &World) -> Story {
    Story::new(MOST_FRAMES, (world.content().tick_rate() / FRAMES_A_SECOND).max(1).into())
}

/// The commonest colours of some frames.
struct Palette {
    colors: Vec<Color>,
    /// By shade: the nearest of them, once it has been asked for.
    nearest: Vec<Option<u8>>,
}

/// The high five bits of each channel.
fn shade([red, green, blue]: Color) -> usize {
    usize::from(red >> 3) << 10 | usize::from(green >> 3) << 5 | usize::from(blue >> 3)
}

impl Palette {
    fn of(frames: impl Iterator<Item = Canvas>) -> Self {
        let mut counts = vec![(0usize, [0; 3]); 1 << 15];
        for pixel in frames.flat_map(|frame| frame.pixels) {
            let (count, color) = &mut counts[shade(pixel)];
            *color = if *count == 0 { pixel } else { *color };
            *count += 1;
        }
        counts.sort_by_key(|entry| std::cmp::Reverse(entry.0));
        let colors = counts.iter().take(UNCHANGED.into()).map(|entry| entry.1).collect();
        Self { colors, nearest: vec![None; 1 << 15] }
    }

    fn index(&mut self, color: Color) -> u8 {
        let distance = |other: Color| (0..3).map(|at| u32::from(other[at].abs_diff(color[at])).pow(2)).sum::<u32>();
        let nearest = || (0..UNCHANGED).min_by_key(|&index| distance(self.colors[usize::from(index)])).unwrap_or(0);
        *self.nearest[shade(color)].get_or_insert_with(nearest)
    }
}

pub fn gif(mut story: Story, world: &World) -> Result<Vec<u8>> {
    story.end(world);
    let scene = Scene::new(world.content(), &story, SIZE);
    let samples = story.moments.iter().step_by(story.moments.len().div_ceil(SAMPLES));
    let mut palette = Palette::of(samples.map(|moment| scene.draw(moment)));
    let seconds = story.interval as f32 / world.content().tick_rate() as f32;
    let delay = (100.0 * seconds).round().clamp(2.0, 100.0 / FRAMES_A_SECOND as f32) as u16;

    let (mut bytes, mut before) = (Vec::new(), Vec::<Color>::new());
    let [width, height] = [SIZE[0], SIZE[1] + crate::scene::CAPTION].map(|side| side as u16);
    let mut encoder = gif::Encoder::new(&mut bytes, width, height, palette.colors.as_flattened())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for moment in &story.moments {
        let pixels = scene.draw(moment).pixels;
        let mut indices = vec![UNCHANGED; pixels.len()];
        for (y, row) in pixels.chunks(SIZE[0]).enumerate() {
            let old = before.get(y * SIZE[0]..(y + 1) * SIZE[0]);
            if old.is_some_and(|old| old.as_flattened() == row.as_flattened()) {
                continue;
            }
            for (x, &color) in row.iter().enumerate().filter(|&(x, &color)| old.is_none_or(|old| old[x] != color)) {
                indices[y * SIZE[0] + x] = palette.index(color);
            }
        }
        let frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(UNCHANGED));
        encoder.write_frame(&gif::Frame { delay, dispose: gif::DisposalMethod::Keep, ..frame })?;
        before = pixels;
    }
    encoder.into_inner()?;
    Ok(bytes)
}
