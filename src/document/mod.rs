//! A definition file as a tree of values that remembers its lines, so that every problem is reported where it stands.
//!
//! TOML and JSON are read into the same tree. The tree is checked against the generated JSON Schema, which finds all
//! unknown keys and wrong types in one pass, and only then handed to serde.

mod check;
mod convert;
mod json;
mod property;
mod toml;

pub(crate) use property::{OneOrMany, PropertyDef};

use crate::error::error;
use crate::{Error, ErrorKind, Result};
use serde_json::Value as Json;
use std::collections::BTreeMap;

/// The path of a value in a document.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(Vec<String>);

impl Place {
    pub fn of(&self, step: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([step.to_string()]).collect())
    }

    /// A number that tells this place from others, for seeding random draws.
    pub fn site(&self) -> u32 {
        self.0.iter().fold(0, |seed, step| crate::math::hash(seed, step.as_bytes())) as u32
    }
}

/// Byte offsets of the values in one file.
type Offsets = Vec<(Place, usize)>;

/// Long arrays of numbers are not worth a place for each element.
const PLACED_NUMBERS: usize = 16;

/// The merged values of one or more files.
#[derive(Default)]
pub(crate) struct Document {
    pub value: Json,
    files: Vec<String>,
    lines: BTreeMap<Place, (usize, usize)>,
}

impl Document {
    /// Reads JSON if the text starts with a brace, and TOML otherwise.
    pub fn parse(path: &str, bytes: &[u8]) -> Result<Self> {
        let text = crate::files::text(path, bytes)?;
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |offset: usize| 1 + breaks.partition_point(|&at| at < offset);
        let mut offsets = vec![(Place::default(), 0)];
        let value = if text.trim_start().starts_with('{') || path.to_lowercase().ends_with(".json") {
            json::parse(&text, &mut offsets).map_err(|(line, message)| format!("{path}:{line}: {message}"))
        } else {
            toml::parse(&text, &mut offsets).map_err(|problems| {
                let lines =
                    problems.iter().take(Report::LIMIT).map(|(at, message)| format!("{path}:{}: {message}", line(*at)));
                lines.collect::<Vec<_>>().join("\n")
            })
        };
        let lines = offsets.into_iter().map(|(place, offset)| (place, (0, line(offset)))).collect();
        Ok(Self {
            value: value.map_err(|message| Error::new(ErrorKind::Format, message))?,
            files: vec![path.into()],
            lines,
        })
    }

    fn locate(&self, place: &Place) -> (&str, usize) {
        let found = (0..=place.0.len()).rev().find_map(|length| self.lines.get(&Place(place.0[..length].into())));
        found.map_or(("", 1), |&(file, line)| (&self.files[file], line))
    }

    /// The file in which a value was written.
    pub fn file(&self, place: &Place) -> &str {
        self.locate(place).0
    }

    /// The value's file and line, as `army.toml:14`.
    pub fn position(&self, place: &Place) -> String {
        let (file, line) = self.locate(place);
        format!("{file}:{line}")
    }

    /// Takes over the lines of everything that `other` has at or under `place`.
    pub fn adopt_lines(&mut self, other: &Self, place: &Place) {
        if self.files.last() != other.files.first() {
            self.files.extend_from_slice(&other.files);
        }
        let under = other.lines.range(place..).take_while(|(found, _)| found.0.starts_with(&place.0));
        self.lines.extend(under.map(|(found, &(_, line))| (found.clone(), (self.files.len() - 1, line))));
    }

    /// Reports all that does not fit `schema`, and drops or mends it so that later checks can still run.
    pub fn check(&mut self, schema: &Json, report: &mut Report) {
        let found = check::check(&mut self.value, schema);
        report.note_all(self, found);
    }

    /// Converts a document that has been checked. If that fails after other problems, they are the cause.
    pub fn convert<T: serde::de::DeserializeOwned>(&self, report: &mut Report) -> Option<T> {
        match convert::convert(&self.value) {
            Ok(converted) => Some(converted),
            Err(refusal) => {
                if report.is_empty() {
                    let mut problems = Problems::default();
                    problems.add(&refusal.place, error!(Format, "{refusal}"));
                    report.note_all(self, problems);
                }
                None
            }
        }
    }
}

/// Problems found while compiling one document.
#[derive(Default)]
pub(crate) struct Problems {
    found: Vec<(Option<Place>, Error)>,
    is_stored: bool,
}

impl Problems {
    /// `is_stored` says whether the document has come out of a save or a replay.
    pub fn new(is_stored: bool) -> Self {
        Self { found: Vec::new(), is_stored }
    }

    /// Notes a mistake that an earlier release let pass. What was stored with that must still open.
    pub fn forbid(&mut self, place: &Place, message: impl std::fmt::Display) {
        self.require(place, self.is_stored, message);
    }

    pub fn add(&mut self, place: &Place, error: Error) {
        if !self.is_full() {
            self.found.push((Some(place.clone()), error));
        }
    }

    /// Notes an error that does not lie in the document, and whose message names its own place.
    pub fn add_placed(&mut self, error: Error) {
        self.found.push((None, error));
    }

    /// The value of `result`, or else `None` with its error noted at `place`.
    pub fn check<T>(&mut self, place: &Place, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add(place, error)).ok()
    }

    /// `check`, for a search for names. Suggesting a name is slow, so there is no search once no more would be shown.
    pub fn look_up<T>(&mut self, place: &Place, search: impl FnOnce() -> Result<T>) -> Option<T> {
        if self.is_full() { None } else { self.check(place, search()) }
    }

    /// Notes a problem unless `holds`, which it returns.
    pub fn require(&mut self, place: &Place, holds: bool, message: impl std::fmt::Display) -> bool {
        if !holds {
            self.add(place, error!(Format, "{message}"));
        }
        holds
    }

    /// Notes each name that an earlier item of the list at `place` has too.
    pub fn require_distinct<'a>(&mut self, place: &Place, what: &str, names: impl Iterator<Item = &'a str>) {
        let mut seen = std::collections::BTreeSet::new();
        for (index, name) in names.enumerate() {
            self.require(
                &place.of(index).of("name"),
                seen.insert(name),
                format_args!("{what} {name:?} is defined twice"),
            );
        }
    }

    /// Whether there are as many problems as will be shown.
    pub fn is_full(&self) -> bool {
        self.found.len() > Report::LIMIT
    }
}

/// The problems of a whole load, with their files and lines.
#[derive(Default)]
pub(crate) struct Report(Vec<(String, usize, Error)>);

impl Report {
    const LIMIT: usize = 100;

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Notes an error whose message names its own place.
    pub fn note(&mut self, error: Error) {
        self.0.push((String::new(), 0, error));
    }

    pub fn note_all(&mut self, document: &Document, problems: Problems) {
        for (place, error) in problems.found {
            match place.map(|place| document.locate(&place)).filter(|(file, _)| !file.is_empty()) {
                Some((file, line)) => self.0.push((file.into(), line, error.at(format_args!("{file}:{line}")))),
                None => self.note(error),
            }
        }
    }

    /// `value`, or one error with a line for each problem.
    pub fn finish<T>(mut self, value: Option<T>) -> Result<T> {
        self.0.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
        self.0.dedup();
        let Some((_, _, first)) = self.0.first() else {
            return value.ok_or_else(|| error!(Internal, "a definition was refused without a reason"));
        };
        let mut lines: Vec<String> = self.0.iter().take(Self::LIMIT).map(|found| found.2.to_string()).collect();
        if self.0.len() > Self::LIMIT {
            lines.push(format!("only the first {} problems are shown", Self::LIMIT));
        }
        let kind = Some(first.kind()).filter(|kind| matches!(kind, ErrorKind::Io | ErrorKind::Limit));
        Err(Error::new(kind.unwrap_or(ErrorKind::Format), lines.join("\n")))
    }
}
