pub mod pod;
pub mod workload;
