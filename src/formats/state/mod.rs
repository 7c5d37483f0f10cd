pub mod aws;
pub mod describe;
pub mod events;
pub mod groups;
pub mod saved;
pub mod status;
