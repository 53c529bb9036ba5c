//! A user's crate, which depends on Throng's git URL.

fn main() -> throng::Result<()> {
    let mut world = throng::World::new(&throng::Content::load("builtin:battle.toml")?, &Default::default())?;
    (0..30).for_each(|_| world.step());
    println!("checksum {:016x}", world.checksum());
    Ok(())
}
