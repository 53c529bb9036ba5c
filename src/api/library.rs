//! Bytes that the library made, such as a save.

use super::*;

/// The bytes and their number. They last until the handle is destroyed.
pub unsafe fn bytes_data(bytes: &Bytes, data: *mut *const u8, size: *mut usize) -> Result<()> {
    let data = out!(data);
    out!(size).put(bytes.0.len())?;
    data.put(bytes.0.as_ptr())
}
