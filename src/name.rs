//! A name that Rust and C can both borrow.

/// Text stored with a closing NUL.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Name(Box<str>);

impl Name {
    pub fn new(text: &str) -> Self {
        Self(format!("{text}\0").into())
    }

    pub fn as_str(&self) -> &str {
        &self.0[..self.0.len() - 1]
    }

    pub fn as_ptr(&self) -> *const libc::c_char {
        self.0.as_ptr().cast()
    }

    /// The position of `text` in `names`, to which it is added if it is new.
    pub fn intern(names: &mut Vec<Self>, text: &str) -> usize {
        names.iter().position(|name| name.as_str() == text).unwrap_or_else(|| {
            names.push(Self::new(text));
            names.len() - 1
        })
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl std::fmt::Debug for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.as_str().fmt(f)
    }
}
