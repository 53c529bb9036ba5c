//! The one error type: a kind that a program can match on, and a message that a person can act on.

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value is out of range, not finite or otherwise unusable.
    Argument,
    /// A C handle is null, freed or of another type.
    Handle,
    /// A name or an id refers to nothing.
    NotFound,
    /// An output buffer is too short.
    Buffer,
    /// A stated limit would be passed.
    Limit,
    /// A file could not be read or written.
    Io,
    /// A file or message is malformed.
    Format,
    /// The call is not allowed in the object's present state.
    Refused,
    /// Stored state belongs to other content.
    Mismatch,
    /// Another thread is using the object.
    Busy,
    /// A bug in Throng stopped this call or an earlier one on the same object.
    Internal,
}

/// A failed call. It changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error for a host's own callbacks to return.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Puts the place in front of the message.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => { $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+)) };
}

macro_rules! bail {
    ($($error:tt)+) => { return Err($crate::error::error!($($error)+)) };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($error)+);
        }
    };
}

pub(crate) use {bail, ensure, error};

/// Says that `name` is not a known `what`, and offers the closest known name or a list of them.
pub(crate) fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Error {
    error!(NotFound, "{what} {name:?} is not defined{}", suggestion(name, known))
}

/// The tail of a message about a wrong name, starting with its own punctuation.
pub(crate) fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const COMPARED: usize = 4096;
    let mut names = Vec::new();
    for known in known.into_iter().take(COMPARED) {
        names.push(known.as_ref().to_owned());
    }
    suggest_among(name, &names)
}

/// Apart from [`suggestion`], so that it is compiled once and not for each kind of list.
#[cold]
fn suggest_among(name: &str, known: &[String]) -> String {
    const LISTED: usize = 12;
    let fold = |text: &str| text.chars().take(64).flat_map(char::to_lowercase).collect::<String>();
    let wanted = fold(name);
    let closest = known.iter().map(|k| (strsim::osa_distance(&wanted, &fold(k)), k)).min();
    match closest {
        None => "; there are none".into(),
        Some((distance, best)) if distance <= wanted.len().div_ceil(3) => format!("; did you mean {best:?}?"),
        Some(_) => {
            let listed: Vec<String> = known.iter().take(LISTED).map(|k| format!("{k:?}")).collect();
            format!("; expected one of {}{}", listed.join(", "), if known.len() > LISTED { ", ..." } else { "" })
        }
    }
}

/// The position of `name` among `known`.
pub(crate) fn find<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S> + Clone) -> Result<usize> {
    known.clone().into_iter().position(|k| k.as_ref() == name).ok_or_else(|| unknown(what, name, known))
}

/// The item at `index`, or an error that gives the range.
pub(crate) fn item<'a, T>(what: &str, items: &'a [T], index: usize) -> Result<&'a T> {
    items.get(index).ok_or_else(|| error!(Argument, "{what} {index} is out of range: there are {}", items.len()))
}
