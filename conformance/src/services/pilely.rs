//! What Pilely's services have in common.

use super::Conventions;

pub static CONVENTIONS: Conventions = Conventions {
    markdown_error_heading: Some(|status| format!("Request failed ({status})")),
    lists_every_status: true,
    has_apps: true,
};
