//! Many records of one type, stored field by field under the fields' names. A field that a table lacks reads as zero.
//!
//! A field's numbers are split into planes: all their first bytes, then all their second bytes, and so on. The high bytes
//! of neighbouring agents hardly differ, so a fast compressor does well on them.
//!
//! `#[serde(with = "table")]` stores a `Vec` of records in this way.

use crate::Result;
use crate::column::{AnyColumn, Field, Record, Scalar, fields_of};
use crate::error::{bail, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
struct StoredField {
    path: String,
    scalar: Scalar,
    planes: ByteBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Table {
    records: usize,
    fields: Vec<StoredField>,
}

impl Table {
    /// `bytes` are records of `size` bytes each.
    pub fn new(fields: &[Field], size: usize, bytes: &[u8]) -> Self {
        let records = bytes.len() / size;
        let mut stored = Vec::new();
        for field in fields.iter().filter(|_| records > 0) {
            let mut planes = Vec::with_capacity(records * field.scalar.size());
            for offset in field.offset..field.offset + field.scalar.size() {
                planes.extend(bytes.chunks_exact(size).map(|record| record[offset]));
            }
            stored.push(StoredField { path: field.path.clone(), scalar: field.scalar, planes: planes.into() });
        }
        Self { records, fields: stored }
    }

    pub fn of<T: Record>(records: &[T]) -> Self {
        Self::new(&fields_of::<T>(), size_of::<T>(), bytemuck::cast_slice(records))
    }

    /// How many records it has. Each takes at least a byte, so a small file cannot claim many.
    pub fn count(&self) -> Result<usize> {
        let whole = |field: &StoredField| self.records.checked_mul(field.scalar.size()) == Some(field.planes.len());
        let sound = self.fields.iter().all(whole) && (self.records == 0 || !self.fields.is_empty());
        ensure!(sound, Format, "a table's fields do not have its {} records", self.records);
        Ok(self.records)
    }

    /// Fills in `bytes`, which are zeros for [`Table::count`] records of `size` bytes each.
    pub fn read(&self, fields: &[Field], size: usize, bytes: &mut [u8]) -> Result<()> {
        for stored in &self.fields {
            let Some(field) = fields.iter().find(|field| field.path == stored.path && field.scalar == stored.scalar)
            else {
                bail!(Format, "field {:?} is unknown to this release; a later one may have written it", stored.path)
            };
            for (plane, offset) in stored.planes.chunks(self.records.max(1)).zip(field.offset..) {
                for (record, &byte) in bytes.chunks_exact_mut(size).zip(plane) {
                    record[offset] = byte;
                }
            }
        }
        Ok(())
    }

    /// The planes of each of its fields of four bytes.
    pub fn wide_fields(&mut self) -> impl Iterator<Item = &mut [u8]> {
        self.fields.iter_mut().filter(|field| field.scalar.size() == 4).map(|field| &mut field.planes[..])
    }

    pub fn to_records<T: Record>(&self) -> Result<Vec<T>> {
        let count = self.count()?;
        crate::memory::check_allocator("a stored table", count * size_of::<T>())?;
        let mut records = vec![T::zeroed(); count];
        self.read(&fields_of::<T>(), size_of::<T>(), bytemuck::cast_slice_mut(&mut records))?;
        Ok(records)
    }
}

pub(crate) fn serialize<T: Record, S: Serializer>(records: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    if !serializer.is_human_readable() {
        return Table::of(records).serialize(serializer);
    }
    // For a diff, which names the record and the field.
    let fields = fields_of::<T>();
    serializer.collect_seq(records.iter().map(|record| {
        let show = |field: &Field| field.scalar.show(&bytemuck::bytes_of(record)[field.offset..]);
        std::collections::BTreeMap::from_iter(fields.iter().map(|field| (&field.path, show(field))))
    }))
}

pub(crate) fn deserialize<'de, T: Record, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    Table::deserialize(deserializer)?.to_records().map_err(serde::de::Error::custom)
}

/// The rows of one column, for each living agent in slot order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredColumn {
    /// Runs of rows that are equally long: that length in values, and how many rows have it.
    pub widths: Vec<(usize, usize)>,
    pub values: Table,
}

impl StoredColumn {
    pub fn new<'a>(fields: &[Field], size: usize, rows: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut widths = Vec::<(usize, usize)>::new();
        let mut bytes = Vec::new();
        for row in rows {
            match widths.last_mut() {
                Some((width, count)) if *width * size == row.len() => *count += 1,
                _ => widths.push((row.len() / size, 1)),
            }
            bytes.extend_from_slice(row);
        }
        Self { widths, values: Table::new(fields, size, &bytes) }
    }

    /// Gives each of `slots` its row.
    pub fn read(&self, slots: &[u32], column: &mut dyn AnyColumn) -> Result<()> {
        let (count, size) = (self.values.count()?, column.value_size());
        let mut listed = (0usize, 0usize);
        for &(width, rows) in &self.widths {
            listed.0 = listed.0.saturating_add(rows);
            listed.1 = listed.1.saturating_add(rows.saturating_mul(width));
        }
        ensure!(listed == (slots.len(), count), Format, "it does not have a row for each agent");
        crate::memory::check_allocator("it", 2 * count * size)?;
        let mut bytes = vec![0; count * size];
        self.values.read(&column.fields(), size, &mut bytes)?;
        let widths = self.widths.iter().flat_map(|&(width, rows)| std::iter::repeat_n(width, rows));
        let mut rest = &bytes[..];
        for (&slot, width) in slots.iter().zip(widths) {
            let (row, later) = rest.split_at(width * size);
            ensure!(column.set_row_bytes(slot as usize, row), Format, "a row has {width} values");
            rest = later;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::record;
    use bytemuck::{Pod, Zeroable};

    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    struct Old {
        health: f32,
        place: [u16; 2],
    }

    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    struct New {
        place: [u16; 3],
        floor: u16,
        health: f32,
    }

    record!(Old { health, place });
    record!(New { place, floor, health });

    #[test]
    fn a_record_that_has_grown_and_been_reordered_reads_an_old_table_and_the_reverse_is_refused() {
        let table = Table::of(&[Old { health: 1.5, place: [300, 2] }, Old { health: -7.0, place: [4, 5] }]);
        let wanted =
            [New { place: [300, 2, 0], floor: 0, health: 1.5 }, New { place: [4, 5, 0], floor: 0, health: -7.0 }];
        assert_eq!(table.to_records::<New>().unwrap(), wanted);
        assert!(Table::of(&wanted).to_records::<Old>().unwrap_err().to_string().contains(".place[2]"));
    }
}
