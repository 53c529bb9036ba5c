//! A PNG of a scenario at six moments.

use crate::canvas::Canvas;
use crate::scene::{CAPTION, PAPER, Scene};
use crate::story::Story;
use anyhow::Result;
use throng::World;

const COLUMNS: usize = 3;
const PANELS: usize = 6;
const PANEL: [usize; 2] = [640, 490];
const GAP: usize = 6;

pub fn story() -> Story {
    Story::new(3 * PANELS, 1)
}

pub fn png(mut story: Story, world: &World) -> Result<Vec<u8>> {
    story.end(world);
    let scene = Scene::new(world.content(), &story, PANEL);
    let size = [COLUMNS * (PANEL[0] + GAP) + GAP, PANELS / COLUMNS * (PANEL[1] + CAPTION + GAP)];
    let mut canvas = Canvas::new(size, PAPER);
    for panel in 0..PANELS {
        let moment = &story.moments[(panel * (story.moments.len() - 1) + PANELS / 2 - 1) / (PANELS - 1)];
        let corner = [GAP + panel % COLUMNS * (PANEL[0] + GAP), panel / COLUMNS * (PANEL[1] + CAPTION + GAP)];
        canvas.paste(&scene.draw(moment), corner);
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0] as u32, size[1] as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(canvas.pixels.as_flattened())?;
    Ok(bytes)
}
