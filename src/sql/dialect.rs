//! All that the three dialects spell differently.

use crate::model::database::ServerType;
use crate::model::{Day, Decimal, TAG_SEPARATORS, ValueType, limits::MAX_SCALE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Dialect {
    Duckdb,
    /// Also Hologres
    #[value(alias = "postgresql", alias = "hologres")]
    Postgres,
    Clickhouse,
}

use Dialect::{Clickhouse, Duckdb, Postgres};

impl Dialect {
    pub const ALL: [Self; 3] = [Duckdb, Postgres, Clickhouse];

    pub fn name(self) -> &'static str {
        match self {
            Duckdb => "DuckDB",
            Postgres => "PostgreSQL",
            Clickhouse => "ClickHouse",
        }
    }

    pub(super) fn identifier(self, name: &str) -> String {
        let name = if self == Clickhouse { name.replace('\\', "\\\\") } else { name.to_owned() };
        format!("\"{}\"", name.replace('"', "\"\""))
    }

    pub fn literal(self, text: &str) -> String {
        let text = text.replace('\'', "''");
        match self {
            // This form reads the same however the server is set to treat backslashes.
            Postgres if text.contains('\\') => format!("E'{}'", text.replace('\\', "\\\\")),
            Clickhouse => format!("'{}'", text.replace('\\', "\\\\")),
            _ => format!("'{text}'"),
        }
    }

    pub(super) fn number_literal(self, number: Decimal) -> String {
        match self {
            // A bare literal with a point is a float there.
            Clickhouse if number.scale() > 0 || i64::try_from(number.units()).is_err() => {
                format!("toDecimal256('{number}', {})", number.scale())
            }
            _ => number.to_string(),
        }
    }

    pub(super) fn day_literal(self, day: Day) -> String {
        if self == Clickhouse { format!("toDate32('{day}')") } else { format!("DATE '{day}'") }
    }

    pub(super) fn blank(self, value_type: ValueType) -> String {
        let sql_type = match (value_type, self) {
            (ValueType::Number { .. }, Clickhouse) => format!("Decimal256({MAX_SCALE})"),
            (ValueType::Number { .. }, _) => format!("DECIMAL(38, {MAX_SCALE})"),
            (ValueType::Date, Clickhouse) => "Date32".to_owned(),
            (ValueType::Date, _) => "DATE".to_owned(),
            (ValueType::Text { .. } | ValueType::Tags, _) => "TEXT".to_owned(),
        };
        if self == Clickhouse {
            format!("CAST(NULL AS Nullable({sql_type}))")
        } else {
            format!("CAST(NULL AS {sql_type})")
        }
    }

    /// ClickHouse fills an unmatched row of a join with zeros, unless a column can be NULL.
    pub(super) fn nullable(self, cell: &str) -> String {
        if self == Clickhouse { format!("toNullable({cell})") } else { cell.to_owned() }
    }

    /// A number's text, without the zeros that end its decimals.
    pub(super) fn without_last_zeros(self, text: &str) -> String {
        self.replace_all(text, "([.][0-9]*[1-9])0+$", "\\1")
    }

    pub(super) fn as_text(self, cell: &str) -> String {
        if self == Clickhouse { format!("toString({cell})") } else { format!("CAST({cell} AS TEXT)") }
    }

    /// Any cell as trimmed text, or NULL for none.
    pub(super) fn text(self, cell: &str) -> String {
        let text = self.as_text(cell);
        match self {
            // Before version 25, its `trimBoth` takes off only spaces.
            Clickhouse => format!(r"nullIf(replaceRegexpAll({text}, '^[ \t\r\n]+|[ \t\r\n]+$', ''), '')"),
            _ => format!(r"NULLIF(TRIM(BOTH E' \t\r\n' FROM {text}), '')"),
        }
    }

    /// Any cell as a uid or another key. Whole numbers are the usual ones, and need no cleaning.
    pub(super) fn uid(self, cell: &str, server_type: Option<ServerType>) -> String {
        match server_type {
            Some(ServerType::Whole) => self.nullable(&self.as_text(cell)),
            _ => self.key(&self.text(cell)),
        }
    }

    /// On a cluster, ClickHouse works out a subquery on each shard's own rows unless it is told otherwise.
    pub(super) fn is_in(self, cell: &str, select: &str) -> String {
        format!("{cell} {}IN ({select})", self.global())
    }

    pub(super) fn left_join(self) -> String {
        format!("{}LEFT JOIN", self.global())
    }

    pub(super) fn global(self) -> &'static str {
        if self == Clickhouse { "GLOBAL " } else { "" }
    }

    /// Text as [`crate::model::normalize_key`] spells it.
    pub(super) fn key(self, text: &str) -> String {
        let replace = if self == Clickhouse { "replaceRegexpOne" } else { "regexp_replace" };
        let whole = format!("{replace}({text}, '^(-?[0-9]+)[.]0+$', {})", self.literal("\\1"));
        // Most have no point in them, and are done with at the first test.
        format!(
            "CASE WHEN {text} NOT LIKE '%.%' THEN NULLIF(NULLIF({text}, 'NULL'), '(not set)') \
             WHEN {text} LIKE '_%@%.%' THEN {} ELSE {whole} END",
            self.lower(text)
        )
    }

    pub(super) fn replace_all(self, text: &str, pattern: &str, with: &str) -> String {
        let (pattern, with) = (self.literal(pattern), self.literal(with));
        match self {
            Clickhouse => format!("replaceRegexpAll({text}, {pattern}, {with})"),
            _ => format!("regexp_replace({text}, {pattern}, {with}, 'g')"),
        }
    }

    /// Tags without the brackets and quotes of a list, as an import stores them.
    pub(super) fn tag_list(self, text: &str) -> String {
        let is_list =
            ["[%]", "\"%\"", "'%'"].map(|shape| format!("{text} LIKE {}", self.literal(shape))).join(" OR ");
        let inner = self.replace_all(text, r#"^[\["'[:space:]]+|[\]"'[:space:]]+$"#, "");
        let between = format!(r#"["']*[[:space:]]*[{}][[:space:]]*["']*"#, String::from_iter(TAG_SEPARATORS));
        format!(
            "CASE WHEN {is_list} THEN NULLIF({}, '') ELSE {text} END",
            self.replace_all(&inner, &between, ", ")
        )
    }

    /// Any cell as an exact decimal. One that is not a number is blank.
    pub(super) fn number(self, cell: &str, server_type: Option<ServerType>) -> String {
        // Through text, since a float would otherwise lose digits, or be cut and not rounded.
        let written = |text: String| format!("NULLIF(NULLIF({text}, 'NaN'), 'nan')");
        let number = match (server_type, self) {
            (Some(ServerType::Decimal), Postgres) => format!("NULLIF({cell}, 'NaN')"),
            (Some(ServerType::Whole | ServerType::Decimal | ServerType::Money), _) => cell.to_owned(),
            (Some(ServerType::Text), _) => written(self.text(cell)),
            _ => written(self.as_text(cell)),
        };
        match self {
            Clickhouse => self.rounded(&format!("toNullable(toDecimal256({number}, 20))"), MAX_SCALE),
            _ => self.rounded(&number, MAX_SCALE),
        }
    }

    pub(super) fn day(self, cell: &str) -> String {
        if self == Clickhouse {
            format!("toDate32(toNullable({cell}))")
        } else {
            format!("CAST({cell} AS DATE)")
        }
    }

    /// Half away from zero.
    pub(super) fn rounded(self, number: &str, scale: u8) -> String {
        match self {
            Clickhouse => format!("toDecimal256(round({number}, {scale}), {scale})"),
            _ => format!("CAST({number} AS DECIMAL(38, {scale}))"),
        }
    }

    /// Rounded to `scale`, from numbers of the given scales. NULL for a divisor of zero.
    pub(super) fn quotient(self, above: (&str, u8), below: (&str, u8), scale: u8) -> String {
        let power = |exponent: u8| format!("1{}", "0".repeat(exponent.into()));
        let quotient = match self {
            // Its division of decimals gives a float, so this divides whole numbers of units.
            Duckdb => {
                let units = |(number, scale)| format!("CAST({number} * {} AS HUGEINT)", power(scale));
                let (shift, unit) = (power(scale + 1 + below.1 - above.1), Decimal::new(1, scale + 1));
                format!(
                    "CAST({} * {shift} // NULLIF({}, 0) AS DECIMAL(38, 0)) * {unit}",
                    units(above),
                    units(below)
                )
            }
            // Hologres has decimals of at most 38 digits.
            Postgres => format!("CAST({} AS DECIMAL(38, 20)) / NULLIF({}, 0)", above.0, below.0),
            Clickhouse => format!("toDecimal256({}, 30) / nullIf({}, 0)", above.0, below.0),
        };
        self.rounded(&quotient, scale)
    }

    /// NULL only where both are. Each is written once, or a long sum would double at every step.
    pub(super) fn sum_of_cells(self, a: &str, b: &str) -> String {
        match self {
            Duckdb => format!("list_sum([{a}, {b}])"),
            Postgres => format!("(SELECT SUM(term) FROM unnest(ARRAY[{a}, {b}]) AS term)"),
            Clickhouse => format!("arrayReduce('sum', [toNullable({a}), {b}])"),
        }
    }

    /// The engines disagree on the capital I with a dot, which Unicode lowers to two letters.
    pub(super) fn lower(self, text: &str) -> String {
        let lower = if self == Clickhouse { "lowerUTF8" } else { "lower" };
        format!("{lower}(replace({text}, 'İ', 'i\u{307}'))")
    }

    /// Text that sorts by its bytes.
    pub(super) fn bytewise(self, text: &str) -> String {
        if self == Postgres { format!("({text} COLLATE \"C\")") } else { text.to_owned() }
    }

    pub(super) fn like(self, text: &str, pattern: &str) -> String {
        format!("{text} LIKE {}{}", self.literal(pattern), if self == Duckdb { " ESCAPE '\\'" } else { "" })
    }

    /// A row for each tag of a cell, empty ones too.
    pub(super) fn each_tag(self, cell: &str) -> String {
        format!("{}({})", if self == Clickhouse { "arrayJoin" } else { "unnest" }, self.tags(cell))
    }

    /// `test` reads a tag as `tag`.
    pub(super) fn any_tag(self, cell: &str, test: &str) -> String {
        let tags = self.tags(cell);
        match self {
            Clickhouse => format!("arrayExists(tag -> tag <> '' AND {test}, {tags})"),
            _ => format!("EXISTS (SELECT 1 FROM unnest({tags}) AS tags(tag) WHERE tag <> '' AND {test})"),
        }
    }

    fn tags(self, cell: &str) -> String {
        let separator = format!("'[[:space:]]*[{}][[:space:]]*'", String::from_iter(TAG_SEPARATORS));
        match self {
            Clickhouse => format!("splitByRegexp({separator}, ifNull({cell}, ''))"),
            _ => format!("regexp_split_to_array({cell}, {separator})"),
        }
    }

    /// The value on a group's first or last row, by `moment` (blanks first) and then by `place`.
    pub(super) fn at_end(self, value: &str, is_dated: bool, last: bool) -> String {
        if self == Clickhouse {
            let order = if is_dated { "(ifNull(toString(moment), ''), place)" } else { "place" };
            return format!("{}({value}, {order})", if last { "argMax" } else { "argMin" });
        }
        let (moment, place) =
            if last { ("moment DESC NULLS LAST, ", "DESC") } else { ("moment NULLS FIRST, ", "ASC") };
        format!("(array_agg({value} ORDER BY {}place {place}))[1]", if is_dated { moment } else { "" })
    }

    /// [`crate::model::draw`] of `uid`.
    pub(super) fn draw(self, seed: &str) -> String {
        let digits = format!("substr({}, 1, 8)", self.hash(&format!("{seed}:"), "uid"));
        match self {
            Duckdb => format!("CAST('0x' || {digits} AS BIGINT)"),
            Postgres => format!("CAST(CAST('x' || {digits} AS bit(32)) AS BIGINT)"),
            Clickhouse => format!("reinterpretAsUInt32(reverse(unhex({digits})))"),
        }
    }

    /// The SHA-256 of `prefix` and a text, in lower-case hex.
    pub(super) fn hash(self, prefix: &str, text: &str) -> String {
        let input = format!("{} || {text}", self.literal(prefix));
        match self {
            Duckdb => format!("sha256({input})"),
            Postgres => format!("encode(sha256(convert_to({input}, 'UTF8')), 'hex')"),
            Clickhouse => format!("lower(hex(SHA256({input})))"),
        }
    }
}
