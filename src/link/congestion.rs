//! How many packets may be on their way, and how many may leave in one frame.
//!
//! Halving the window at each loss, as TCP does, would leave it at about nine packets on a line that loses 2% at random.
//! So the line is judged once a round trip. It is congested if a queue has built up, or if it loses clearly more than
//! it usually does. The window then drops to just under what the line delivered. The round after that cannot be
//! congested by us, so it shows the line's usual loss and round trip. The window grows again, slowly at first.
//!
//! Constants with no other source were tuned on the lines of `tests/suite/joining.rs`.

/// The most that leaves in one frame. Linux's default socket buffer holds 92 packets of 1,200 bytes.
const BURST_PACKETS: usize = 80;
const BURST_BYTES: usize = 96_000;
/// Packets. The largest window is a burst in each frame of a round trip of 0.8 s, at 60 frames a second.
const SMALLEST_WINDOW: f64 = 4.0;
pub(super) const LARGEST_WINDOW: f64 = 4096.0;
/// Seconds of extra delay that show a queue. It is more than a frame at 30 Hz, by which a round trip varies anyway.
const QUEUE_SECONDS: f64 = 0.04;
/// The share of packets, beyond the usual, whose loss shows congestion.
const EXTRA_LOSS: f64 = 0.03;
/// The largest share of lost packets that is put down to the line itself.
const MOST_USUAL_LOSS: f64 = 0.4;
/// The share of what the line delivered that the window drops to, so that its queue drains.
const BACK_OFF: f64 = 0.85;
/// The share by which the window grows in a round: at the start, and right after a back-off.
const FASTEST_GROWTH: f64 = 1.0;
const SLOWEST_GROWTH: f64 = 1.0 / 32.0;
/// The factor by which growth speeds up with each round that shows no congestion.
const ACCELERATION: f64 = 1.25;
/// A window is spread over a little less than a round trip, so that pacing never holds it back. From RFC 9002.
const PACING_GAIN: f64 = 1.25;

/// What was seen from some moment until a packet that left after it had arrived.
struct Round {
    start: f64,
    /// Packets that arrived, whenever they were sent.
    delivered: f64,
    /// Of the packets that were sent since the last back-off: how many arrived, how many were lost, and the shortest
    /// and the latest round trip.
    arrived: f64,
    lost: f64,
    shortest: f64,
    latest: f64,
    /// Whether there was more to send than was allowed.
    held_back: bool,
    complete: bool,
}

impl Round {
    fn new(start: f64) -> Self {
        Self {
            start,
            delivered: 0.0,
            arrived: 0.0,
            lost: 0.0,
            shortest: f64::INFINITY,
            latest: 0.0,
            held_back: false,
            complete: false,
        }
    }

    fn loss(&self) -> f64 {
        self.lost / (self.lost + self.arrived)
    }
}

pub(super) struct Congestion {
    /// Packets that may be on their way.
    window: f64,
    /// The most packets of one frame, which is also the first window. A large order leaves at once.
    burst: f64,
    /// Packets that may still leave in this frame.
    credit: f64,
    growth: f64,
    /// The round trip with no queue, in seconds, and the share of packets that are lost with no congestion.
    usual_round_trip: f64,
    usual_loss: f64,
    /// Packets a second that the round before this one delivered.
    earlier_rate: f64,
    backed_off_at: f64,
    /// Whether the next round shows what is usual.
    relearning: bool,
    /// Whether nothing has been held back for a whole round.
    resting: bool,
    round: Round,
}

impl Congestion {
    pub fn new(packet_bytes: usize) -> Self {
        let burst = (BURST_BYTES / packet_bytes).clamp(1, BURST_PACKETS) as f64;
        Self {
            window: burst.max(SMALLEST_WINDOW),
            burst,
            credit: burst,
            growth: FASTEST_GROWTH,
            usual_round_trip: f64::INFINITY,
            usual_loss: 0.0,
            earlier_rate: 0.0,
            backed_off_at: f64::NEG_INFINITY,
            relearning: false,
            resting: true,
            round: Round::new(0.0),
        }
    }

    /// Whether a packet may leave while `in_flight` others are on their way.
    pub fn allows(&self, in_flight: usize) -> bool {
        self.credit >= 1.0 && (in_flight as f64) < self.window
    }

    pub fn note_sent(&mut self) {
        self.credit -= 1.0;
    }

    pub fn note_arrival(&mut self, sent_at: f64) {
        self.round.delivered += 1.0;
        self.round.complete |= sent_at >= self.round.start;
        if sent_at >= self.backed_off_at {
            self.round.arrived += 1.0;
        }
    }

    pub fn note_round_trip(&mut self, sent_at: f64, now: f64) {
        if sent_at >= self.backed_off_at {
            self.round.latest = now - sent_at;
            self.round.shortest = self.round.shortest.min(self.round.latest);
        }
    }

    pub fn note_loss(&mut self, sent_at: f64) {
        if sent_at >= self.backed_off_at {
            self.round.lost += 1.0;
        }
    }

    /// Starts a frame, `seconds` after the last. `held_back` is whether that one left something unsent.
    pub fn start_frame(&mut self, now: f64, seconds: f64, round_trip: f64, held_back: bool) {
        if held_back && self.resting {
            // What was seen while there was little to send says nothing about what the line can carry.
            self.round = Round::new(now - seconds);
        }
        self.resting &= !held_back;
        self.round.held_back |= held_back;
        if self.round.complete {
            self.end_round(now);
        }
        let earned = PACING_GAIN * self.window * seconds / round_trip;
        // What a full window left unused must not be saved up into a burst.
        let most = if held_back { earned + 1.0 } else { self.burst };
        self.credit = (self.credit + earned).min(most).min(self.burst);
    }

    fn end_round(&mut self, now: f64) {
        let round = std::mem::replace(&mut self.round, Round::new(now));
        let rate = round.delivered / (now - round.start);
        // One round may have met an outage, or a long frame.
        let recent_rate = rate.max(std::mem::replace(&mut self.earlier_rate, rate));
        if !round.held_back {
            self.rest(&round);
        } else if round.start > self.backed_off_at {
            self.learn(&round);
            if self.is_congested(&round) {
                self.back_off(recent_rate, now);
            } else if round.latest <= self.usual_round_trip + QUEUE_SECONDS {
                self.window = (self.window * (1.0 + self.growth)).min(LARGEST_WINDOW);
                self.growth = (self.growth * ACCELERATION).min(FASTEST_GROWTH);
            }
        }
    }

    /// A window that is not used says nothing about the line, so it goes back towards the first one, as in RFC 2861.
    fn rest(&mut self, round: &Round) {
        self.resting = true;
        let first = self.burst.max(SMALLEST_WINDOW);
        self.window = (self.window / 2.0).max(first).min(self.window + 1.0);
        self.growth = (self.growth * ACCELERATION).min(FASTEST_GROWTH);
        self.usual_round_trip = self.usual_round_trip.min(round.shortest);
    }

    fn learn(&mut self, round: &Round) {
        let relearning = std::mem::take(&mut self.relearning);
        if round.shortest < self.usual_round_trip || (relearning && round.shortest.is_finite()) {
            self.usual_round_trip = round.shortest;
        }
        if relearning {
            self.usual_loss = f64::midpoint(self.usual_loss, round.loss()).min(MOST_USUAL_LOSS);
        }
    }

    fn is_congested(&self, round: &Round) -> bool {
        let queued = round.shortest.is_finite() && round.shortest > self.usual_round_trip + QUEUE_SECONDS;
        let tolerated = (self.usual_loss + EXTRA_LOSS) * (round.arrived + round.lost);
        // A count of random losses strays from its mean by about the mean's square root.
        queued || round.lost > tolerated + 2.0 * tolerated.sqrt() + 1.0
    }

    /// `rate` is the packets a second that the line delivers.
    fn back_off(&mut self, rate: f64, now: f64) {
        let carried = rate * self.usual_round_trip / (1.0 - self.usual_loss);
        self.window = (BACK_OFF * carried.min(self.window)).max(SMALLEST_WINDOW);
        self.growth = SLOWEST_GROWTH;
        self.backed_off_at = now;
        self.relearning = true;
    }
}
