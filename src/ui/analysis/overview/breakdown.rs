//! The crowd by any attribute, with each group's index against the baseline.

use eframe::egui::Ui;

use crate::analysis::{self, Attributes, Count, Facet, Field, NamedField, Report, Scope, Share};
use crate::model::{ColumnId, Decimal, Filter, Grid, Measure, Result, Rule, TableKind};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Cell, Head, Row, long_table_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::{Card, Drawn, Mark, baseline_name};
use crate::ui::view::View;
use crate::ui::{format, widgets};

const MOST_GROUPS: usize = 200;
/// Groups of the baseline in which a group of the crowd is looked for.
const MOST_BASELINE_GROUPS: usize = 5_000;

struct Groups {
    field: Field,
    users: u64,
    shares: Vec<Share>,
}

fn groups(
    scope: &Scope,
    (crowd, field, measure, most): &(Rule, Field, Option<Measure>, usize),
) -> Result<Groups> {
    let shares = match field {
        Field::PerUser(by) => {
            let report = Report {
                crowd: crowd.clone(),
                measure: measure.clone(),
                by: vec![by.clone()],
                most_groups: Some(*most),
                ..Report::default()
            };
            scope.ask(&report)?.by.concat()
        }
        Field::OnRows(..) => {
            let facet = scope.ask(&Facet {
                crowd: crowd.clone(),
                field: field.clone(),
                search: String::new(),
                limit: MOST_BASELINE_GROUPS,
            })?;
            let held = facet.values.into_iter().filter(|found| found.users > 0);
            let mut shares =
                Vec::from_iter(held.map(|found| Share { group: found.group, users: found.users, sum: None }));
            shares.sort_by_key(|share| std::cmp::Reverse(share.users));
            shares.truncate(*most);
            shares
        }
    };
    Ok(Groups { field: field.clone(), users: scope.ask(&Count(crowd.clone()))?, shares })
}

fn options(view: &View) -> Vec<NamedField> {
    let mut options = view.ask("attributes", Attributes).get().cloned().unwrap_or_default();
    let labels = view.catalog().ready_labels().into_iter();
    options.extend(labels.filter_map(|label| NamedField::of_measure(label, view.catalog())));
    for table in view
        .snapshot
        .manifest
        .tables_of(TableKind::Activity)
        .filter(|table| table.roles.tag_and_value.is_none())
    {
        let columns = table.columns.iter().filter(|column| {
            column.value_type.is_text() && !column.hidden && table.roles.order != Some(column.id)
        });
        options.extend(columns.map(|column| NamedField {
            name: format!("{} (any row)", column.name),
            ..NamedField::new(column, Field::OnRows(column.id, Filter::TRUE))
        }));
    }
    options
}

/// At first, the attribute that comes nearest to filling the card without overflowing it.
fn likeliest<'a>(view: &View, options: &'a [NamedField]) -> Option<&'a NamedField> {
    let values = |named: &NamedField| named.values(view.snapshot);
    options.iter().min_by_key(|named| {
        (
            named.column.is_none(),
            !matches!(named.field, Field::PerUser(_)),
            !(2..=100).contains(&values(named)),
            values(named).abs_diff(6),
        )
    })
}

pub fn breakdown_ui(
    ui: &mut Ui,
    view: &View,
    measure: Option<&Measure>,
    by: &mut Option<(Option<ColumnId>, String)>,
) -> Drawn {
    let options = options(view);
    let on_column =
        || options.iter().filter(|named| by.as_ref().is_some_and(|(column, _)| *column == named.column));
    let chosen = on_column()
        .min_by_key(|named| by.as_ref().is_none_or(|(_, name)| *name != named.name))
        .or(likeliest(view, &options));
    let Some(named) = chosen else {
        let why = "Import a file of customers to break the crowd down by their attributes.";
        return Card::new(view, "By attribute").show_empty(ui, why);
    };
    Card::new(view, "By").caption(format!("By {}", named.name)).about_measure().resting_out_of_view().show(
        ui,
        |ui, card| {
            card.title_ui(ui, |ui| {
                let key = |named: &NamedField| (named.column, named.name.clone());
                let mut current = key(named);
                if widgets::choice(
                    ui,
                    "By",
                    &mut current,
                    options.iter().map(|named| (key(named), &named.name)),
                ) {
                    *by = Some(current);
                }
            });
            let ask = |place, crowd: &Rule, measure: Option<&Measure>, most| {
                view.ask_with(place, (crowd.clone(), named.field.clone(), measure.cloned(), most), groups)
            };
            let crowd = ask("breakdown", &view.crowd, measure, MOST_GROUPS);
            let baseline = baseline_name(view)
                .map(|_| ask("breakdown_baseline", &view.baseline, None, MOST_BASELINE_GROUPS));
            crowd.show(ui, |ui, crowd| {
                let theirs = baseline.as_ref().and_then(|baseline| baseline.get());
                crowd.ui(ui, view, theirs);
                card.figures(|| crowd.grid(&named.name, theirs));
            });
        },
    )
}

impl Groups {
    fn index(&self, share: &Share, baseline: Option<&Self>) -> Option<Decimal> {
        let baseline = baseline.filter(|baseline| baseline.field == self.field)?;
        let theirs = baseline.shares.iter().find(|other| other.group == share.group)?;
        analysis::index((share.users, self.users), (theirs.users, baseline.users))
    }

    fn ui(&self, ui: &mut Ui, view: &View, baseline: Option<&Self>) {
        let Some(largest) = self.shares.iter().map(|share| share.users).max() else {
            return footnote(ui, "Nobody to break down.");
        };
        let (is_compared, has_total) = (baseline_name(view).is_some(), self.shares[0].sum.is_some());
        let mut heads = Vec::from(["", "", "users"].map(Head::from));
        heads.extend(has_total.then(|| Head::spare("total")));
        heads.push(if is_compared { Head::from("index") } else { Head::spare("share") });
        long_table_ui(ui, view, &heads, self.shares.len(), |at| {
            let (share, index) = (&self.shares[at], self.index(&self.shares[at], baseline));
            let (name, part) =
                (format::value_or_blank(share.group.value.as_ref()), words::share(share.users, self.users));
            let rule = || self.field.rule(&view.snapshot.manifest, share.group.test.clone());
            let mark = Mark::trying(&name, share.users, rule)
                .detail("Share", &part)
                .details(share.sum.map(|sum| ("Total", format::figure(sum))))
                .details(is_compared.then(|| ("Index", words::index(index))));
            let bars = Cell::Bars(share.users as f32 / largest as f32, None);
            let mut cells = vec![Cell::Text(name), bars, Cell::count(share.users)];
            cells.extend(has_total.then(|| Cell::number(share.sum)));
            cells.push(if is_compared { Cell::Index(index) } else { Cell::MutedFigure(part) });
            Row { cells, mark: Some(mark) }
        });
        if self.shares.len() == MOST_GROUPS {
            footnote(ui, format!("These are the {MOST_GROUPS} largest groups."));
        }
    }

    fn grid(&self, name: &str, baseline: Option<&Self>) -> Grid {
        let shares = || self.shares.iter();
        Grid::default()
            .values(name, shares().map(|share| share.group.value.clone()))
            .counts("users", shares().map(|share| share.users))
            .numbers("total", shares().map(|share| share.sum))
            .numbers("index", shares().map(|share| self.index(share, baseline.or(Some(self)))))
    }
}
