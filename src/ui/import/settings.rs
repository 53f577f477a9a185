//! The guesses above the preview, each a chip that corrects it.

use eframe::egui::{Align, Align2, Layout, Sense, Ui, vec2};

use crate::model::recipe::{Mode, Reading};
use crate::model::{Manifest, TableKind, ValueType};
use crate::project::importing::{Choices, ENCODINGS, Preview, Role, Source};
use crate::ui::theme;
use crate::ui::widgets::{self, Icon};
use crate::words;

const TITLE_WIDTH: f32 = 72.0;
/// Each with whether it is a long table.
const KINDS: [((TableKind, bool), &str); 4] = [
    ((TableKind::Activity, false), "many rows per user, such as orders"),
    ((TableKind::Users, false), "one row per user"),
    ((TableKind::Lookup, false), "one row per product, store or the like"),
    ((TableKind::Activity, true), "a row per user, tag and value"),
];
const DELIMITERS: [(char, &str); 5] =
    [(',', "commas"), (';', "semicolons"), ('\t', "tabs"), ('|', "bars"), (' ', "aligned spaces")];

/// What is being typed.
#[derive(Default)]
pub struct Settings {
    name: Option<String>,
    formula: Option<String>,
}

impl Settings {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        sources: &[Source],
        choices: &mut Choices,
        preview: Option<&Preview>,
        manifest: Option<&Manifest>,
    ) {
        let files = match sources {
            [only] => only.name.clone(),
            all => format!(
                "{}, {} to {}",
                words::counted(all.len() as u64, "file"),
                all[0].name,
                all[all.len() - 1].name
            ),
        };
        line_ui(ui, "From", |ui| {
            widgets::strong(ui, &files);
            match &sources[0].fetch {
                Some(fetch) => {
                    _ = widgets::muted(ui, format!("on {}", fetch.origin.upstream.url.host_and_port()))
                }
                None => reading_ui(ui, choices, preview, manifest),
            }
            if let Some(export) = preview.and_then(|preview| preview.export.as_ref()) {
                ui.colored_label(theme::palette(ui).good, format!("recognised as {export}"));
            }
        });
        line_ui(ui, "Into", |ui| self.table_ui(ui, choices, preview, manifest));
        if let Some(preview) = preview {
            line_ui(ui, "Roles", |ui| roles_ui(ui, choices, preview));
        }
        if preview.is_some() || !choices.compute.is_empty() {
            line_ui(ui, "Computed", |ui| self.computed_ui(ui, choices, preview));
        }
    }

    fn table_ui(
        &mut self,
        ui: &mut Ui,
        choices: &mut Choices,
        preview: Option<&Preview>,
        manifest: Option<&Manifest>,
    ) {
        let name = choices.table.clone().unwrap_or_default();
        let known = manifest.and_then(|manifest| manifest.table_named(&name));
        if let Some(manifest) = manifest {
            let mut target = known.map(|table| table.name.clone());
            let tables = manifest.tables.iter().map(|table| (Some(table.name.clone()), table.name.clone()));
            if widgets::choice(ui, "Table", &mut target, tables.chain([(None, "a new table".to_owned())])) {
                let fresh = (2..)
                    .map(|count| format!("{name}_{count}"))
                    .find(|name| manifest.table_named(name).is_none());
                *choices = Choices {
                    table: target.or(fresh),
                    reading: choices.reading.clone(),
                    ..Choices::default()
                };
                self.name = None;
            }
        }
        if let Some(table) = known {
            let update = match table.kind {
                TableKind::Users => Some("update by uid"),
                TableKind::Lookup => Some("update by key"),
                TableKind::Activity => table.roles.order.map(|_| "update by order id"),
            };
            let modes = [
                (None, Some("add what is new")),
                (Some(Mode::Append), Some("append every row")),
                (Some(Mode::Update), update),
                (Some(Mode::ReplaceDates), table.roles.date.map(|_| "replace the files' dates")),
                (Some(Mode::Replace), Some("replace the whole table")),
            ];
            widgets::choice(
                ui,
                "Mode",
                &mut choices.mode,
                modes.into_iter().filter_map(|(mode, label)| Some((mode, label?))),
            );
        } else {
            let typed = self.name.get_or_insert(name);
            if widgets::text_box(ui, typed, "Table name", 190.0).lost_focus() {
                choices.table = self.name.take().map(|name| name.trim().to_owned());
            }
        }
        let shown = preview.map(|preview| (preview.kind, preview.role(Role::Tag).is_some()));
        let Some(mut kind) = shown.or(choices.kind.map(|kind| (kind, choices.is_long == Some(true)))) else {
            return;
        };
        if known.is_none() || choices.mode == Some(Mode::Replace) {
            widgets::muted(ui, "with");
            if widgets::choice(ui, "Kind", &mut kind, KINDS) {
                (choices.kind, choices.is_long) = (Some(kind.0), Some(kind.1));
                if kind.0 != TableKind::Activity {
                    (choices.date, choices.order) = (None, None);
                }
                choices.key.take_if(|_| kind.0 != TableKind::Lookup);
            }
        }
    }

    fn computed_ui(&mut self, ui: &mut Ui, choices: &mut Choices, preview: Option<&Preview>) {
        let is_chosen = |name: &str| {
            choices
                .compute
                .iter()
                .any(|text| text.split('=').next().is_some_and(|own| own.trim().trim_matches('"') == name))
        };
        // Spend is said in words below.
        let is_spend = |name: &str| {
            preview.is_some_and(|preview| preview.paid.is_some() && preview.role(Role::Amount) == Some(name))
        };
        for (name, formula) in preview
            .iter()
            .flat_map(|preview| &preview.computed)
            .filter(|(name, _)| !is_chosen(name) && !is_spend(name))
        {
            ui.label(format!("{name} = {formula}"));
            ui.add_space(theme::GAP);
        }
        choices.compute.retain(|text| {
            ui.label(text);
            !widgets::icon_button(ui, Icon::X, &format!("Remove {text}")).clicked()
        });
        let Some(formula) = &mut self.formula else {
            self.formula = widgets::link(ui, "+ Column").clicked().then(String::new);
            return;
        };
        let response = widgets::text_box(ui, formula, "net = Quantity * Price - Discount", 300.0);
        if widgets::entered(&response) | widgets::button(ui, "Add").clicked() {
            choices.compute.extend(self.formula.take().filter(|formula| !formula.trim().is_empty()));
        }
    }
}

fn line_ui(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal_top(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(TITLE_WIDTH, theme::BUTTON_HEIGHT), Sense::hover());
        widgets::paint_text(
            ui,
            rect,
            Align2::LEFT_CENTER,
            title,
            theme::regular(theme::BODY),
            theme::palette(ui).muted,
        );
        let line = Layout::left_to_right(Align::Center).with_main_wrap(true);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), theme::BUTTON_HEIGHT), line, contents);
    });
    ui.add_space(-theme::GAP / 2.0);
}

fn reading_ui(ui: &mut Ui, choices: &mut Choices, preview: Option<&Preview>, manifest: Option<&Manifest>) {
    let known = manifest.zip(choices.table.as_ref()).and_then(|(manifest, name)| manifest.table_named(name));
    let reading = known.map_or(choices.reading.clone(), |table| choices.reading.or(&table.recipe.reading));
    let before = choices.reading.clone();
    if let Some((mut sheet, preview)) = preview.and_then(|preview| Some((preview.sheet.clone()?, preview))) {
        widgets::muted(ui, "sheet");
        if widgets::choice(ui, "Sheet", &mut sheet, preview.sheets.iter().map(|name| (name.clone(), name))) {
            (choices.reading.sheet, choices.reading.header_line) = (Some(sheet), None);
        }
    }
    if preview.is_none_or(|preview| preview.delimiter.is_some()) {
        let mut encoding = reading.encoding.unwrap_or("utf-8".to_owned());
        let encodings = ENCODINGS.map(|(name, whose)| (name.to_owned(), format!("{whose} ({name})")));
        widgets::muted(ui, "as");
        if widgets::choice(ui, "Encoding", &mut encoding, encodings) {
            choices.reading.encoding = Some(encoding);
        }
        let mut delimiter = preview.and_then(|preview| preview.delimiter).or(reading.delimiter);
        widgets::muted(ui, "separated by");
        let unknown = delimiter.is_none().then_some((None, "what the file shows"));
        let delimiters = DELIMITERS.map(|(delimiter, name)| (Some(delimiter), name));
        if widgets::choice(ui, "Delimiter", &mut delimiter, unknown.into_iter().chain(delimiters)) {
            choices.reading.delimiter = delimiter;
        }
    }
    if preview.is_none_or(|preview| preview.delimiter.is_some() || preview.sheet.is_some()) {
        let mut line = reading.header_line.or(preview.map(|preview| preview.header_line));
        let unknown = line.is_none().then(|| (None, "find the header".to_owned()));
        let lines =
            (1..=line.unwrap_or(0).max(50)).map(|line| (Some(line), format!("header on line {line}")));
        if widgets::choice(
            ui,
            "Header",
            &mut line,
            unknown.into_iter().chain([(Some(0), "no header".to_owned())]).chain(lines),
        ) {
            choices.reading.header_line = line;
        }
    }
    if preview.is_some_and(|preview| preview.has_instants) {
        let mut zone = reading.zone.unwrap_or("UTC".to_owned());
        let zones = jiff::tz::db().available().map(|name| name.to_string()).filter(|name| name.contains('/'));
        widgets::muted(ui, "in the time zone");
        if widgets::choice(
            ui,
            "Time zone",
            &mut zone,
            ["UTC".to_owned()].into_iter().chain(zones).map(|name| (name.clone(), name)),
        ) {
            choices.reading.zone = Some(zone);
        }
    }
    let layout = |reading: &Reading| (reading.sheet.clone(), reading.delimiter, reading.header_line);
    let has_plain_headings =
        preview.is_some_and(|preview| preview.columns.iter().all(|column| column.name.is_ascii()));
    if layout(&choices.reading) != layout(&before)
        || (choices.reading.encoding != before.encoding && !has_plain_headings)
    {
        // The columns may be others now.
        *choices = Choices {
            table: choices.table.take(),
            mode: choices.mode,
            reading: choices.reading.clone(),
            refresh: choices.refresh,
            ..Choices::default()
        };
    }
}

fn roles_ui(ui: &mut Ui, choices: &mut Choices, preview: &Preview) {
    let long = preview.role(Role::Tag).map(|_| &[Role::Uid, Role::Tag, Role::Value, Role::Date][..]);
    let spend = preview.paid.as_ref().and(preview.role(Role::Amount));
    for &role in long.unwrap_or(Role::of(preview.kind)) {
        let own = preview.columns.iter().map(|column| &column.name);
        let computed = preview
            .computed
            .iter()
            .map(|(name, _)| name)
            .filter(|name| role == Role::Amount && Some(name.as_str()) != spend);
        let looked_up = preview.looked_up.iter().filter(|(_, value_type)| match role {
            Role::Uid => *value_type != ValueType::Date,
            Role::Date => *value_type == ValueType::Date,
            Role::Amount => value_type.is_number(),
            _ => false,
        });
        let none = matches!(role, Role::Date | Role::Amount | Role::Order)
            .then(|| (String::new(), "none".to_owned()));
        let columns = computed
            .chain(own)
            .chain(looked_up.map(|(name, _)| name))
            .map(|name| (name.clone(), name.clone()));
        let paid = preview.paid.as_deref().filter(|_| role == Role::Amount);
        let mut current = paid.or(preview.role(role)).unwrap_or_default().to_owned();
        ui.label(if role == Role::Uid { "customer id (uid)" } else { role.name() });
        if widgets::choice(
            ui,
            &widgets::sentence(role.name()).replace('.', ""),
            &mut current,
            none.into_iter().chain(columns),
        ) {
            // A column has one role, so it leaves the one that it had.
            for (other, _) in preview.roles.iter().filter(|(_, name)| *name == current) {
                let swapped = preview.role(role).filter(|_| long.is_some() && *other != Role::Date);
                choices.set_role(*other, swapped.unwrap_or_default());
            }
            choices.set_role(role, &current);
        }
        ui.add_space(theme::GAP);
    }
}
