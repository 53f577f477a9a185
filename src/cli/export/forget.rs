//! `forget`: removes users from a project for good.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session, question};
use crate::model::{Progress, Result};
use crate::project::forgetting;

/// Remove users from the project file for good, and keep them out of later imports
///
/// Their rows and uids leave the tables, lists, campaigns, rules and undo history. There is no undo.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("who").required(true),
    after_help = "Examples:
  crowdlens-cli forget shop.crowdlens --uid C0042
  crowdlens-cli forget shop.crowdlens --crowd \"email = 'c0042@example.com'\""
)]
pub struct Forget {
    #[command(flatten)]
    path: ProjectPath,
    /// A uid, or an e-mail address for every account that has it; may be repeated
    #[arg(long = "uid", value_name = "UID", group = "who", allow_hyphen_values = true)]
    uids: Vec<String>,
    /// A file with a column of uids or e-mail addresses
    #[arg(long, value_name = "FILE", group = "who")]
    list: Option<PathBuf>,
    /// Everyone in a crowd
    #[arg(long, value_name = "C", group = "who")]
    crowd: Option<String>,
}

impl Forget {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        let who = match (&self.list, &self.crowd) {
            (Some(list), _) => forgetting::Forget::Uids(project.read_list(list)?),
            (_, Some(crowd)) => {
                forgetting::Forget::Crowd(question::rule(project.refresh()?.catalog(), crowd)?.into(), None)
            }
            _ => forgetting::Forget::Uids(self.uids),
        };
        let done = project.forget(&who, &Progress::default())?;
        let mut json =
            json!({ "users": done.users, "rows": done.rows, "unknown": done.unknown, "cells": done.cells });
        if !done.others.is_empty() {
            json["other_accounts"] = done.others.clone().into();
        }
        Ok(Output::new(json, move || done.summary()))
    }
}
