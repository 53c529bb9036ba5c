//! Collects what the referee finds in `throng run`.

use crate::output::plain;
use std::fmt::Write;
use throng::{Fault, World};

/// So many findings of each fault are shown.
const SHOWN: usize = 5;

#[derive(Default)]
pub struct Findings {
    /// By fault: how many there have been, and the first few.
    faults: std::collections::BTreeMap<Fault, (usize, Vec<String>)>,
}

impl Findings {
    /// Takes down those of the tick that has just run.
    pub fn note(&mut self, world: &World) {
        for (fault, reason) in world.events().filter_map(|event| Some((Fault::of(&event)?, event.name))) {
            let (count, first) = self.faults.entry(fault).or_default();
            *count += 1;
            first.extend((first.len() < SHOWN).then(|| reason.to_owned()));
        }
    }

    pub fn count(&self) -> usize {
        self.faults.values().map(|(count, _)| count).sum()
    }

    pub fn json(&self) -> serde_json::Value {
        let entry = |(fault, (count, first)): (&Fault, &(usize, Vec<String>))| serde_json::json!({ "fault": *fault as u32, "count": count, "first": first });
        self.faults.iter().map(entry).collect()
    }

    /// Its lines of the report.
    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = match self.count() {
            0 => "referee   found nothing\n".into(),
            1 => "referee   1 finding\n".into(),
            count => format!("referee   {count} findings\n"),
        };
        for (count, first) in self.faults.values() {
            for reason in first {
                writeln!(text, "            {}", plain(reason))?;
            }
            if *count > first.len() {
                writeln!(text, "            and {} more of that kind", count - first.len())?;
            }
        }
        Ok(text)
    }
}
