//! What multiplayer costs, beside the tick of the same world.

use crate::crowd::{builtin, world};
use crate::median;
use crate::network::Conditions;
use crate::served::Game;
use throng::lockstep::{Session, SessionOptions};
use throng::{Command, Selection, World};

const FRAME: f64 = 1.0 / 30.0;

/// The seconds that this thread has run. Unlike the wall clock, they leave out the turns of whatever else the machine runs.
#[cfg(unix)]
#[allow(unsafe_code)]
fn thread_seconds() -> f64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `now`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    now.tv_sec as f64 + now.tv_nsec as f64 / 1e9
}

/// Here the wall clock stands in.
#[cfg(not(unix))]
fn thread_seconds() -> f64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_secs_f64()
}

/// Milliseconds of this thread.
fn time<R>(work: impl FnOnce() -> R) -> f64 {
    let start = thread_seconds();
    std::hint::black_box(work());
    (thread_seconds() - start) * 1e3
}

struct Peer {
    session: Session,
    world: World,
}

impl Peer {
    fn new(mut world: World, options: SessionOptions) -> Self {
        Self { session: Session::new(&mut world, options).unwrap(), world }
    }

    /// Takes the other's packets, and gives its own.
    fn frame(&mut self, frame: usize, from: u32, packets: &[Vec<u8>]) -> Vec<Vec<u8>> {
        packets.iter().for_each(|packet| self.session.receive(from, packet).unwrap());
        self.session.update(&mut self.world, frame as f64 * FRAME).unwrap();
        self.session.step(&mut self.world).unwrap();
        std::iter::from_fn(|| self.session.next_packet()).map(|(_, packet)| packet).collect()
    }
}

/// A melee in which all have found their foes.
fn melee(agents: usize) -> World {
    let mut world = world(&builtin("melee", Some(agents)));
    (0..90).for_each(|_| world.step());
    world
}

pub fn sessions() {
    let (tick, worst): (Vec<_>, Vec<_>) = (0..5).map(|_| late_join()).unzip();
    let (tick, worst) = (median(tick), median(worst));
    println!(
        "a late join at 20,000: the leader's worst frame is {:.1} ticks ({tick:.2} ms) longer",
        worst / tick - 1.0
    );
    rollback("melee", melee(10_000));
    let mut battle = world(&builtin("battle", Some(10_000)));
    (0..900).for_each(|_| battle.step());
    rollback("battle", battle);
}

/// The milliseconds of the leader's usual frame, and of its worst while a guest joins.
fn late_join() -> (f64, f64) {
    let mut leader = Peer::new(melee(20_000), SessionOptions::new(0, 1));
    let usual = median(Vec::from_iter((0..31).map(|_| time(|| leader.frame(0, 1, &[])))));
    let mut guest = Peer::new(world(leader.world.content()), SessionOptions::new(1, 1));
    let (mut up, mut down, mut worst) = (Vec::new(), Vec::new(), 0.0f64);
    for frame in 1.. {
        worst = worst.max(time(|| down = leader.frame(frame, 1, &up)));
        up = guest.frame(frame, 0, &down);
        if guest.world.tick() > 0 {
            break;
        }
        // The snapshot is written beside the frames, in real time.
        std::thread::sleep(std::time::Duration::from_secs_f64(FRAME));
    }
    (usual, worst)
}

/// The leader gives an order in every tick, so each of the guest's steps rolls back as far as it has predicted.
fn rollback(name: &str, start: World) {
    /// Frames that a packet takes each way.
    const DELAY: usize = 5;
    let mut leader = Peer::new(start, SessionOptions::new(0, 2));
    let mut options = SessionOptions::new(1, 2);
    // It keeps one in hand, for a turn that comes late.
    options.prediction_ticks = 9;
    let mut guest = Peer::new(world(leader.world.content()), options);
    let (mut up, mut down) = (vec![Vec::new(); DELAY], vec![Vec::new(); DELAY]);
    let (mut ticks, mut frames) = (Vec::new(), Vec::new());
    for frame in 0..200 {
        leader.session.submit(vec![Command::Custom { tag: 0, agents: Selection::none(), bytes: vec![] }]).unwrap();
        let tick = time(|| down.push(leader.frame(frame, 1, &up[frame])));
        let was_ahead = guest.session.predicted_ticks();
        let spent = time(|| up.push(guest.frame(frame, 0, &down[frame])));
        if was_ahead == 8 {
            ticks.push(tick);
            frames.push(spent);
        }
        while guest.session.ready_ticks() > options.input_delay as usize {
            guest.session.step(&mut guest.world).unwrap();
        }
    }
    let (count, tick, frame) = (frames.len(), median(ticks), median(frames));
    println!(
        "{name} of 10,000: a step that rolls back by 8 ticks: {:.1} ticks ({tick:.2} ms), or {:.0}% of a frame at 60 Hz (the median of {count})",
        frame / tick,
        100.0 * frame / (1e3 / 60.0)
    );
}

/// 64 clients, of whom four are measured. The others only confirm what they get.
pub fn server() {
    for (scenario, ticks, loss) in [("melee", 90, 0.0), ("melee", 90, 0.05), ("battle", 900, 0.05)] {
        let mut world = world(&builtin(scenario, Some(20_000)));
        (0..ticks).for_each(|_| world.step());
        let mut game = Game::watching_fights(world, 64, Conditions::new(0.1, loss));
        game.seats[4..].iter_mut().for_each(|seat| seat.steps = false);
        game.clock = thread_seconds;
        let figures = game.measure(10.0);
        let mean = |times: &[f64]| 1e3 * times.iter().sum::<f64>() / times.len() as f64;
        let (tick, writing) = (mean(&game.tick_seconds), mean(&game.writing_seconds));
        println!(
            "{scenario} of 20,000, at 100 ms and {:.0}% loss: a client sees {:.0}, for {:.1} KB a second, {:.1} cm off, with the right animation {:.2}% of the time, and stands still in {:.1}% of its ticks; serving all takes {:.2} of a tick ({tick:.2} ms)",
            100.0 * loss,
            figures.agents,
            figures.bytes_per_second / 1e3,
            100.0 * figures.metres_off,
            100.0 * figures.right_animation,
            100.0 * figures.stalled,
            writing / tick
        );
    }
}
