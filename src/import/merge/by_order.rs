//! Orders that come again: the newest version of each stands, unless it looks like another order, or a part of one.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::layer::Layer;
use super::recency::Recency;
use super::{Merge, cell, row_hash};
use crate::import::load::incoming::Incoming;
use crate::import::names;
use crate::import::shape::derived;
use crate::import::terms::{Step, quoted};
use crate::model::recipe::Mode;
use crate::model::{Column, ColumnId, Origin, Table, UserId};
use crate::table::{BLANK, Rows};

/// Some rows, and which file they are of; `None` for the table's.
type Lines<'a> = (Option<usize>, &'a Rows);

/// Whose lines of each order stand.
pub struct Standing {
    /// By the place of the order id: 0 for nobody, 1 for the table, and from 2 on the files.
    holders: Vec<u32>,
    /// Further holders of the orders that are joined from parts.
    joined: HashSet<(i64, u32)>,
    pub has_rivals: bool,
}

fn holder(file: Option<usize>) -> u32 {
    file.map_or(1, |file| file as u32 + 2)
}

impl Standing {
    pub fn holds(&self, order: i64, file: Option<usize>) -> bool {
        self.holders.get(order as usize).is_none_or(|held| *held == holder(file))
            || self.joined.contains(&(order, holder(file)))
    }
}

/// An order's lines in the table or in one file.
#[derive(Clone)]
struct Version {
    file: Option<usize>,
    lines: usize,
    /// Equal for versions with the same lines.
    digest: u64,
    products: Vec<i64>,
    user: UserId,
    day: i64,
    amount: i128,
    /// It has its file's first or last row, where an export in parts may have cut it.
    is_at_an_end: bool,
    /// The files of its other parts.
    joined: Vec<Option<usize>>,
}

impl Version {
    fn empty(file: Option<usize>, is_at_an_end: bool) -> Self {
        let (lines, digest, products, amount, joined) = Default::default();
        Self {
            file,
            lines,
            digest,
            products,
            user: UserId::NONE,
            day: i64::MAX,
            amount,
            is_at_an_end,
            joined,
        }
    }

    fn layer(&self) -> Layer {
        self.file.map_or(Layer::Table { day: self.day }, Layer::File)
    }

    fn has_no_product_of(&self, other: &Self) -> bool {
        let products = HashSet::from_iter(&other.products);
        !self.products.is_empty()
            && !products.is_empty()
            && !self.products.iter().any(|own| products.contains(own))
    }

    fn has_every_product_of(&self, other: &Self) -> bool {
        let products = HashSet::from_iter(&self.products);
        !products.is_empty() && other.products.iter().all(|product| products.contains(product))
    }

    fn join(mut self, other: Self) -> Self {
        self.joined.extend(other.joined.into_iter().chain([other.file]));
        self.products.extend(other.products);
        let (lines, amount) = (self.lines + other.lines, self.amount + other.amount);
        Self { lines, amount, digest: self.digest.wrapping_add(other.digest), ..self }
    }
}

/// The column that best tells an order's lines apart.
fn product_column(table: &Table) -> Option<ColumnId> {
    const FINEST_FIRST: [&str; 3] = [
        "sku variant stockcode stock asin upc ean isbn barcode article 货号",
        "product productid productname item itemid itemname lineitem description title 商品 宝贝 产品",
        "category department brand 类目 品类 分类 品牌",
    ];
    let names_a_thing = |column: &&Column| {
        let is_thing =
            column.value_type.is_text() || (column.value_type.is_number() && names::is_id(&column.name));
        is_thing
            && column.origin == Origin::Stored
            && table.roles.order != Some(column.id)
            && !names::has(&column.name, "status state requires taxable 状态")
    };
    let columns = || table.columns.iter().filter(names_a_thing);
    let named = |words: &&str| {
        let named = columns().filter(|column| names::has(&column.name, words));
        let filled = named.filter(|column| column.value_type.is_number() || column.spellings.len > 0);
        filled.max_by_key(|column| (names::is_id(&column.name), column.spellings.len))
    };
    FINEST_FIRST.iter().find_map(named).map(|column| column.id)
}

impl Merge<'_> {
    pub(super) fn standing_versions(
        &self,
        order: ColumnId,
        old: &[Rows],
        incoming: &Incoming,
        recency: &Recency,
    ) -> Step<Standing> {
        let new = incoming.batches.iter().map(|batch| (Some(batch.file), &batch.rows));
        let layers: Vec<Lines> = old.iter().map(|rows| (None, rows)).chain(new).collect();
        let orders = self.table()?.column(order)?.spellings.len as usize;
        let mut standing =
            Standing { holders: vec![0; orders], joined: HashSet::default(), has_rivals: false };
        let mut comes_again = vec![false; orders];
        for (file, rows) in &layers {
            let ids = rows.column(order).into_iter().flat_map(|cells| cells.to_values());
            for id in ids.filter(|id| *id != BLANK).map(|id| id as usize) {
                let earlier = std::mem::replace(&mut standing.holders[id], holder(*file));
                comes_again[id] |= earlier != 0 && earlier != holder(*file);
            }
        }
        standing.has_rivals = comes_again.contains(&true);
        if !standing.has_rivals {
            return Ok(standing);
        }
        let rivals = self.versions(order, &layers, &differing(order, &layers, &comes_again))?;
        let has_lines = layers.iter().any(|(_, rows)| {
            let id = |row: usize| cell(rows, Some(order), row);
            (1..rows.len()).any(|row| id(row) != BLANK && id(row) == id(row - 1))
        });
        for (id, mut versions) in rivals {
            // The table's version is weighed last.
            let of_table = usize::from(versions[0].file.is_none());
            versions.rotate_left(of_table);
            let weigh = |a, b| self.weigh(order, id, [a, b], recency, has_lines);
            let mut versions = versions.into_iter();
            let Some(first) = versions.next() else { continue };
            let winner = versions.try_fold(first, weigh)?;
            standing.holders[id as usize] = holder(winner.file);
            standing.joined.extend(winner.joined.into_iter().map(|file| (id, holder(file))));
        }
        Ok(standing)
    }

    /// The versions of each wanted order, the table's first.
    fn versions(
        &self,
        order: ColumnId,
        layers: &[Lines],
        wanted: &[bool],
    ) -> Step<BTreeMap<i64, Vec<Version>>> {
        let table = self.table()?;
        let (id_at, product) = (|rows: &Rows, row| cell(rows, Some(order), row), product_column(table));
        let mut at_an_end = HashSet::default();
        for of_file in layers.chunk_by(|a, b| a.0 == b.0) {
            let ((file, first), (_, last)) = (of_file[0], of_file[of_file.len() - 1]);
            at_an_end.extend([(file, id_at(first, 0)), (file, id_at(last, last.len() - 1))]);
        }
        let of_wanted =
            |(_, rows): &Lines| rows.filtered(|row| wanted.get(id_at(rows, row) as usize) == Some(&true));
        let touched = Vec::from_iter(layers.iter().map(of_wanted));
        let amounts = derived::amounts(self.draft, self.id, &Vec::from_iter(&touched))?;
        let mut orders: BTreeMap<i64, Vec<Version>> = BTreeMap::new();
        for (index, (rows, &(file, _))) in touched.iter().zip(layers).enumerate() {
            for row in 0..rows.len() {
                let id = id_at(rows, row);
                let versions = orders.entry(id).or_default();
                if versions.last().is_none_or(|version| version.file != file) {
                    versions.push(Version::empty(file, file.is_some() && at_an_end.contains(&(file, id))));
                }
                let Some(version) = versions.last_mut() else { continue };
                version.lines += 1;
                version.digest = version.digest.wrapping_add(row_hash(rows, row));
                version.products.extend(Some(cell(rows, product, row)).filter(|product| *product != BLANK));
                version.user = version.user.min(rows.users[row]);
                version.day = version.day.min(cell(rows, table.roles.date, row));
                version.amount +=
                    i128::from(amounts.get(index).and_then(|cells| cells.value(row)).unwrap_or(0));
            }
        }
        Ok(orders)
    }

    /// What stands of two versions of an order, of which at least one is a file's.
    fn weigh(
        &self,
        order: ColumnId,
        id: i64,
        both: [Version; 2],
        recency: &Recency,
        has_lines: bool,
    ) -> Step<Version> {
        let [held, next] = both;
        let (held, next, file) = match (held.file, next.file) {
            (_, Some(file)) => (held, next, file),
            (file, None) => (next, held, file.unwrap_or_default()),
        };
        let named = || -> Step<String> {
            let spellings = &self.table()?.column(order)?.spellings;
            Ok(format!(
                "order {}",
                quoted(&self.draft.snapshot().texts_at(spellings, &[id as u32])?.concat())
            ))
        };
        if held.digest == next.digest {
            return Ok(if recency.likely_newer(file, held.layer()) { next } else { held });
        }
        let is_same_sale = (held.user, held.day, held.amount < 0) == (next.user, next.day, next.amount < 0);
        let may_be_cut = held.is_at_an_end && next.is_at_an_end && has_lines && held.amount != next.amount;
        let is_apart = next.has_no_product_of(&held);
        if is_same_sale && self.choices.join_orders && (is_apart || (may_be_cut && next.products.is_empty()))
        {
            return Ok(next.join(held));
        }
        let is_update = self.choices.mode == Some(Mode::Update);
        let is_newer = match is_apart && is_same_sale && !is_update {
            true => true,
            false => recency.is_newer(file, held.layer(), || Ok(format!("the {}", named()?)))?,
        };
        let (was, is) = if is_newer { (held, next) } else { (next, held) };
        let difference = match () {
            _ if is_update => return Ok(is),
            _ if was.user != is.user => "another uid",
            _ if was.day != is.day => "another date",
            _ if (was.amount < 0) != (is.amount < 0) => "the opposite sign",
            _ if is_apart => "other products",
            _ if is.lines < was.lines => "fewer lines",
            _ if may_be_cut && !is.has_every_product_of(&was) => "other lines",
            _ => return Ok(is),
        };
        let (was, is_in) = (self.name(was.layer()), self.name(is.layer()));
        let mut question =
            self.mode_question(format!("The {} is in {was}, and in {is_in} with {difference}.", named()?))?;
        if is_same_sale && (is_apart || (may_be_cut && is.products.is_empty())) {
            question = question
                .answer("Keep both: they are parts of one order", "--join-orders", |c| c.join_orders = true);
            question.answers.rotate_right(1);
        }
        Err(question.into())
    }
}

/// Which of the orders that come again have other lines in some layer than in the one before.
fn differing(order: ColumnId, layers: &[Lines], comes_again: &[bool]) -> Vec<bool> {
    let (mut differs, mut digests) = (vec![false; comes_again.len()], vec![[0_u64; 2]; comes_again.len()]);
    for of_file in layers.chunk_by(|a, b| a.0 == b.0) {
        let mut ids = Vec::new();
        for (_, rows) in of_file {
            for row in 0..rows.len() {
                let id = cell(rows, Some(order), row) as usize;
                if comes_again.get(id) == Some(&true) {
                    let [_, own] = &mut digests[id];
                    ids.extend((*own == 0).then_some(id));
                    *own = own.wrapping_add(row_hash(rows, row));
                }
            }
        }
        for id in ids {
            let [before, own] = digests[id];
            differs[id] |= before != 0 && before != own;
            digests[id] = [own, 0];
        }
    }
    differs
}
