//! Reads what a script passes. An unknown key or a wrong type is refused, and an index or a choice may be given by name.

use crate::bridge::*;
use crate::sys::*;
use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use std::any::Any;
use std::ffi::c_char;

/// Puts the name of an argument or a key before an error.
pub fn at(name: &str) -> impl Fn(String) -> String {
    move |error| format!("`{name}`: {error}")
}

pub fn unknown(what: &str, given: &str, known: &[&str]) -> String {
    let likeness = |name: &&str| strsim::jaro_winkler(given, name);
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) > 0.8) {
        Some(name) => format!("{what} \"{given}\" is not known; did you mean \"{name}\"?"),
        None => format!("{what} \"{given}\" is not known; expected one of {}", known.join(", ")),
    }
}

fn wrong_type(value: &Variant, wanted: &str) -> String {
    format!("expected {wanted}, not the {} {value}", type_name(value.get_type()))
}

fn type_name(kind: VariantType) -> String {
    godot::global::type_string(kind.ord().into()).to_string()
}

/// An int serves as a float, and an array as a packed one.
pub fn plain<T: FromGodot>(value: &Variant) -> Outcome<T> {
    value.try_to_relaxed().map_err(|_| wrong_type(value, &type_name(T::godot_shape().variant_type())))
}

/// An id may have its top bit set, so a negative int is one too.
pub fn whole<T: TryFrom<u64> + TryFrom<i64>>(value: &Variant) -> Outcome<T> {
    let is_whole =
        value.get_type() == VariantType::INT || value.try_to::<f64>().is_ok_and(|number| number.fract() == 0.0);
    let number: i64 = if is_whole { plain(value)? } else { return Err(wrong_type(value, "a whole number")) };
    T::try_from(number).ok().or(T::try_from(number as u64).ok()).ok_or_else(|| format!("{number} is out of range"))
}

fn name_of(value: &Variant) -> Option<GString> {
    matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME).then(|| value.stringify())
}

/// One of `words`, or its number.
pub fn choice(value: &Variant, words: &[&str]) -> Outcome<u32> {
    let Some(name) = name_of(value).map(|name| name.to_string()) else { return whole(value) };
    words.iter().position(|&word| word == name).map(|at| at as u32).ok_or_else(|| unknown("the choice", &name, words))
}

pub fn items(value: &Variant) -> Outcome<Vec<Variant>> {
    let array =
        value.try_to::<AnyArray>().or_else(|_| value.try_to_relaxed::<VarArray>().map(VarArray::upcast_any_array));
    Ok(array.map_err(|_| wrong_type(value, "an array"))?.iter_shared().collect())
}

/// A dictionary, and the keys that have been asked for.
pub struct Fields {
    given: AnyDictionary,
    known: Vec<&'static str>,
}

impl Fields {
    /// Any key that `read` does not ask for is an error.
    pub fn read<T>(value: &impl ToGodot, read: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let value = value.to_variant();
        let mut fields =
            Self { given: value.try_to().map_err(|_| wrong_type(&value, "a Dictionary"))?, known: Vec::new() };
        let made = read(&mut fields)?;
        let mut keys = fields.given.keys_shared().map(|key| key.to_string());
        match keys.find(|key| !fields.known.contains(&key.as_str())) {
            Some(key) => Err(unknown("the key", &key, &fields.known)),
            None => Ok(made),
        }
    }

    /// The same for each dictionary of an array.
    pub fn read_all<T>(list: &impl ToGodot, mut read: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let one = |(index, item)| Self::read(&item, &mut read).map_err(|error| format!("item {index}: {error}"));
        items(&list.to_variant())?.into_iter().enumerate().map(one).collect()
    }

    pub fn take<T>(&mut self, key: &'static str, read: impl FnOnce(&Variant) -> Outcome<T>) -> Outcome<Option<T>> {
        self.known.push(key);
        let value = if self.given.is_empty() { None } else { self.given.get(key) };
        value.map(|value| read(&value).map_err(at(key))).transpose()
    }

    pub fn or<T: FromGodot>(&mut self, key: &'static str, otherwise: T) -> Outcome<T> {
        Ok(self.take(key, plain)?.unwrap_or(otherwise))
    }
}

pub trait FromFields: Sized {
    fn from_fields(fields: &mut Fields, scope: &mut Scope) -> Outcome<Self>;
}

pub trait FromScript: Sized {
    fn from_script(value: &Variant, scope: &mut Scope) -> Outcome<Self>;
}

impl<T: FromFields> FromScript for T {
    fn from_script(value: &Variant, scope: &mut Scope) -> Outcome<Self> {
        Fields::read(value, |fields| T::from_fields(fields, scope))
    }
}

impl FromScript for throng_value {
    fn from_script(given: &Variant, _: &mut Scope) -> Outcome<Self> {
        let made = value(given);
        if made.type_ == THRONG_TYPE_BYTES {
            Err(wrong_type(given, "a bool, a number, a Vector3 or an agent"))
        } else {
            Ok(made)
        }
    }
}

/// Godot's planes face out of the space that they bound.
impl FromScript for throng_plane {
    fn from_script(value: &Variant, _: &mut Scope) -> Outcome<Self> {
        plain(value).map(|plane: Plane| Self { normal: to_c(-plane.normal), offset: plane.d })
    }
}

/// An argument of any type that may be left out.
#[derive(Clone, Debug)]
pub struct Loose(pub Variant);

impl GodotConvert for Loose {
    type Via = Variant;

    fn godot_shape() -> GodotShape {
        Variant::godot_shape()
    }
}

impl ToGodot for Loose {
    type Pass = ByValue;

    fn to_godot(&self) -> Variant {
        self.0.clone()
    }
}

impl FromGodot for Loose {
    fn try_from_godot(value: Variant) -> Result<Self, ConvertError> {
        Ok(Self(value))
    }
}

// SAFETY: the only default is null, which cannot be changed.
unsafe impl GodotImmutable for Loose {}

/// Runs a call that has no content to look names up in, and logs its error.
pub fn run_as<T>(who: &str, work: impl FnOnce(&mut Scope) -> Outcome<T>) -> Option<T> {
    report(&who, work(&mut Scope::default()))
}

/// Keeps what the arguments of one call point at, and looks names up in its content.
#[derive(Default)]
pub struct Scope {
    content: throng_content,
    kept: Vec<Box<dyn Any>>,
}

impl Scope {
    pub fn of(content: throng_content) -> Self {
        Self { content, kept: Vec::new() }
    }

    /// Its start, which is null for no items, and its count.
    pub fn keep<T: 'static>(&mut self, items: Vec<T>) -> (*const T, usize) {
        let kept = (if items.is_empty() { std::ptr::null() } else { items.as_ptr() }, items.len());
        self.kept.push(Box::new(items));
        kept
    }

    /// Null for no text.
    pub fn text(&mut self, value: &Variant) -> Outcome<*const c_char> {
        let text = c_text(&name_of(value).ok_or_else(|| wrong_type(value, "a String"))?);
        Ok(if text.is_empty() { std::ptr::null() } else { self.keep(text.into_bytes_with_nul()).0.cast() })
    }

    fn each<T>(&mut self, value: &Variant, read: impl Fn(&Variant, &mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let one = |(index, item)| read(&item, self).map_err(|error| format!("item {index}: {error}"));
        items(value)?.into_iter().enumerate().map(one).collect()
    }

    pub fn list<T: 'static>(
        &mut self,
        value: &Variant,
        read: impl Fn(&Variant, &mut Self) -> Outcome<T>,
    ) -> Outcome<(*const T, usize)> {
        let items = self.each(value, read)?;
        Ok(self.keep(items))
    }

    pub fn array<T, const N: usize>(
        &mut self,
        value: &Variant,
        read: impl Fn(&Variant, &mut Self) -> Outcome<T>,
    ) -> Outcome<[T; N]> {
        self.each(value, read)?.try_into().map_err(|items: Vec<T>| format!("expected {N} items, not {}", items.len()))
    }

    pub fn points(&mut self, value: &Variant) -> Outcome<(*const throng_vec3, usize)> {
        // Godot would turn any other array into a packed one, with zeros for what is no point.
        if value.get_type() != VariantType::PACKED_VECTOR3_ARRAY {
            return self.list(value, |item, _| plain(item).map(to_c));
        }
        Ok(self.keep(plain::<PackedVector3Array>(value)?.as_slice().iter().copied().map(to_c).collect()))
    }

    /// A set of files with just this one, which is read through Godot. If it is missing, the call that wants it says so.
    pub fn file(&mut self, path: &GString) -> Outcome<throng_files> {
        let files = Owned(ask!(throng_files_create())?, throng_files_destroy);
        let handle = files.0;
        self.kept.push(Box::new(files));
        if godot::classes::FileAccess::file_exists(path) {
            let bytes = godot::classes::FileAccess::get_file_as_bytes(path);
            succeeded(unsafe {
                throng_files_add(handle, c_text(path).as_ptr(), bytes.as_slice().as_ptr().cast(), bytes.len())
            })?;
        }
        Ok(handle)
    }

    /// A name, a number, or -1 for none.
    fn index(
        &self,
        value: &Variant,
        find: unsafe extern "C" fn(throng_content, *const c_char, *mut u32) -> throng_status,
    ) -> Outcome<u32> {
        match name_of(value) {
            Some(name) => ask!(find(self.content, c_text(&name).as_ptr())),
            None if value.try_to::<i64>().is_ok_and(|number| number == -1) => Ok(THRONG_NONE),
            None => whole(value),
        }
    }

    pub fn team(&self, value: &Variant) -> Outcome<u32> {
        self.index(value, throng_content_find_team)
    }

    pub fn unit(&self, value: &Variant) -> Outcome<u32> {
        self.index(value, throng_content_find_unit)
    }

    pub fn team_bit(&self, value: &Variant) -> Outcome<usize> {
        match self.team(value)? {
            THRONG_NONE => Ok(0),
            team => {
                1u32.checked_shl(team).map(|bit| bit as usize).ok_or_else(|| format!("team {team} is out of range"))
            }
        }
    }

    /// A bit for each team, or a team's name, or an array of teams.
    pub fn teams(&self, value: &Variant) -> Outcome<u32> {
        if let Ok(bits) = value.try_to::<i64>() {
            return Ok(bits as u32);
        }
        let teams = if name_of(value).is_some() { vec![value.clone()] } else { items(value)? };
        teams.iter().try_fold(0, |bits, team| Ok(bits | self.team_bit(team)? as u32))
    }

    /// `teams` may also be a whole filter.
    pub fn filter(&mut self, teams: &Loose, seen_by: &Loose) -> Outcome<throng_filter> {
        let mut filter = defaults(throng_filter_defaults);
        match teams.0.get_type() {
            VariantType::NIL => {}
            VariantType::DICTIONARY => filter = throng_filter::from_script(&teams.0, self).map_err(at("teams"))?,
            _ => filter.teams = self.teams(&teams.0).map_err(at("teams"))?,
        }
        if !seen_by.0.is_nil() {
            filter.seen_by_bit = self.team_bit(&seen_by.0).map_err(at("seen_by"))?;
        }
        Ok(filter)
    }
}
