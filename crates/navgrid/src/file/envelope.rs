//! The header, the checksum and the compression.

use std::io::Read;

use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::GridFileError;

const MAGIC: [u8; 8] = *b"NAVGRID\0";
const VERSION: u32 = 1;
const HEADER: usize = 36;
/// The most bytes of a body, packed or not.
const MOST_BYTES: u64 = 1 << 30;
/// DEFLATE packs no tighter.
const MOST_RATIO: u64 = 1032;

/// The most places for floors that a file of this size may have. Each takes a few bytes in memory.
pub fn most_nodes(file_bytes: u64) -> u64 {
    (1 << 22) + 4096 * file_bytes
}

pub fn seal(body: &[u8], nodes: u64) -> Result<Vec<u8>, GridFileError> {
    let packed = compress_to_vec(body, 6);
    let sizes = [body.len(), packed.len()].map(|size| size as u64);
    check_sizes(sizes)?;
    check_nodes(nodes, (HEADER + packed.len()) as u64)?;
    Ok([
        &MAGIC[..],
        &VERSION.to_le_bytes(),
        &sizes[0].to_le_bytes(),
        &sizes[1].to_le_bytes(),
        &xxh3_64(&packed).to_le_bytes(),
        &packed,
    ]
    .concat())
}

pub fn check_nodes(nodes: u64, file_bytes: u64) -> Result<(), GridFileError> {
    let most = most_nodes(file_bytes);
    if nodes > most {
        Err(GridFileError::TooLarge { what: "places for floors", claimed: nodes, most })
    } else {
        Ok(())
    }
}

fn check_sizes([plain, packed]: [u64; 2]) -> Result<(), GridFileError> {
    let limits = [
        (packed, MOST_BYTES),
        (plain, MOST_BYTES.min(packed.saturating_add(1).saturating_mul(MOST_RATIO))),
    ];
    let broken = limits.into_iter().find(|(claimed, most)| claimed > most);
    broken.map_or(Ok(()), |(claimed, most)| {
        Err(GridFileError::TooLarge { what: "bytes", claimed, most })
    })
}

/// The body, and the size of the file.
pub fn open(mut reader: impl Read) -> Result<(Vec<u8>, u64), GridFileError> {
    let mut header = Vec::new();
    reader.by_ref().take(HEADER as u64).read_to_end(&mut header)?;
    if !header.iter().zip(MAGIC).all(|(byte, wanted)| *byte == wanted) {
        return Err(GridFileError::Foreign);
    }
    let number = |at: usize, size: usize| {
        header
            .get(at..at + size)
            .map(|bytes| bytes.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte)))
    };
    match number(8, 4) {
        Some(0) => return Err(GridFileError::Damaged("its version is 0".into())),
        Some(version) if version > VERSION.into() => {
            return Err(GridFileError::Newer { version: version as u32, known: VERSION });
        }
        _ => {}
    }
    let [Some(plain), Some(size), Some(checksum)] = [12, 20, 28].map(|at| number(at, 8)) else {
        return Err(GridFileError::Truncated { found: header.len() as u64, needed: HEADER as u64 });
    };
    check_sizes([plain, size])?;
    let (mut packed, needed) = (Vec::new(), HEADER as u64 + size);
    reader.take(size).read_to_end(&mut packed)?;
    if (packed.len() as u64) < size {
        return Err(GridFileError::Truncated { found: (HEADER + packed.len()) as u64, needed });
    }
    if xxh3_64(&packed) != checksum {
        return Err(GridFileError::Damaged("its checksum does not match".into()));
    }
    let body = decompress_to_vec_with_limit(&packed, plain as usize)
        .ok()
        .filter(|body| body.len() as u64 == plain);
    Ok((
        body.ok_or_else(|| {
            GridFileError::Damaged("it does not unpack to the size that it gives".into())
        })?,
        needed,
    ))
}
