//! Prints what an import guessed and what it took in.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::cli::Output;
use crate::cli::output::warn;
use crate::model::{Decimal, Progress, TableKind};
use crate::project::importing::{Imported, Role};
use crate::words;

const COLUMNS_LISTED: usize = 100;

/// Shows on a terminal how far `work` has come.
pub fn with_progress<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, done) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                let _ = write!(
                    std::io::stderr(),
                    "\rImporting… {:3.0}%",
                    progress.fraction().unwrap_or(0.0) * 100.0
                );
            }
            let _ = write!(std::io::stderr(), "\r{:16}\r", "");
        });
        let result = work();
        drop(working);
        result
    })
}

fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

pub fn output(imported: Vec<Imported>) -> Output {
    imported.iter().flat_map(|table| &table.summary.warnings).for_each(warn);
    let json = json!({ "tables": Vec::from_iter(imported.iter().map(as_json)) });
    Output::new(json, move || match imported.is_empty() {
        true => "There are no new or changed files.".to_owned(),
        false => printable(&Vec::from_iter(imported.iter().map(as_text)).join("\n\n")),
    })
}

fn as_json(Imported { preview, summary }: &Imported) -> Value {
    let columns =
        preview.columns.iter().map(|column| json!({ "name": column.name, "type": column.value_type.name() }));
    let computed = preview
        .computed
        .iter()
        .map(|(name, formula)| json!({ "name": name, "type": "number", "formula": formula }));
    let [uid, date, amount, order, key, tag, value] = Role::ALL.map(|role| preview.role(role));
    let mut table = json!({
        "table": preview.table,
        "kind": preview.kind,
        "export": preview.export,
        "roles": { "uid": uid, "date": date, "amount": amount, "order": order, "key": key },
        "columns": Vec::from_iter(columns.chain(computed)),
    });
    if tag.is_some() {
        (table["roles"]["tag"], table["roles"]["value"]) = (tag.into(), value.into());
    }
    if let (Value::Object(table), Value::Object(summary)) = (&mut table, json!(summary)) {
        table.extend(summary);
    }
    table
}

fn as_text(Imported { preview, summary }: &Imported) -> String {
    let state = if preview.known { "known" } else { "new" };
    let from = summary.database.clone().unwrap_or_else(|| words::counted(summary.files as u64, "file"));
    let mut lines = vec![format!("{} ({state} {} table), from {from}", preview.table, preview.kind.name())];
    if let [first, rest @ ..] = &summary.skipped_files[..] {
        let more = if rest.is_empty() {
            String::new()
        } else {
            format!(" and {} more", words::count(rest.len() as u64))
        };
        lines.push(format!("Skipped, since the contents are already in: {first}{more}."));
    }
    if summary.files == 0 {
        return lines.join("\n");
    }
    lines.extend(preview.export.iter().map(|export| format!("Recognised: {export}.")));
    let role = |name: &str| {
        preview.roles.iter().find(|(_, own)| own == name).map_or("", |(role, _)| role.name()).to_owned()
    };
    let own = preview
        .columns
        .iter()
        .enumerate()
        .filter(|(at, column)| *at < COLUMNS_LISTED || !role(&column.name).is_empty());
    let own = own.map(|(_, column)| (&column.name, column.value_type.name().to_owned()));
    let computed = preview.computed.iter().map(|(name, formula)| (name, format!("= {formula}")));
    let looked_up = preview
        .looked_up
        .iter()
        .filter(|(name, _)| !role(name).is_empty())
        .map(|(name, _)| (name, "looked up".to_owned()));
    let columns =
        own.chain(computed).chain(looked_up).map(|(name, what)| vec![name.clone(), what, role(name)]);
    lines.extend([
        String::new(),
        crate::cli::output::table(&["column", "type", "role"], 3, columns),
        String::new(),
    ]);

    let amount = preview.role(Role::Amount).unwrap_or_default();
    let row = |label: &str, rows: u64, sum: Option<Decimal>| {
        vec![label.to_owned(), words::count(rows), sum.map(words::number).unwrap_or_default()]
    };
    let mut rows = vec![row("read", summary.rows, summary.amount)];
    if preview.kind != TableKind::Lookup && summary.rows_without_uid > 0 {
        rows.push(row("  with a uid", summary.rows - summary.rows_without_uid, summary.amount_with_uid()));
        rows.push(row("  without a uid", summary.rows_without_uid, summary.amount_without_uid));
    }
    for (status, value) in
        summary.status.iter().flat_map(|status| status.values.iter().map(move |value| (status, value)))
    {
        rows.push(row(
            &format!("  {}: {}", status.column, value.value.as_deref().unwrap_or("(blank)")),
            value.rows,
            value.sum,
        ));
    }
    rows.extend(summary.changes().into_iter().map(|(label, count)| row(label, count, None)));
    rows.push(row("in the table", summary.table_rows, None));
    if let Some(counted) = &summary.counted {
        rows.pop();
        rows.push(row("in the table", summary.table_rows, counted.amount_of_all));
        rows.push(row("  that count", counted.rows, counted.amount));
    }
    lines.extend([crate::cli::output::table(&["", "rows", amount], 1, rows), String::new()]);
    if let Some(spend) = &summary.spend {
        lines.extend([spend.words.clone(), spend.reckoning()]);
    }
    lines.extend(
        summary
            .counted
            .iter()
            .map(|counted| format!("Rows count where {}. --count-only TRUE counts them all.", counted.words)),
    );
    if preview.kind != TableKind::Lookup {
        let orders = summary
            .orders
            .map(|orders| format!(", {}", words::counted(orders, "order id")))
            .unwrap_or_default();
        let days = summary.days.map(|(first, last)| format!(", {first} to {last}")).unwrap_or_default();
        lines.push(format!(
            "{} ({} new){orders}{days}.",
            words::counted(summary.users, "user"),
            words::count(summary.new_users)
        ));
    }
    lines.extend(summary.notes.iter().cloned());
    lines.join("\n")
}
