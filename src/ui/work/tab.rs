//! The tabs of the right pane.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    Profile,
    Activity,
    Journeys,
    Products,
    #[serde(rename = "rfm")]
    Value,
    Compare,
    Members,
    #[default]
    #[serde(other)]
    Overview,
}

impl Tab {
    /// In the order shown.
    pub const ALL: &[Self] = &[
        Self::Overview,
        Self::Profile,
        Self::Activity,
        Self::Journeys,
        Self::Products,
        Self::Value,
        Self::Compare,
        Self::Members,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Profile => "Profile",
            Self::Activity => "Activity",
            Self::Journeys => "Journeys",
            Self::Products => "Products",
            Self::Value => "Value",
            Self::Compare => "Compare",
            Self::Members => "Members",
        }
    }
}
