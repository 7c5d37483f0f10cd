//! Works with templates, which are not valid YAML until they are rendered. Nothing is evaluated.

mod actions;
mod variables;

pub(super) use actions::{
    first_action, is_in_block_scalar, mask_values, may_have_caused, parse_or_mask,
};
pub(crate) use variables::{variables_changed, variables_used};
