pub mod api;
pub mod fetch;
pub mod history;
pub mod source;
