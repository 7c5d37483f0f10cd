pub mod guards;
pub mod lost_priorities;
pub mod output_file;
