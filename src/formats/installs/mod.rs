pub mod deployment;
pub mod flags;
pub mod helm;
pub mod mentions;
pub mod overlay;
pub mod patch;
pub mod terraform;
