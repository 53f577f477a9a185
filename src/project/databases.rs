//! A project's databases: logging in, importing, refreshing, and bringing a crowd here from a linked one.

pub use crate::import::from_database::{Taking, refresh_column};
pub use crate::warehouse::{Agreed, Server};

use std::path::Path;
use std::sync::Arc;

use super::importing::{self, Imported};
use super::{ListSource, Project, add_list};
use crate::analysis::Scope;
use crate::import::from_database;
use crate::import::{self, Choices, Part};
use crate::model::database::DatabaseUrl;
use crate::model::export::Request;
use crate::model::{Day, Definition, Error, Join, Logic, Progress, Result, Rule, Table};
use crate::sql;
use crate::table::{Draft, Snapshot};
use crate::warehouse::{Extract, Login};

impl Project {
    /// Until this is called, the project connects nowhere.
    pub fn log_in_with(&self, login: Arc<Login>) {
        self.link.log_in_with(login);
    }

    /// Where its tables come from.
    pub fn databases(&self) -> Vec<DatabaseUrl> {
        let mut urls = Vec::new();
        for upstream in
            self.snapshot().manifest.tables.iter().filter_map(|table| table.recipe.upstream.as_ref())
        {
            urls.extend((!urls.contains(&upstream.url)).then(|| upstream.url.clone()));
        }
        urls
    }

    /// One whose questions may wait for the server of a linked project.
    pub fn scope(&self, snapshot: Arc<Snapshot>, as_of: Option<Day>, progress: Progress) -> Scope {
        let mut scope = Scope::new(snapshot, as_of, progress);
        scope.remote = Some(self.link.clone());
        scope
    }

    /// Imports or links into the project at `path`, which is made if there is none.
    pub fn take_at(
        path: &Path,
        taking: &Taking,
        choices: &Choices,
        progress: &Progress,
    ) -> Result<(Self, Vec<Imported>)> {
        Self::import_parts_at(path, progress, |snapshot| taking.parts(&snapshot.manifest, choices, progress))
    }

    pub fn take(&self, taking: &Taking, choices: &Choices, progress: &Progress) -> Result<Vec<Imported>> {
        self.import_parts(progress, |snapshot| taking.parts(&snapshot.manifest, choices, progress))
    }

    /// What a refresh of a table takes: what is new in its database, or else in its folder.
    pub fn news_of(
        &self,
        snapshot: &Snapshot,
        table: &Table,
        choices: &Choices,
        progress: &Progress,
    ) -> Result<Option<Part>> {
        let choices = Choices { table: Some(table.name.clone()), refresh: true, ..choices.clone() };
        let Some(upstream) = &table.recipe.upstream else {
            let part = import::refresh::changed_files(snapshot.catalog(), table, false)?;
            return Ok(part.map(|part| Part { choices, ..part }));
        };
        let choices = Choices { refresh: false, ..choices };
        from_database::changed_rows(table, upstream, &self.link.server(&upstream.url)?, &choices, progress)
            .map(Some)
    }

    /// What an export is made from, where the project is linked.
    pub(super) fn extract(&self, scope: &Scope, request: &Request) -> Result<Option<Extract>> {
        let phones = request.phones(&scope.snapshot);
        scope.sample().map(|_| self.link.extract(scope, request, phones.as_ref())).transpose()
    }

    /// A crowd's uids on the server, where the project is linked.
    pub fn uids_on_server(
        &self,
        crowd: &Rule,
        as_of: Option<Day>,
        progress: &Progress,
    ) -> Result<Option<Vec<String>>> {
        self.ask(as_of, progress, |scope| scope.sample().map(|_| self.link.uids(scope, crowd)).transpose())
    }

    /// Makes an ordinary project of all the rows of a linked crowd's users, with the saved crowds and measures.
    pub fn bring(&self, crowd: &Rule, as_of: Option<Day>, to: &Path, progress: &Progress) -> Result<Self> {
        if to.exists() {
            return Err(Error::FileExists(to.to_owned()));
        }
        let scope = self.scope(self.refresh()?, as_of, progress.clone());
        let manifest = &scope.snapshot.manifest;
        let url = manifest
            .linked_to()
            .ok_or_else(|| Error::invalid("this project is not linked: its rows are all here"))?;
        let (server, members) =
            (self.link.server(url)?, sql::linked::members(&scope, crowd, url.protocol.into())?);
        let mut base = emptied(&scope);
        self.keep_barred(&scope, crowd, &mut base)?;
        let linked = manifest.tables.iter().filter_map(|table| Some((table, table.linked()?)));
        let parts = linked
            .map(|(table, upstream)| from_database::rows_of(table, upstream, &server, &members, progress));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let (mut prepared, _) = importing::unasked(base.snapshot(), &parts, progress)?;
        let draft = &mut prepared.draft;
        // A refresh would bring everyone.
        draft.manifest.tables.iter_mut().for_each(|table| table.recipe.upstream = None);
        for id in draft.manifest.blobs().into_iter().chain(draft.library.blobs()) {
            if draft.blobs.get(id).is_none() {
                draft.blobs.add(draft.base.blob(id)?.to_vec());
            }
        }
        Self::create(to, prepared.draft, progress)
    }

    /// Some are barred for what only the server has, such as another account with their address.
    fn keep_barred(&self, scope: &Scope, crowd: &Rule, brought: &mut Draft) -> Result<()> {
        let Some(never) = scope.snapshot.library.campaigns.never_contact else { return Ok(()) };
        let request = Request { crowd: crowd.clone(), ..Request::default() };
        let Extract { scope, gate, .. } = self.link.extract(scope, &request, Some(&Default::default()))?;
        let shut =
            scope.uids(&Vec::from_iter(scope.everyone()?.iter().filter(|user| !gate.admits(*user))))?;
        if shut.is_empty() {
            return Ok(());
        }
        let list = Definition::List(add_list(brought, &ListSource::Uids(&shut))?);
        let library = &mut brought.library;
        let list = library.save_crowd(&library.free_name("Barred on the server"), list);
        let both = Definition::Rule(Logic::Group(Join::Any, vec![Rule::saved(never), Rule::saved(list)]));
        library.campaigns.never_contact = Some(library.save_crowd(&library.free_name("Never contact"), both));
        Ok(())
    }
}

/// A linked project's tables and library, with no rows, no users and no link.
fn emptied(scope: &Scope) -> Draft {
    let mut draft = Draft::new(scope.snapshot.clone());
    let uids = std::mem::take(&mut draft.manifest.uids);
    draft.library.campaigns.members_mut().for_each(|members| _ = members.uids.get_or_insert(uids.clone()));
    for table in &mut draft.manifest.tables {
        table.runs.clear();
        table.columns.iter_mut().for_each(|column| column.spellings = Default::default());
        let recipe = &mut table.recipe;
        (recipe.upstream, recipe.waiting, recipe.departed) = Default::default();
        recipe.imports.clear();
    }
    draft
}
