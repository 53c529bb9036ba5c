//! One direction of a simulated network, on a simulated clock.

use crate::support::Dice;

/// The packets of 1,200 bytes that Linux's default socket buffer holds: 212,992 bytes, at 2,304 for each.
const SOCKET_PACKETS: usize = 92;

/// What a line is like.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// Seconds.
    pub round_trip: f64,
    /// The most seconds by which a packet is late, at random. It reorders them.
    pub jitter: f64,
    /// The share of packets that are lost at random.
    pub loss: f64,
    /// The slowest hop, and the packets that may wait for it.
    pub bytes_per_second: f64,
    pub queue_packets: usize,
}

impl Conditions {
    /// A line with no slow hop.
    pub fn new(round_trip: f64, loss: f64) -> Self {
        Self { round_trip, jitter: 0.0, loss, bytes_per_second: f64::INFINITY, queue_packets: usize::MAX }
    }

    pub fn through(self, megabits_per_second: f64, queue_packets: usize) -> Self {
        Self { bytes_per_second: megabits_per_second * 1e6 / 8.0, queue_packets, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub bytes: usize,
    pub packets: usize,
    /// Packets that found the receiver's socket full.
    pub overflowed: usize,
    /// The seconds that packets waited for the slowest hop, added up.
    pub queued_seconds: f64,
}

pub struct Line {
    pub conditions: Conditions,
    pub traffic: Traffic,
    dice: Dice,
    /// When each packet in the queue has passed the slowest hop.
    queue: Vec<f64>,
    /// When each packet arrives, and its bytes.
    on_the_way: Vec<(f64, Vec<u8>)>,
}

impl Line {
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        Self { conditions, traffic: Traffic::default(), dice: Dice(seed), queue: Vec::new(), on_the_way: Vec::new() }
    }

    fn chance(&mut self) -> f64 {
        self.dice.below(1_000_000) as f64 / 1e6
    }

    pub fn send(&mut self, now: f64, packet: Vec<u8>) {
        self.traffic.bytes += packet.len();
        self.traffic.packets += 1;
        self.queue.retain(|&passed| passed > now);
        if self.queue.len() >= self.conditions.queue_packets {
            return;
        }
        let turn = self.queue.last().copied().unwrap_or(now);
        let passed = turn + packet.len() as f64 / self.conditions.bytes_per_second;
        self.queue.push(passed);
        self.traffic.queued_seconds += turn - now;
        if self.chance() >= self.conditions.loss {
            let arrival = passed + self.conditions.round_trip / 2.0 + self.chance() * self.conditions.jitter;
            self.on_the_way.push((arrival, packet));
        }
    }

    /// Reads the socket, which has dropped what it had no room for.
    pub fn receive(&mut self, now: f64) -> Vec<Vec<u8>> {
        let mut arrived: Vec<_> = self.on_the_way.extract_if(.., |(arrival, _)| *arrival <= now).collect();
        arrived.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.traffic.overflowed += arrived.len().saturating_sub(SOCKET_PACKETS);
        arrived.into_iter().take(SOCKET_PACKETS).map(|(_, packet)| packet).collect()
    }
}
