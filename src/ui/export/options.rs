//! The choices in the export dialog, and the request that they make.

use eframe::egui::Ui;

use super::columns::columns_ui;
use super::form::{line, never_contact_ui};
use super::segments;
use crate::model::export::{Addresses, Change, Column, Format, Request, SavedExport, Segments, UserField};
use crate::model::{Decimal, Measure, Result, Rule, Size, TableKind, ValueType, fold_case};
use crate::ui::command::{Command, Define, LibraryTask};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};

const FORMATS: [(Format, &str); 6] = [
    (Format::Csv, "CSV"),
    (Format::Xlsx, "Excel workbook"),
    (Format::Txt, "Text, uids only"),
    (Format::Meta, "Customer list for Meta"),
    (Format::Google, "Customer list for Google"),
    (Format::Roaring, "Roaring bitmap"),
];
const EMAIL_WORDS: [&str; 3] = ["mail", "邮箱", "邮件"];
const PHONE_WORDS: [&str; 4] = ["phone", "mobile", "手机", "电话"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub format: Format,
    columns: Vec<Column>,
    email: Option<UserField>,
    phone: Option<UserField>,
    country: String,
    sample: Option<Size>,
    groups: Vec<u32>,
    hold_out: Decimal,
    /// `None` is the name that it is saved under, or else the crowd's.
    seed: Option<String>,
    pub segments: Option<Segments>,
    /// How many named measures there were when a new label was asked for.
    awaits_label: Option<usize>,
    /// What it is saved as.
    pub name: Option<String>,
    change: Option<Change>,
    crowd_name: String,
    part_rows: Option<u64>,
    /// `None` until the analyst has said: a file then counts, and a copy does not.
    counts_as_contact: Option<bool>,
    shows_campaign: bool,
}

impl Options {
    /// `columns` are those of Members, whose tables are for looking at, and by default contact nobody.
    pub fn new(view: &View, columns: Option<Vec<Measure>>) -> Self {
        let guess = |hints: &[&str]| {
            let reads_so = |name: &str| hints.iter().any(|hint| fold_case(name).contains(hint));
            address_fields(view).into_iter().find(|(_, name)| reads_so(name)).and_then(|(field, _)| field)
        };
        let (email, phone) = (guess(&EMAIL_WORDS), guess(&PHONE_WORDS));
        let (counts_as_contact, columns) = (columns.is_some().then_some(false), columns.unwrap_or_default());
        let columns =
            [UserField::Uid.into()].into_iter().chain(columns.into_iter().map(Column::from)).collect();
        Self {
            columns,
            counts_as_contact,
            email,
            phone,
            crowd_name: view.crowd_name.clone(),
            ..Self::default()
        }
    }

    pub fn of(view: &View, saved: &SavedExport) -> Self {
        let (request, usual) = (saved.request.clone(), Self::new(view, None));
        let (email, phone) = match request.format.is_hashed() {
            true => (request.addresses.email.clone(), request.addresses.phone.clone()),
            false => (usual.email.clone(), usual.phone.clone()),
        };
        Self {
            columns: Request { segments: None, ..request.clone() }.all_columns(),
            change: request.change(),
            format: request.format,
            email,
            phone,
            country: request.addresses.country.map(|country| country.0).unwrap_or_default(),
            sample: request.sample,
            groups: request.groups,
            hold_out: request.hold_out,
            seed: Some(request.seed),
            segments: request.segments,
            name: Some(saved.name.clone()),
            part_rows: request.part_rows,
            counts_as_contact: Some(saved.is_recorded),
            shows_campaign: true,
            ..usual
        }
    }

    fn seed(&self) -> &String {
        self.seed.as_ref().or(self.name.as_ref()).unwrap_or(&self.crowd_name)
    }

    pub fn is_recorded(&self, is_file: bool) -> bool {
        self.counts_as_contact.unwrap_or(is_file) || self.hold_out > Decimal::ZERO
    }

    /// Leaves out the choices that the format has no use for.
    pub fn request(&self, crowd: &Rule) -> Result<Request> {
        let mut addresses = Addresses::default();
        if self.format.is_hashed() {
            let country =
                Some(&self.country).filter(|country| self.phone.is_some() && !country.trim().is_empty());
            let country = country.map(|country| country.parse()).transpose()?;
            addresses = Addresses { email: self.email.clone(), phone: self.phone.clone(), country };
        }
        Ok(Request {
            crowd: crowd.clone(),
            format: self.format,
            columns: if self.format.takes_columns() { self.columns.clone() } else { Vec::new() },
            addresses,
            sample: self.sample,
            groups: self.groups.clone(),
            hold_out: self.hold_out,
            seed: self.seed().clone(),
            segments: self.segments.clone(),
            since: self.change.zip(self.name.clone()),
            part_rows: self.part_rows,
        })
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        line(ui, "Format", |ui| {
            widgets::choice(ui, "Format", &mut self.format, FORMATS);
        });
        if self.format.takes_columns() {
            line(ui, "Columns", |ui| columns_ui(ui, view, &mut self.columns));
        }
        if self.format.is_hashed() {
            self.addresses_ui(ui, view);
        }
        never_contact_ui(ui, view);
        if self.shows_campaign {
            line(ui, "Segments", |ui| self.segments_ui(ui, view));
            self.campaign_ui(ui);
        } else {
            let unfold = Button::new(Look::Link, "Segments, groups, hold-out and more…");
            line(ui, "Campaign", |ui| self.shows_campaign = ui.add(unfold).clicked());
        }
        line(ui, "Repeat", |ui| self.repeat_ui(ui, view));
    }

    fn segments_ui(&mut self, ui: &mut Ui, view: &View) {
        let named = &view.snapshot.library.measures;
        if self.awaits_label.take_if(|known| named.len() > *known).is_some() {
            self.segments = named.last().map(|own| segments::by(Measure::Named(own.id)));
        }
        if segments::choice_ui(ui, view, &mut self.segments, self.format.takes_columns()) {
            self.awaits_label = Some(named.len());
            view.send(Command::Library(LibraryTask::Define(Define::Label)));
        }
    }

    fn campaign_ui(&mut self, ui: &mut Ui) {
        line(ui, "Who", |ui| self.sample_ui(ui));
        line(ui, "Groups", |ui| self.groups_ui(ui));
        if self.sample.is_some() || !self.groups.is_empty() || self.hold_out > Decimal::ZERO {
            line(ui, "Seed", |ui| {
                if let Some(seed) = widgets::value_box(ui, "Seed", self.seed(), |text| Some(text.to_owned()))
                {
                    self.seed = Some(seed);
                }
                widgets::note(ui, "Under one seed, a user always falls in the same group.");
            });
        }
        line(ui, "Parts", |ui| {
            let parts = [(None, "in one file"), (self.part_rows.or(Some(100_000)), "in files of")];
            widgets::choice(ui, "Parts", &mut self.part_rows, parts);
            if let Some(rows) = &mut self.part_rows {
                widgets::count_box(ui, "Users in a file", rows, 1..=u64::MAX);
                ui.label("users");
            }
        });
        line(ui, "Record", |ui| {
            let mut is_recorded = self.is_recorded(true);
            if widgets::checkbox(ui, &mut is_recorded, "Count these users as contacted today").changed() {
                self.counts_as_contact = Some(is_recorded);
            }
            let is_only_for_files = is_recorded && !self.is_recorded(false);
            widgets::note(
                ui,
                if is_only_for_files {
                    "Copying counts nobody."
                } else {
                    "Later crowds can then leave them out."
                },
            );
        });
    }

    fn repeat_ui(&mut self, ui: &mut Ui, view: &View) {
        let mut is_saved = self.name.is_some();
        if widgets::checkbox(ui, &mut is_saved, "Save it, to run again").changed() {
            let numbered = (2..).map(|number| format!("{} {number}", view.crowd_name));
            let mut names = std::iter::once(view.crowd_name.clone()).chain(numbered);
            self.name = names
                .find(|name| view.snapshot.library.campaigns.saved_named(name).is_none())
                .filter(|_| is_saved);
        }
        let Some(name) = &mut self.name else { return };
        ui.label("as");
        if let Some(typed) =
            widgets::value_box(ui, "Name of the export", name, |text| Some(text.trim().to_owned()))
        {
            *name = typed;
        }
        let lists = [
            (None, "the whole list"),
            (Some(Change::New), "only who is new since the last run"),
            (Some(Change::Left), "only who has left since the last run"),
        ];
        ui.label("with");
        widgets::choice(ui, "Each run", &mut self.change, lists);
    }

    fn addresses_ui(&mut self, ui: &mut Ui, view: &View) {
        line(ui, "E-mail", |ui| {
            widgets::choice(ui, "E-mail column", &mut self.email, address_fields(view));
            widgets::note(ui, "The file holds only hashes: no address and no uid.");
        });
        line(ui, "Phone", |ui| {
            widgets::choice(ui, "Phone column", &mut self.phone, address_fields(view));
            if self.phone.is_some() {
                ui.label("from country");
                let typed =
                    widgets::value_box(ui, "Country", &self.country, |text| Some(text.to_uppercase()));
                self.country = typed.unwrap_or_else(|| self.country.clone());
                widgets::note(ui, "Two letters, like US, for numbers that have no + code.");
            }
        });
    }

    fn sample_ui(&mut self, ui: &mut Ui) {
        let (users, percent) = match self.sample {
            Some(Size::Users(users)) => (users, 10.into()),
            Some(Size::Percent(percent)) => (1_000, percent),
            None => (1_000, 10.into()),
        };
        let sizes = [
            (None, "the whole crowd"),
            (Some(Size::Users(users)), "a random number"),
            (Some(Size::Percent(percent)), "a random share"),
        ];
        widgets::choice(ui, "Who", &mut self.sample, sizes);
        match &mut self.sample {
            Some(Size::Users(users)) => {
                widgets::count_box(ui, "Users in the sample", users, 1..=u64::MAX);
                ui.label("users");
            }
            Some(Size::Percent(percent)) => widgets::percent_box(ui, "Share in the sample", percent, "%"),
            None => {}
        }
    }

    fn groups_ui(&mut self, ui: &mut Ui) {
        let mut count = self.groups.len().max(1);
        let label =
            |count: usize| if count == 1 { "one group".to_owned() } else { format!("{count} groups") };
        if widgets::choice(ui, "Groups", &mut count, (1..=6).map(|count| (count, label(count)))) {
            self.groups = if count == 1 { Vec::new() } else { vec![1; count] };
        }
        for (weight, letter) in self.groups.iter_mut().zip('A'..) {
            ui.label(if letter == 'A' { "in the ratio" } else { ":" });
            widgets::count_box(ui, &format!("Size of group {letter}"), weight, 1..=1_000_000);
        }
        ui.label("and hold out");
        widgets::percent_box(ui, "Hold-out", &mut self.hold_out, "%");
        if self.groups.is_empty() {
            widgets::note(ui, "A hold-out is not contacted, and shows the lift later.");
        }
    }
}

fn address_fields(view: &View) -> Vec<(Option<UserField>, String)> {
    let manifest = &view.snapshot.manifest;
    let tables = || manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity));
    let uid = tables().next().map(|table| (Some(UserField::Uid), format!("{} (the uid)", table.roles.uid)));
    let columns = tables().flat_map(|table| {
        let possible = table.columns.iter().filter(|column| column.value_type != ValueType::Date);
        possible.map(|column| (Some(UserField::Measure(table.attribute(column.id))), column.name.clone()))
    });
    [(None, "none".to_owned())].into_iter().chain(uid).chain(columns).collect()
}
