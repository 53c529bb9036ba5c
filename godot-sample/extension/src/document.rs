//! Reads and edits the text of a content file, and keeps its comments, its line endings and its byte order mark.

use crate::bridge::*;
use crate::sys::*;
use godot::prelude::*;
use toml_edit::{DocumentMut, InlineTable, Item, Table, Value};

const MARK: &str = "\u{feff}";
/// Tables this near the root get a header of their own, as `[units.knight]` has.
const HEADED_DEPTH: usize = 2;

/// The text of a TOML content file. The editor's tools are built on it. A path is a list of keys and indices.
#[derive(GodotClass)]
#[class(no_init, tool)]
struct ThrongToml {}

fn parse(bytes: &[u8]) -> Result<DocumentMut, String> {
    let text = str::from_utf8(bytes).map_err(|_| "1: the file is not UTF-8")?;
    let text = text.trim_start_matches(MARK).replace("\r\n", "\n");
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        format!("{}: {}", 1 + before.filter(|&byte| byte == b'\n').count(), error.message())
    })
}

fn from_item(item: &Item) -> Variant {
    if let Some(table) = item.as_table_like() {
        let mut entries = VarDictionary::new();
        for (key, item) in table.iter() {
            entries.set(key, &from_item(item));
        }
        return entries.to_variant();
    }
    match item {
        Item::Value(Value::String(text)) => text.value().to_variant(),
        Item::Value(Value::Integer(number)) => number.value().to_variant(),
        Item::Value(Value::Float(number)) => number.value().to_variant(),
        Item::Value(Value::Boolean(flag)) => flag.value().to_variant(),
        _ => VarArray::from_iter((0..).map_while(|index: usize| item.get(index)).map(from_item)).to_variant(),
    }
}

fn to_value(from: &Variant, depth: usize) -> Result<Value, String> {
    if depth > 32 {
        return Err("the value holds itself".into());
    }
    Ok(match from.get_type() {
        VariantType::BOOL => from.to::<bool>().into(),
        VariantType::INT => from.to::<i64>().into(),
        // The library reads 32 bits, and their shortest form has none of a slider's noise.
        VariantType::FLOAT => (from.to::<f64>() as f32).to_string().parse::<f64>().unwrap_or_default().into(),
        VariantType::STRING | VariantType::STRING_NAME => from.stringify().to_string().into(),
        VariantType::ARRAY => {
            let items = from.to::<AnyArray>();
            let mut array = toml_edit::Array::new();
            for item in items.iter_shared() {
                array.push(to_value(&item, depth + 1)?);
            }
            if array.len() > 1 && array.iter().all(Value::is_inline_table) && depth <= HEADED_DEPTH + 1 {
                array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
                array.set_trailing_comma(true);
                array.set_trailing("\n");
            }
            array.into()
        }
        VariantType::DICTIONARY => {
            let mut table = InlineTable::new();
            for (key, item) in from.to::<AnyDictionary>().iter_shared() {
                table.insert(key.stringify().to_string(), to_value(&item, depth + 1)?);
            }
            table.into()
        }
        other => return Err(format!("TOML has no {other:?}")),
    })
}

/// A value as it is best written so many keys from the root, in a table that has a header.
fn headed(value: Value, depth: usize) -> Item {
    let holds_tables = |table: &InlineTable| !table.is_empty() && table.iter().all(|(_, own)| own.is_inline_table());
    match value {
        Value::InlineTable(inline) if depth <= HEADED_DEPTH || (depth == HEADED_DEPTH + 1 && holds_tables(&inline)) => {
            let mut table = Table::new();
            table.set_implicit(depth < HEADED_DEPTH);
            for (key, own) in inline {
                table.insert(&key, headed(own, depth + 1));
            }
            Item::Table(table)
        }
        value => Item::Value(value),
    }
}

/// Sets what lies at `path` under `item`, or removes it. `depth` is that of `item`.
fn edit(item: &mut Item, path: &[Variant], value: Option<Value>, depth: usize) -> Result<(), String> {
    let Some((step, rest)) = path.split_first() else { return Err("the path is empty".into()) };
    let missing = || format!("there is nothing at \"{step}\" to change");
    if let Ok(index) = step.try_to::<u32>() {
        if rest.is_empty() {
            return edit_list(item, index as usize, value).ok_or_else(missing);
        }
        return edit(item.get_mut(index as usize).ok_or_else(missing)?, rest, value, depth + 1);
    }
    let has_header = item.as_table().is_some_and(|table| !table.is_dotted());
    let (table, key) = (item.as_table_like_mut().ok_or_else(missing)?, step.stringify().to_string());
    match (table.get_mut(&key), value) {
        (Some(inner), value) if !rest.is_empty() => return edit(inner, rest, value, depth + 1),
        (Some(inner), Some(value)) => replace(inner, value),
        (_, None) => drop(table.remove(&key)),
        (None, Some(mut value)) => {
            for step in rest.iter().rev() {
                value = InlineTable::from_iter([(step.stringify().to_string(), value)]).into();
            }
            table.insert(&key, if has_header { headed(value, depth + 1) } else { Item::Value(value) });
            if let Some(inline) = item.as_inline_table_mut().filter(|inline| !inline.to_string().contains('\n')) {
                inline.fmt();
            }
        }
    }
    Ok(())
}

/// Sets or removes an item of a list. The index after its last item adds one.
fn edit_list(list: &mut Item, index: usize, value: Option<Value>) -> Option<()> {
    match (list.get_mut(index).is_some(), list, value) {
        (true, list, Some(value)) => replace(list.get_mut(index)?, value),
        (true, Item::ArrayOfTables(tables), None) => drop(tables.remove(index)),
        (true, Item::Value(Value::Array(items)), None) => drop(items.remove(index)),
        (false, Item::ArrayOfTables(tables), Some(Value::InlineTable(table))) if index == tables.len() => {
            tables.push(table.into_table());
        }
        (false, Item::Value(Value::Array(items)), Some(value)) if index == items.len() => items.push(value),
        _ => return None,
    }
    Some(())
}

/// Keeps the comment that follows the old value.
fn replace(item: &mut Item, mut value: Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = match value {
        Value::InlineTable(inline) if item.is_table() => Item::Table(inline.into_table()),
        value => Item::Value(value),
    };
}

fn edited(bytes: &[u8], path: &[Variant], value: &Variant) -> Result<String, String> {
    let mut document = parse(bytes)?;
    let value = if value.is_nil() { None } else { Some(to_value(value, path.len())?) };
    edit(document.as_item_mut(), path, value, 0)?;
    let mut text = document.to_string();
    if bytes.windows(2).any(|pair| pair == b"\r\n") {
        text = text.replace('\n', "\r\n");
    }
    Ok(if bytes.starts_with(MARK.as_bytes()) { MARK.to_owned() + &text } else { text })
}

#[godot_api]
impl ThrongToml {
    /// Returns its `value` as dictionaries and arrays, or an `error` that starts with the line.
    #[func]
    fn parse(text: PackedByteArray) -> VarDictionary {
        match parse(text.as_slice()) {
            Ok(document) => fields! { value: from_item(document.as_item()) },
            Err(error) => fields! { error: error },
        }
    }

    /// Sets the value at a path, or with null removes it. Returns the new `text`, or an `error`.
    #[func]
    fn edit(text: PackedByteArray, path: VarArray, value: Variant) -> VarDictionary {
        match edited(text.as_slice(), &Vec::from_iter(path.iter_shared()), &value) {
            Ok(text) => fields! { text: PackedByteArray::from(text.into_bytes()) },
            Err(error) => fields! { error: error },
        }
    }

    /// A value as TOML writes it, on one line.
    #[func]
    fn format(value: Variant) -> GString {
        GString::from(&to_value(&value, HEADED_DEPTH + 2).map_or(String::new(), |value| value.to_string()))
    }

    /// The JSON Schema of a content file.
    #[func]
    fn get_schema() -> GString {
        include_str!("../../../content/throng.schema.json").into()
    }

    /// A built-in file, such as `builtin:soldiers.toml`. Empty if there is none of that name.
    #[func]
    fn read_builtin(path: GString) -> PackedByteArray {
        let mut bytes = Default::default();
        let is_found = unsafe { throng_builtin_file(c_text(&path).as_ptr(), &mut bytes) } == THRONG_OK;
        take_bytes(is_found.then_some(bytes))
    }
}
