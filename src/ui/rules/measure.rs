//! A measure as chips: what is worked out, over which dates, on which rows.

use eframe::egui::Ui;

use super::derived::date_part;
use super::filter::{Conditions, filter_chips_ui, filter_ui};
use super::range::range_ui;
use crate::model::{
    Aggregate, Catalog, Column, DateFunction, DateRange, Deed, Filter, Function, Measure, Score, Scored,
    Table, TableId, TableKind, ValueType,
};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, word};
use crate::words::measure_name;

/// What an aggregate's first chip chooses.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The sum of the amount.
    Spent,
    Of(Function),
    DaysSince(Function),
    Rows,
    Orders,
}

const KINDS: [(Kind, &str); 14] = [
    (Kind::Spent, "Spent"),
    (Kind::Of(Function::Sum), "Sum"),
    (Kind::Orders, "Number of orders"),
    (Kind::Rows, "Number of rows"),
    (Kind::Of(Function::Distinct), "Distinct count"),
    (Kind::Of(Function::Count), "Count of filled cells"),
    (Kind::Of(Function::Mean), "Mean"),
    (Kind::Of(Function::Min), "Lowest"),
    (Kind::Of(Function::Max), "Highest"),
    (Kind::Of(Function::First), "First"),
    (Kind::Of(Function::Latest), "Latest"),
    (Kind::Of(Function::Favourite), "Favourite"),
    (Kind::DaysSince(Function::Min), "Days since the first"),
    (Kind::DaysSince(Function::Max), "Days since the last"),
];

impl Kind {
    fn takes(self, table: &Table, column: &Column) -> bool {
        match self {
            Self::Of(Function::Sum) if table.roles.amount == Some(column.id) => false,
            Self::Of(Function::Sum | Function::Mean) => column.value_type.is_number(),
            Self::Of(Function::Min | Function::Max) => !column.value_type.is_text(),
            Self::Of(Function::Favourite) => column.value_type.is_text(),
            Self::Of(_) => true,
            Self::DaysSince(_) => column.value_type == ValueType::Date,
            Self::Spent | Self::Rows | Self::Orders => false,
        }
    }

    /// This kind over all of a table's rows: on `wanted`, if it can be, or else on the likeliest column.
    fn over(self, table: &Table, wanted: Option<&Column>) -> Option<Measure> {
        let roles = [table.roles.amount, table.roles.date]
            .into_iter()
            .flatten()
            .filter_map(|id| table.column(id).ok());
        let column = wanted
            .into_iter()
            .chain(roles)
            .chain(table.product_columns())
            .chain(&table.columns)
            .find(|column| self.takes(table, column));
        Some(match self {
            Self::Spent => table.spend()?,
            Self::Orders if Deed::of(table) != Deed::Bought && table.roles.order.is_none() => return None,
            Self::Of(function) => Measure::of(table.id, function, column?.id),
            Self::DaysSince(function) => {
                Measure::DaysSince(Box::new(Measure::of(table.id, function, column?.id)))
            }
            Self::Rows => Measure::aggregate(table.id, Aggregate::Rows),
            Self::Orders => Measure::aggregate(table.id, Aggregate::Orders),
        })
    }
}

pub fn rows(measure: &Measure) -> Option<(TableId, Aggregate, &Filter)> {
    match measure {
        Measure::Aggregate { table, aggregate, filter } => Some((*table, *aggregate, filter)),
        Measure::DaysSince(date) => rows(date),
        _ => None,
    }
}

/// What a share or a change is of; any other measure itself.
pub fn inner<'a>(measure: &'a Measure, catalog: Catalog) -> &'a Measure {
    let changed = || measure.as_change(catalog.manifest).map(|(now, _)| now);
    measure.as_share().map(|(whole, _)| whole).or_else(changed).unwrap_or(measure)
}

fn split(filter: &Filter, table: &Table) -> (DateRange, Filter) {
    table
        .roles
        .date
        .map_or_else(|| (DateRange::AllTime, filter.clone()), |date| DateRange::split(filter, date))
}

/// Puts `new` in the place of `measure`, on the same rows; on another table, only the dates carry over.
pub fn replace(measure: &mut Measure, new: Measure, catalog: Catalog) {
    let carried = rows(inner(measure, catalog)).zip(rows(&new)).and_then(|((from, _, filter), (to, ..))| {
        let (range, _) = split(filter, catalog.manifest.table(from).ok()?);
        if from == to {
            Some(filter.clone())
        } else {
            Some(range.filter(catalog.manifest.table(to).ok()?.roles.date?))
        }
    });
    *measure = new.filtered(carried.unwrap_or_default());
}

/// The measures that need no further choice, by name: numbers and dates only.
pub fn ready_measures(catalog: Catalog) -> Vec<(Measure, String)> {
    let mut measures = Vec::from_iter(catalog.library.measures.iter().map(|named| Measure::Named(named.id)));
    measures.retain(|named| !catalog.measure_type(named).is_ok_and(ValueType::is_text));
    for table in catalog.manifest.tables_of(TableKind::Activity) {
        let mut numbers = Vec::from_iter(
            table.columns.iter().filter(|column| column.value_type.is_number() && !column.hidden),
        );
        numbers.sort_by_key(|column| Some(column.id) != table.roles.amount);
        measures.extend(numbers.iter().map(|column| Measure::of(table.id, Function::Sum, column.id)));
        let counts =
            table.roles.amount.or(table.roles.order).map(|_| Kind::Orders).into_iter().chain([Kind::Rows]);
        let recency = [Function::Max, Function::Min].map(Kind::DaysSince);
        let date = table.roles.date.and_then(|date| table.column(date).ok());
        measures.extend(counts.chain(recency).filter_map(|kind| kind.over(table, date)));
    }
    if let Some(table) = catalog.manifest.main_activity().filter(|table| table.roles.date.is_some()) {
        let scored = [Scored::Recency, Scored::Frequency, Scored::Money]
            .into_iter()
            .filter(|of| of.measure(table).is_ok());
        measures.extend(scored.map(|of| Measure::Score(Score { table: table.id, of, cuts: None })));
    }
    for column in catalog.manifest.tables_of(TableKind::Users).flat_map(|table| &table.columns) {
        let attribute =
            Some(Measure::Attribute(column.id)).filter(|_| !column.hidden && !column.value_type.is_text());
        let date = attribute.clone().filter(|_| column.value_type == ValueType::Date);
        let parts = [
            DateFunction::DaysSince,
            DateFunction::YearsSince,
            DateFunction::DaysToAnniversary,
            DateFunction::Month,
        ];
        measures.extend(
            attribute
                .into_iter()
                .chain(date.into_iter().flat_map(|date| parts.map(|part| date_part(part, date.clone())))),
        );
    }
    let labelled = measures.into_iter().map(|measure| (measure.clone(), measure_name(&measure, catalog)));
    labelled.collect()
}

/// The same for an aggregate. Inside a share or a change, it can only become one that `suits`.
pub(super) fn aggregate_ui(
    ui: &mut Ui,
    view: &View,
    measure: &mut Measure,
    suits: Option<&dyn Fn(&Measure) -> bool>,
) -> bool {
    let is_offered = |option: &Measure| suits.is_none_or(|suits| suits(option));
    let catalog = view.catalog();
    let Some((table, aggregate, _)) = rows(measure) else { return false };
    let Ok(table) = catalog.manifest.table(table) else { return false };
    let (mut kind, column) = match aggregate {
        Aggregate::Of(Function::Sum, id) if table.roles.amount == Some(id) => {
            (Kind::Spent, table.column(id).ok())
        }
        Aggregate::Rows => (Kind::Rows, None),
        Aggregate::Orders => (Kind::Orders, None),
        Aggregate::Of(function, id) if matches!(measure, Measure::DaysSince(_)) => {
            (Kind::DaysSince(function), table.column(id).ok())
        }
        Aggregate::Of(function, id) => (Kind::Of(function), table.column(id).ok()),
    };
    let mut kinds = Vec::from_iter(KINDS.into_iter().filter(|(option, _)| {
        *option == kind || option.over(table, None).is_some_and(|option| is_offered(&option))
    }));
    match kind {
        Kind::DaysSince(Function::First) => kinds.push((kind, "Days since the first row’s")),
        Kind::DaysSince(Function::Latest) => kinds.push((kind, "Days since the latest row’s")),
        _ => {}
    }
    if suits.is_some() {
        kinds.iter_mut().filter(|(option, _)| *option == Kind::Spent).for_each(|(_, label)| *label = "Spend");
    }
    let mut chosen =
        widgets::choice(ui, "Work out", &mut kind, kinds).then(|| kind.over(table, column)).flatten();

    let counts_rows = matches!(kind, Kind::Spent | Kind::Rows | Kind::Orders);
    let tables =
        catalog.manifest.tables_of(TableKind::Activity).filter(|other| kind.over(other, None).is_some());
    if counts_rows && kind != Kind::Rows && tables.count() < 2 {
        chosen.into_iter().for_each(|chosen| replace(measure, chosen, catalog));
        return true;
    }
    if !matches!(kind, Kind::DaysSince(_)) {
        word(ui, if counts_rows { "in" } else { "of" });
    }
    let (name, text) = if counts_rows {
        ("Table", &*table.name)
    } else {
        ("Column", column.map_or("(removed)", |column| &column.name))
    };
    let menu = |ui: &mut Ui| {
        let mut options = Vec::new();
        for other in catalog
            .manifest
            .tables
            .iter()
            .filter(|other| other.kind == TableKind::Activity || other.id == table.id)
        {
            options.extend(
                kind.over(other, None).filter(|_| counts_rows).map(|measure| (measure, other.name.clone())),
            );
            for column in other.columns.iter().filter(|column| kind.takes(other, column) && !column.hidden) {
                let label = if other.id == table.id {
                    column.name.clone()
                } else {
                    format!("{} in {}", column.name, other.name)
                };
                options.extend(kind.over(other, Some(column)).map(|measure| (measure, label)));
            }
        }
        options.retain(|(option, _)| is_offered(option));
        widgets::option_list(ui, &options, kind.over(table, column).as_ref())
    };
    chosen = chosen.or(widgets::chip_menu(ui, name, text, menu).flatten());
    if let Some(chosen) = chosen {
        replace(measure, chosen, catalog);
    }
    true
}

/// The chips for an aggregate's dates and row filter. With `offers_filter` off, only a filter that is there shows.
pub(super) fn own_rows_ui(ui: &mut Ui, view: &View, measure: &mut Measure, offers_filter: bool) {
    edit_rows(view, measure, |table, range, filter| {
        dates_ui(ui, view, table, range);
        if offers_filter || !filter.is_true() {
            filter_ui(ui, view, table, filter);
        }
    });
}

/// The same as they follow a verb: "on 3C in the last 90 days".
pub fn deed_rows_ui(ui: &mut Ui, view: &View, measure: &mut Measure, before_products: Option<&str>) {
    edit_rows(view, measure, |table, range, filter| {
        filter_chips_ui(ui, view, table, filter, Conditions::Filter, before_products);
        if matches!(range, DateRange::LastDays(2..)) {
            word(ui, "in the");
        }
        dates_ui(ui, view, table, range);
    });
}

pub fn dates_ui(ui: &mut Ui, view: &View, table: &Table, range: &mut DateRange) {
    if let Some(as_of) = view.as_of.filter(|_| table.roles.date.is_some()) {
        range_ui(ui, range, as_of);
    }
}

fn edit_rows(view: &View, measure: &mut Measure, edit: impl FnOnce(&Table, &mut DateRange, &mut Filter)) {
    let table = measure.rows().and_then(|(table, _)| view.snapshot.manifest.table(table).ok());
    let (Some(table), Some(filter)) = (table, measure.filter_mut()) else { return };
    let before = split(filter, table);
    let (mut range, mut rest) = before.clone();
    edit(table, &mut range, &mut rest);
    if (range, &rest) != (before.0, &before.1) {
        *filter = table.roles.date.map(|date| range.filter(date)).unwrap_or_default().and(rest);
    }
}

/// A warning for a measure whose table ends before its range of dates does.
pub fn table_ends_early(view: &View, measure: &Measure) -> Option<String> {
    let measure = view.snapshot.library.expand(measure).ok()?;
    let (table, filter) = inner(&measure, view.catalog()).rows()?;
    let (table, as_of) = (view.snapshot.manifest.table(table).ok()?, view.as_of?);
    let (range, last) = (split(filter, table).0, table.days()?.1);
    let end = *range.days(as_of)?.end();
    // "This month" plainly runs up to today.
    let end = if matches!(range, DateRange::Period(..)) { end.min(as_of) } else { end };
    (last < end)
        .then(|| format!("The table {} ends on {}, before this range does.", table.name, format::day(last)))
}
