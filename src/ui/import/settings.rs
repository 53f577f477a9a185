//! The guesses above the preview, each a chip that corrects it.

use eframe::egui::{Align, Align2, Layout, Sense, Ui, vec2};

use crate::import::{Choices, ENCODINGS, Part, Preview, Role};
use crate::model::recipe::Mode;
use crate::model::{Manifest, TableKind, ValueType};
use crate::ui::theme;
use crate::ui::widgets::{self, Icon};
use crate::words;

const TITLE_WIDTH: f32 = 72.0;
const KINDS: [(TableKind, &str); 3] = [
    (TableKind::Activity, "many rows per user, such as orders"),
    (TableKind::Users, "one row per user"),
    (TableKind::Lookup, "one row per product, store or the like"),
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
        part: &mut Part,
        preview: Option<&Preview>,
        manifest: Option<&Manifest>,
    ) {
        let files = match &part.sources[..] {
            [only] => only.name.clone(),
            all => format!(
                "{}, {} to {}",
                words::counted(all.len() as u64, "file"),
                all[0].name,
                all[all.len() - 1].name
            ),
        };
        let choices = &mut part.choices;
        line_ui(ui, "From", |ui| {
            widgets::strong(ui, &files);
            reading_ui(ui, choices, preview, manifest);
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
        let Some(mut kind) = preview.map(|preview| preview.kind).or(choices.kind) else { return };
        if known.is_none() || choices.mode == Some(Mode::Replace) {
            widgets::muted(ui, "with");
            if widgets::choice(ui, "Kind", &mut kind, KINDS) {
                (choices.kind, choices.date, choices.order, choices.key) = (Some(kind), None, None, None);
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
        for (name, formula) in
            preview.iter().flat_map(|preview| &preview.computed).filter(|(name, _)| !is_chosen(name))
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
    if choices.reading != before {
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
    for &role in Role::of(preview.kind) {
        let own = preview.columns.iter().map(|column| &column.name);
        let computed = preview.computed.iter().filter(|_| role == Role::Amount).map(|(name, _)| name);
        let looked_up = preview.looked_up.iter().filter(|(_, value_type)| match role {
            Role::Uid => *value_type != ValueType::Date,
            Role::Date => *value_type == ValueType::Date,
            Role::Amount => value_type.is_number(),
            Role::Order | Role::Key => false,
        });
        let none = (!matches!(role, Role::Uid | Role::Key)).then(|| (String::new(), "none".to_owned()));
        let columns = computed
            .chain(own)
            .chain(looked_up.map(|(name, _)| name))
            .map(|name| (name.clone(), name.clone()));
        let mut current = preview.role(role).unwrap_or_default().to_owned();
        ui.label(if role == Role::Uid { "customer id (uid)" } else { role.name() });
        if widgets::choice(
            ui,
            &widgets::sentence(role.name()).replace('.', ""),
            &mut current,
            none.into_iter().chain(columns),
        ) {
            // A column has one role, so it leaves the one that it had.
            for (other, _) in preview.roles.iter().filter(|(_, name)| *name == current) {
                choices.set_role(*other, "");
            }
            choices.set_role(role, &current);
        }
        ui.add_space(theme::GAP);
    }
}
