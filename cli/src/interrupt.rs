//! Ctrl-C ends the program at once, except while a temporary file exists.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

struct Signals {
    /// Whether a signal ends the program as it arrives.
    fatal: Arc<AtomicBool>,
    /// The signal that has arrived, or 0.
    arrived: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { fatal: Arc::new(true.into()), arrived: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        // A signal that cannot be caught keeps its usual effect.
        if flag::register_conditional_default(signal, signals.fatal.clone()).is_ok() {
            let _ = flag::register_usize(signal, signals.arrived.clone(), signal as usize);
        }
    }
    signals
});

/// Runs `work` to its end. A request to stop that comes meanwhile takes effect afterwards.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    SIGNALS.fatal.store(false, Ordering::SeqCst);
    let result = work();
    SIGNALS.fatal.store(true, Ordering::SeqCst);
    let signal = SIGNALS.arrived.load(Ordering::SeqCst);
    if signal != 0 {
        // It fails only for a signal that it does not know.
        let _ = low_level::emulate_default_handler(signal as i32);
    }
    result
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    #[test]
    fn ctrl_c_during_deferred_work_ends_the_program_once_the_work_is_done() {
        if std::env::var_os("THRONG_TEST_INTERRUPTED").is_some() {
            deferred(|| {
                low_level::raise(SIGINT).unwrap();
                eprintln!("done");
            });
            return eprintln!("went on");
        }
        let mut itself = std::process::Command::new(std::env::current_exe().unwrap());
        let output =
            itself.args(["ctrl_c_during", "--nocapture"]).env("THRONG_TEST_INTERRUPTED", "1").output().unwrap();
        assert_eq!(output.status.signal(), Some(SIGINT));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "done\n");
    }
}
