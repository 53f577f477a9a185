//! The choices in the export dialog, and the request that they make.

use eframe::egui::Ui;

use super::form::{line, never_contact_ui};
use crate::export::{AddressField, Addresses, Format, Request};
use crate::model::{Decimal, Measure, Result, Rule, Size, TableKind, ValueType, fold_case};
use crate::ui::rules;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};
use crate::words;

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
    columns: Vec<Measure>,
    email: Option<AddressField>,
    phone: Option<AddressField>,
    country: String,
    sample: Option<Size>,
    groups: Vec<u32>,
    hold_out: Decimal,
    seed: String,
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
        Self { columns, counts_as_contact, email, phone, seed: view.crowd_name.clone(), ..Self::default() }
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
            seed: self.seed.clone(),
            part_rows: self.part_rows,
        })
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        line(ui, "Format", |ui| {
            widgets::choice(ui, "Format", &mut self.format, FORMATS);
        });
        if self.format.takes_columns() {
            line(ui, "Columns", |ui| self.columns_ui(ui, view));
        }
        if self.format.is_hashed() {
            self.addresses_ui(ui, view);
        }
        never_contact_ui(ui, view);
        if self.shows_campaign {
            self.campaign_ui(ui);
        } else {
            let unfold = Button::new(Look::Link, "Sample, groups, hold-out and more…");
            line(ui, "Campaign", |ui| self.shows_campaign = ui.add(unfold).clicked());
        }
    }

    fn campaign_ui(&mut self, ui: &mut Ui) {
        line(ui, "Who", |ui| self.sample_ui(ui));
        line(ui, "Groups", |ui| self.groups_ui(ui));
        if self.sample.is_some() || !self.groups.is_empty() || self.hold_out > Decimal::ZERO {
            line(ui, "Seed", |ui| {
                if let Some(seed) = widgets::value_box(ui, "Seed", &self.seed, |text| Some(text.to_owned())) {
                    self.seed = seed;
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

    fn columns_ui(&mut self, ui: &mut Ui, view: &View) {
        ui.label("uid");
        let mut removed = None;
        for (index, measure) in self.columns.iter_mut().enumerate() {
            let label = words::measure_label(measure, view.catalog());
            let chip = Button::new(Look::Chip, &label).caret().named("Column");
            widgets::menu(ui, chip, &format!("column {index}"), 340.0, |ui| {
                if !matches!(measure, Measure::Attribute(_)) {
                    widgets::chips(ui, |ui| rules::measure_ui(ui, view, measure));
                    widgets::menu_separator(ui);
                }
                removed = widgets::menu_item(ui, Icon::X, "Remove column").then_some(index);
            });
        }
        removed.map(|index| self.columns.remove(index));
        let added = widgets::menu(ui, Button::new(Look::Link, "+ Column"), "add column", 300.0, |ui| {
            widgets::option_list(ui, &column_choices(view), None)
        });
        self.columns.extend(added.flatten());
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

/// The measure on screen, the users' columns, the usual measures, and the latest of each other column.
fn column_choices(view: &View) -> Vec<(Measure, String)> {
    let labelled = |measure: Measure| (measure.clone(), words::measure_label(&measure, view.catalog()));
    let attributes = |kind| {
        view.snapshot.manifest.tables_of(kind).flat_map(|table| {
            table
                .columns
                .iter()
                .filter(|column| !column.hidden)
                .map(|column| labelled(table.attribute(column.id)))
        })
    };
    let on_screen = view.measure.clone().map(labelled).into_iter();
    let all = on_screen.chain(attributes(TableKind::Users)).chain(rules::ready_measures(view.catalog()));
    let all = all.chain(view.catalog().ready_labels().into_iter().map(labelled));
    let mut seen = foldhash::HashSet::default();
    all.chain(attributes(TableKind::Activity)).filter(|(measure, _)| seen.insert(measure.clone())).collect()
}

fn address_fields(view: &View) -> Vec<(Option<AddressField>, String)> {
    let manifest = &view.snapshot.manifest;
    let tables = || manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity));
    let uid =
        tables().next().map(|table| (Some(AddressField::Uid), format!("{} (the uid)", table.roles.uid)));
    let columns = tables().flat_map(|table| {
        let possible = table.columns.iter().filter(|column| column.value_type != ValueType::Date);
        possible.map(|column| (Some(AddressField::Measure(table.attribute(column.id))), column.name.clone()))
    });
    [(None, "none".to_owned())].into_iter().chain(uid).chain(columns).collect()
}
