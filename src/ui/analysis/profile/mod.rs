//! Profile: who the crowd's people are and what they buy, beside the baseline.

mod cross;

use eframe::egui::Ui;

use super::parts::baseline::{baseline_name, in_a_line, legend};
use super::parts::controls::{footnote, needs_ui};
use super::parts::table::{Cell, Head, Row, first_rows_ui, is_sorted, more_ui, rows_wanted};
use super::parts::words;
use super::settings::CrossSettings;
use super::{Card, Drawn, Mark, abreast};
use crate::analysis::{Field, FieldProfile, NamedField, Profile, ProfileAnswer, ProfileFields, ValueShare};
use crate::board::Topic;
use crate::model::{Decimal, Measure, Reach, Rule};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};
use crate::ui::{format, theme};
use crate::words::told_apart;

const FIRST_VALUES: usize = 8;
const MOST_SORTED: usize = 500;
const FIRST_FIELDS: usize = 16;
const FIRST_TRAITS: usize = 6;
/// Up to this many values that no member has keep their rows.
const FEW_EMPTY_VALUES: usize = 3;
/// The index of fewer users than this is too chancy to colour.
const FEW_USERS: u64 = 5;
/// What a card's margins, bars and figures take of its width.
const BESIDE_NAMES: f32 = 210.0;

pub fn chips_ui(ui: &mut Ui, settings: &mut CrossSettings) {
    for (text, is_cross) in [("Attributes", false), ("Cross-table", true)] {
        let look = if settings.is_open == is_cross { Look::Chip } else { Look::Quiet };
        if ui.add(Button::new(look, text)).clicked() {
            settings.is_open = is_cross;
        }
    }
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut CrossSettings) {
    if settings.is_open {
        return cross::ui(ui, view, settings);
    }
    let fields = view.ask("profile fields", ProfileFields);
    let Some(fields) = fields.get().cloned() else { return fields.show(ui, |_, _| {}).unwrap_or_default() };
    let narrowed = told_apart(fields, &view.snapshot.manifest).into_iter().map(|named| NamedField {
        field: named.field.narrowed(&view.focus, &view.snapshot.manifest).0,
        ..named
    });
    let asked = question(&view.crowd, &view.baseline, narrowed.collect(), FIRST_VALUES);
    let profile = view.ask("profile", asked.clone());
    profile.show(ui, |ui, profile| cards_ui(ui, view, &asked, profile));
}

fn cards_ui(ui: &mut Ui, view: &View, asked: &Profile, profile: &ProfileAnswer) {
    if profile.fields.is_empty() {
        let advice = "Import a file with a row for each customer, or orders with a column such as country.";
        return needs_ui(ui, view, "Profile needs attributes", advice);
    }
    traits_ui(ui, view, profile);
    let found = found_fields(ui, profile);
    let shown = &found[..found.len().min(rows_wanted(ui, FIRST_FIELDS))];
    let half = ui.available_width() / 2.0;
    let (narrow, wide): (Vec<&FieldProfile>, Vec<_>) =
        shown.iter().partition(|field| width_needed(ui, field) <= half);
    let (pairs, odd_one) = narrow.as_chunks::<2>();
    for [first, second] in pairs {
        abreast(ui, |[left, right]| {
            vec![field_ui(left, view, profile, first), field_ui(right, view, profile, second)]
        });
    }
    for field in odd_one.iter().chain(&wide) {
        field_ui(ui, view, profile, field);
    }
    more_ui(ui, FIRST_FIELDS, shown.len(), found.len());
    all_fields_ui(ui, view, asked);
}

fn question(crowd: &Rule, baseline: &Rule, fields: Vec<NamedField>, most_values: usize) -> Profile {
    Profile { crowd: crowd.clone(), baseline: baseline.clone(), fields, most_values }
}

/// For its card to show each value's name whole.
fn width_needed(ui: &Ui, field: &FieldProfile) -> f32 {
    let name = |value: &ValueShare| {
        widgets::text_width(ui, &words::group(&value.group), theme::regular(theme::BODY))
    };
    field.values.iter().map(name).fold(0.0, f32::max) + BESIDE_NAMES
}

/// A card of several fields goes by the bar in those that are about rows.
fn about_fields<'a>(view: &'a View<'a>, title: &str, fields: &[NamedField]) -> Card<'a> {
    let tables = NamedField::tables_of_rows(fields, &view.snapshot.manifest);
    tables.into_iter().fold(Card::new(view, title), |card, table| card.about_rows(table, Reach::ALL))
}

fn all_fields_ui(ui: &mut Ui, view: &View, asked: &Profile) {
    about_fields(view, "Whole profile", &asked.fields)
        .topic(Topic::Profile { fields: asked.fields.clone() })
        .without_picture()
        .hint("every value of every attribute, as one table to copy or save")
        .show(ui, |ui, card| card.title_ui(ui, |_| {}));
}

/// All the fields; where they are many, those that match a search box.
fn found_fields<'a>(ui: &mut Ui, profile: &'a ProfileAnswer) -> Vec<&'a FieldProfile> {
    let id = ui.make_persistent_id("attribute search");
    let mut search = String::new();
    if profile.fields.len() > FIRST_FIELDS {
        search = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        widgets::text_box(ui, &mut search, "Search attributes", 240.0);
        ui.data_mut(|data| data.insert_temp(id, search.clone()));
    }
    let search = crate::model::fold_case(search.trim());
    profile
        .fields
        .iter()
        .filter(|field| crate::model::fold_case(&field.field.name).contains(&*search))
        .collect()
}

fn traits_ui(ui: &mut Ui, view: &View, profile: &ProfileAnswer) {
    let fields = Vec::from_iter(profile.fields.iter().map(|own| own.field.clone()));
    let card = about_fields(view, "What sets them apart", &fields).topic(Topic::Traits { fields });
    if baseline_name(view).is_none() {
        card.show_empty(
            ui,
            "Narrow the crowd, or choose another to compare against, and its differences show here.",
        );
        return;
    }
    if profile.traits.is_empty() {
        let why = format!(
            "Apart from its own rules, nothing sets this crowd clearly apart from {}.",
            in_a_line(view)
        );
        card.show_empty(ui, &why);
        return;
    }
    card.hint("click a row to filter").legend(legend(ui, view)).show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let shown = profile.traits.len().min(rows_wanted(ui, FIRST_TRAITS));
        let longest = longest_share(profile.traits.iter().map(|(_, value)| value), true);
        let usual = format!("of {}", in_a_line(view));
        let heads =
            [Head { name: "field", ..Head::default() }, Head::of_names(), Head::default()].into_iter();
        let heads = Vec::from_iter(heads.chain(["users", "of crowd", &usual, "index"].map(Head::from)));
        first_rows_ui(ui, view, &heads, (shown, profile.traits.len()), |at| {
            let (place, value) = &profile.traits[at];
            let field = &profile.fields[*place].field;
            let mut row = value_row(view, profile, field, value, longest);
            row.cells[4] = Cell::Index(value.index);
            row.cells.insert(0, Cell::Muted(field.name.clone()));
            row.cells
                .insert(5, Cell::MutedFigure(words::share(value.baseline_users, profile.baseline_users)));
            row
        });
        footnote(ui, format!("An index of 200 means twice as common as among {}.", in_a_line(view)));
        more_ui(ui, FIRST_TRAITS, shown, profile.traits.len());
    });
}

fn field_ui(ui: &mut Ui, view: &View, profile: &ProfileAnswer, first: &FieldProfile) -> Drawn {
    let field = &first.field;
    let hint = match (field.table_of_rows(&view.snapshot.manifest), &field.field) {
        (Some(table), Field::OnRows(_, filter)) if table.without_purchases(filter).0 => {
            "who bought each".to_owned()
        }
        (Some(table), _) => format!("on any row of {}", table.name),
        (None, Field::PerUser(Measure::Aggregate { .. })) => "each user’s latest".to_owned(),
        (None, _) => String::new(),
    };
    let fields = vec![field.clone()];
    let card = about_fields(view, &field.name, &fields)
        .caption(format!("Users by {}", field.name))
        .topic(Topic::Profile { fields });
    let card = if hint.is_empty() { card } else { card.about(&hint).hint(&hint) };
    let shown = ui.push_id((field.column, &field.name), |ui| {
        card.picture_legend(legend(ui, view)).show(ui, |ui, card| {
            card.title_ui(ui, |_| {});
            let asked = |most| question(&view.crowd, &view.baseline, vec![field.clone()], most);
            let wanted = rows_wanted(ui, FIRST_VALUES);
            // A sort goes through more values than are shown.
            let most = if is_sorted(ui, "rows") { MOST_SORTED } else { wanted };
            let longer = (most > FIRST_VALUES).then(|| view.ask(("values", &field.field), asked(most)));
            let longer = longer.as_ref().and_then(|longer| longer.get());
            let (profile, listed) = longer.map_or((profile, first), |longer| (longer, &longer.fields[0]));
            let has_baseline = baseline_name(view).is_some();
            let (mut values, all) = (&listed.values[..], listed.values.len() + listed.values_left_out);
            let held = values.iter().rposition(|value| value.users > 0).map_or(0, |last| last + 1);
            let folds = field.value_type.is_text() && held < values.len() && all - held > FEW_EMPTY_VALUES;
            values = if folds { &values[..held] } else { values };
            let longest = longest_share(values.iter(), has_baseline);
            let heads =
                [Head::of_names(), Head::default(), "users".into(), "of crowd".into(), "index".into()];
            let shown = if listed.values_left_out == 0 && most == wanted {
                values.len()
            } else {
                wanted.min(values.len())
            };
            let row = |at: usize| value_row(view, profile, field, &values[at], longest);
            first_rows_ui(ui, view, &heads[..4 + usize::from(has_baseline)], (shown, values.len()), row);
            if folds {
                footnote(
                    ui,
                    format!(
                        "Nobody in the crowd has the other {} values.",
                        format::count((all - held) as u64)
                    ),
                );
            }
            if !folds && listed.values_left_out > 0 || most > FIRST_VALUES {
                more_ui(ui, FIRST_VALUES, shown, if folds { held } else { all });
            }
        })
    });
    shown.inner
}

fn longest_share<'a>(values: impl Iterator<Item = &'a ValueShare>, with_baseline: bool) -> f64 {
    let shares = values.flat_map(|value| [value.share, value.baseline_share.filter(|_| with_baseline)]);
    shares.flatten().map(Decimal::to_f64).fold(f64::EPSILON, f64::max)
}

fn value_row<'a>(
    view: &View,
    profile: &ProfileAnswer,
    field: &NamedField,
    value: &'a ValueShare,
    longest: f64,
) -> Row<'a> {
    let (baseline, name) = (baseline_name(view), words::group(&value.group));
    let length = |share: Option<Decimal>| (share.unwrap_or_default().to_f64() / longest) as f32;
    let usual = format!(
        "{} ({})",
        words::share(value.baseline_users, profile.baseline_users),
        format::count(value.baseline_users)
    );
    let mark = Mark::new(format!("{} {name}", field.name), value.users, || value.rule.clone())
        .detail("Share of the crowd", words::share(value.users, profile.users))
        .details(baseline.map(|baseline| (baseline, usual)))
        .details(baseline.map(|_| ("Index", words::index(value.index))));
    let mut cells = vec![
        Cell::Text(name),
        Cell::Bars(length(value.share), baseline.map(|_| length(value.baseline_share))),
        Cell::count(value.users),
        Cell::Figure(words::share(value.users, profile.users)),
    ];
    let index = baseline.map(|_| Cell::Index(value.index));
    cells.extend(index.map(|index| if value.users < FEW_USERS { index.muted() } else { index }));
    Row { cells, mark: Some(mark) }
}
