pub mod lost_priorities;
