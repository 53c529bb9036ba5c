//! A name that Rust and C can both borrow.

use std::ffi::CStr;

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

    /// As C reads it: up to its first NUL.
    pub fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(self.0.as_bytes()).unwrap_or_default()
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

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn c_reads_a_name_up_to_its_end_or_to_a_nul_inside_it() {
        assert_eq!(Name::new("knight").as_c_str(), c"knight");
        assert_eq!(Name::new("").as_c_str(), c"");
        assert_eq!(Name::new("kni\0ght").as_c_str(), c"kni");
    }
}
