pub mod bare;
pub mod configmap;
pub mod previous_output;
pub mod rendered;
