//! A user's crate, which depends on Throng's git URL. It plays the first 100 ticks of what siege.c does.

fn main() -> throng::Result<()> {
    let mut options = throng::LoadOptions::default();
    options.agents = Some(600);
    let content = throng::Content::load_from(&throng::files::Disk, "builtin:siege.toml", &options)?;
    let mut world = throng::World::new(&content, &Default::default())?;
    (0..100).for_each(|_| world.step());
    println!("checksum {:016x}", world.checksum());
    Ok(())
}
