//! The kinds of file that an export can be.

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// A header, then a user a line
    #[default]
    Csv,
    /// An Excel workbook, laid out as the CSV file
    Xlsx,
    /// The bare uids
    Txt,
    /// A hashed customer list for Meta
    Meta,
    /// A hashed customer list for Google
    Google,
    /// A portable Roaring bitmap of whole-number uids
    Roaring,
}

impl Format {
    /// CSV, unless the file's name ends as another format's does.
    pub fn of_path(path: &Path) -> Self {
        let ends_as =
            |format: &Self| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(format.extension()));
        [Self::Xlsx, Self::Txt, Self::Roaring].into_iter().find(ends_as).unwrap_or_default()
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv | Self::Meta | Self::Google => "csv",
            Self::Xlsx => "xlsx",
            Self::Txt => "txt",
            Self::Roaring => "roaring",
        }
    }

    pub fn takes_columns(self) -> bool {
        matches!(self, Self::Csv | Self::Xlsx)
    }

    pub fn is_hashed(self) -> bool {
        matches!(self, Self::Meta | Self::Google)
    }
}
