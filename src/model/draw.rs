//! Each user's random number under a seed.

use super::{Decimal, Size};

/// A user's random number under a seed: the first four bytes of the SHA-256 of `seed:uid`.
/// Warehouses can work it out too, and it stays put as the crowd grows.
pub fn draw(seed: &str, uid: &str) -> u32 {
    use sha2::Digest;
    let digest = sha2::Sha256::new().chain_update(seed).chain_update(":").chain_update(uid).finalize();
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}

/// The lowest [`draw`] at or past `percent` of the range.
pub fn draw_at(percent: Decimal) -> u64 {
    Size::Percent(percent).of(1 << 32)
}
