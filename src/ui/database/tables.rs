//! "Open data" for a database: its address, and then the tables or the query to take.

use eframe::egui::{ScrollArea, Ui};

use super::form::{Password, encryption, line};
use crate::model::database::{DatabaseUrl, Protocol, Relation};
use crate::model::{Decimal, Error, Progress, Result, fold_case};
use crate::project::databases::{Server, Taking};
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::theme;
use crate::ui::view::Shell;
use crate::ui::widgets::{self, Tone};

const LIST_HEIGHT: f32 = 200.0;

#[derive(Default)]
pub struct DatabaseChooser {
    address: Address,
    password: Password,
    connecting: Option<Job<(Choice, Option<Error>)>>,
    choice: Option<Choice>,
    pub error: Option<Error>,
}

#[derive(Default)]
struct Address {
    is_clickhouse: bool,
    host: String,
    port: String,
    database: String,
    user: String,
    /// As they stand after the question mark of an address.
    options: String,
}

struct Choice {
    server: Server,
    tables: Vec<(Relation, bool)>,
    search: String,
    is_query: bool,
    query: String,
    links: bool,
    percent: Option<Decimal>,
}

impl Address {
    fn of(url: &DatabaseUrl) -> Self {
        Self {
            is_clickhouse: url.protocol == Protocol::Clickhouse,
            host: url.host.clone(),
            port: url.port.to_string(),
            database: url.database.clone(),
            user: url.user.clone(),
            options: url
                .to_string()
                .split_once('?')
                .map(|(_, options)| options.to_owned())
                .unwrap_or_default(),
        }
    }

    fn url(&self) -> Result<DatabaseUrl> {
        let (host, port) = (self.host.trim(), self.port.trim());
        if DatabaseUrl::is_meant(host) {
            return DatabaseUrl::typed(host);
        }
        let scheme = if self.is_clickhouse { Protocol::Clickhouse } else { Protocol::Postgres }.scheme();
        let host =
            if host.parse::<std::net::Ipv6Addr>().is_ok() { format!("[{host}]") } else { host.to_owned() };
        let port = if port.is_empty() { String::new() } else { format!(":{port}") };
        let mut url: DatabaseUrl = format!("{scheme}://{host}{port}?{}", self.options.trim()).parse()?;
        url.database = self.database.trim().to_owned();
        url.user = Some(self.user.trim()).filter(|user| !user.is_empty()).map_or(url.user, str::to_owned);
        DatabaseUrl::typed(&url.to_string())
    }

    fn ui(&mut self, ui: &mut Ui) {
        line(ui, "Kind", |ui| {
            widgets::radio(ui, &mut self.is_clickhouse, false, "PostgreSQL or Hologres");
            widgets::radio(ui, &mut self.is_clickhouse, true, "ClickHouse");
        });
        line(ui, "Server", |ui| {
            let hint = "db.example.com, or a whole address";
            let host = widgets::hinted_box(ui, &mut self.host, "Server", hint, ui.available_width() - 140.0);
            widgets::focus_at_first(ui, &host);
            if let Some(url) =
                (host.lost_focus() && DatabaseUrl::is_meant(&self.host)).then(|| self.url().ok()).flatten()
            {
                *self = Self::of(&url);
            }
            widgets::muted(ui, "Port");
            let usual = Self {
                host: self.host.clone(),
                options: self.options.clone(),
                is_clickhouse: self.is_clickhouse,
                ..Self::default()
            };
            let usual = usual.url().map(|url| url.port.to_string()).unwrap_or_default();
            widgets::hinted_box(ui, &mut self.port, "Port", &usual, f32::INFINITY);
        });
        for (label, text) in [("Database", &mut self.database), ("User", &mut self.user)] {
            line(ui, label, |ui| widgets::hinted_box(ui, text, label, "", f32::INFINITY));
        }
    }
}

impl DatabaseChooser {
    /// Starts from the open project's own database.
    pub fn new(shell: &Shell) -> Self {
        let known = shell.project.as_ref().and_then(|project| project.databases().pop());
        Self { address: known.as_ref().map(Address::of).unwrap_or_default(), ..Self::default() }
    }

    /// `reading` is the work on what was last asked for.
    pub fn ui(&mut self, ui: &mut Ui, shell: &Shell, reading: Option<&Progress>) -> Option<Taking> {
        match Job::finished(&mut self.connecting) {
            Some(Ok((choice, warning))) => {
                (self.choice, self.error) = (Some(choice), None);
                warning.into_iter().for_each(|warning| shell.send(Command::Fail(warning)));
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        let working = reading.or(self.connecting.as_ref().map(Job::progress)).cloned();
        ui.add_enabled_ui(working.is_none(), |ui| match &mut self.choice {
            Some(choice) => choice.ui(ui, shell),
            None => self.address_ui(ui),
        });
        match (&working, &self.error) {
            (Some(progress), _) => widgets::progress_bar(ui, progress),
            (None, Some(error)) => drop(widgets::notice(ui, Tone::Error, error)),
            (None, None) => {}
        }
        widgets::dialog_buttons(ui, |ui| {
            let taking = self.choice.as_ref().map(Choice::taking);
            let (label, is_ready) = match &taking {
                Some(taking) => ("Open", !taking.relations.is_empty()),
                None => ("Connect", !self.address.host.trim().is_empty()),
            };
            let goes_on =
                ui.add_enabled_ui(is_ready && working.is_none(), |ui| widgets::primary_button(ui, label));
            if widgets::button(ui, "Cancel").clicked() {
                ui.close();
            }
            if taking.is_some() && working.is_none() && widgets::button(ui, "Back").clicked() {
                (self.choice, self.error) = (None, None);
            } else if goes_on.inner.clicked() && taking.is_none() {
                self.connect(ui, shell);
            }
            taking.filter(|_| goes_on.inner.clicked())
        })
    }

    fn address_ui(&mut self, ui: &mut Ui) {
        self.address.ui(ui);
        self.password.ui(ui, false);
        let hint = "seldom needed, such as sslrootcert=FILE or sslmode=disable";
        line(ui, "Options", |ui| {
            widgets::hinted_box(ui, &mut self.address.options, "Options", hint, f32::INFINITY)
        });
        let encryption = self.address.url().map_or("", |url| encryption(&url));
        widgets::note(
            ui,
            format!("Crowdlens only reads, so an account that can do no more is enough. {encryption}"),
        );
    }

    fn connect(&mut self, ui: &Ui, shell: &Shell) {
        let (url, logins, password) = (self.address.url(), shell.logins.clone(), self.password.clone());
        self.connecting = Some(Job::spawn(ui, move |progress| {
            let server = logins.server(&url?, &password.typed);
            let tables = server.tables(progress)?.into_iter().map(|table| (table, false)).collect();
            let (warning, (search, query, is_query, links, percent)) =
                (logins.keep(&server, password.is_remembered), Default::default());
            Ok((Choice { server, tables, search, is_query, query, links, percent }, warning))
        }));
    }
}

impl Choice {
    fn taking(&self) -> Taking {
        let relations = match self.is_query {
            true => Vec::from_iter((!self.query.trim().is_empty()).then(|| Relation::query(&self.query))),
            false => self
                .tables
                .iter()
                .filter(|(_, is_ticked)| *is_ticked)
                .map(|(table, _)| table.clone())
                .collect(),
        };
        Taking {
            server: self.server.clone(),
            relations,
            links: self.links,
            percent: self.percent,
            refresh_by: None,
        }
    }

    fn ui(&mut self, ui: &mut Ui, shell: &Shell) {
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 22.0;
            for (is_query, name) in [(false, "Tables and views"), (true, "A query")] {
                if widgets::tab(ui, name, self.is_query == is_query).clicked() {
                    self.is_query = is_query;
                }
            }
        });
        if self.is_query {
            widgets::text_area(ui, &mut self.query, "SELECT …", 14);
        } else {
            self.tables_ui(ui);
        }
        match shell.project.as_ref().map(|project| project.snapshot().manifest.sample()) {
            None => self.how_ui(ui),
            Some(Some(_)) => drop(widgets::note(ui, "These are linked, as this project's other tables are.")),
            Some(None) => drop(widgets::note(
                ui,
                "All the rows are imported. To link instead, close this project first.",
            )),
        }
    }

    fn tables_ui(&mut self, ui: &mut Ui) {
        widgets::text_box(ui, &mut self.search, "Search the tables", f32::INFINITY);
        let search = fold_case(self.search.trim());
        let mut found = Vec::from_iter(
            self.tables.iter_mut().filter(|(table, _)| fold_case(&table.to_string()).contains(&*search)),
        );
        widgets::card(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if found.is_empty() {
                widgets::muted(ui, "There is no such table that this account can read.");
            }
            let area = ScrollArea::vertical()
                .max_height(LIST_HEIGHT)
                .min_scrolled_height(LIST_HEIGHT)
                .auto_shrink(false);
            area.show_rows(ui, theme::ROW_HEIGHT, found.len(), |ui, rows| {
                for (table, is_ticked) in found[rows].iter_mut().map(|found| &mut **found) {
                    ui.horizontal(|ui| {
                        ui.set_height(theme::ROW_HEIGHT);
                        widgets::checkbox(ui, is_ticked, &table.to_string());
                    });
                }
            });
        });
    }

    fn how_ui(&mut self, ui: &mut Ui) {
        widgets::radio(ui, &mut self.links, false, "Import all the rows");
        widgets::radio(ui, &mut self.links, true, "Link, for data that is too large for this computer");
        if self.links {
            widgets::chips(ui, |ui| {
                widgets::word(ui, "Keep a sample of");
                let shares = [(1, 1), (5, 1), (1, 0), (2, 0), (5, 0), (10, 0), (20, 0)]
                    .map(|(units, scale)| Decimal::new(units, scale));
                let shares = shares.map(|percent| (Some(percent), format!("{percent}% of the users")));
                widgets::choice(
                    ui,
                    "Sample",
                    &mut self.percent,
                    [(None, "a size that suits".to_owned())].into_iter().chain(shares),
                );
            });
            widgets::note(
                ui,
                "You work on the sample at full speed. The crowd's figures and its export come from the server, and are exact.",
            );
        }
    }
}
