//! An edited text back to bytes, in the encoding that its file has.

use std::path::Path;
use std::{fs, io};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The bytes for a file that is to have the text `new`. It must still have the text `old`.
pub fn bytes(path: &Path, old: &str, new: &str) -> io::Result<Vec<u8>> {
    if !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let bytes = fs::read(path)?;
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let (text, _) = encoding.decode_without_bom_handling(&bytes[mark..]);
    // Reading has made line feeds of lone carriage returns.
    let restored = |new: &str| {
        if text.contains('\r') && !text.contains('\n') {
            new.replace('\n', "\r")
        } else {
            new.to_owned()
        }
    };
    if text != restored(old) {
        return Err(io::Error::other("it has changed since we read it"));
    }
    let (new, mut out) = (restored(new), bytes[..mark].to_vec());
    match encoding {
        _ if encoding == UTF_16LE => out.extend(new.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => out.extend(new.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => out.extend(new.bytes()),
    }
    Ok(out)
}
