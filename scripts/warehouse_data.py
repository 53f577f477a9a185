"""Awkward tables and random crowds over them, for warehouse_check.py."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

# Quotes, backslashes, wildcards, and spellings that differ only in case or padding.
TEXTS = [
    "O'Neil",
    "o'neil",
    'say "hi"',
    "back\\slash",
    "ends\\",
    "100%",
    "100x",
    "a_b",
    "axb",
    "A_B",
    "École",
    "école",
    " padded ",
    "北京",
    "İstanbul",
    "istanbul",
    "ΟΔΟΣ",
    "οδος",
    "x'); --",
    "{a}",
    "$1",
    "?",
    "\\'",
    "",
]
TAGS = ["vip", "VIP", "news letter", "it's", "50%", "会员"]
PATTERNS = ["%'%", "100\\%", "100%", "a\\_b", "a_b", "%\\\\%", "ends\\", "_京", "É%", "%Σ", "\\a%", "%"]
ODD_UIDS = [
    "007",
    "7",
    "it's",
    "back\\",
    'q"',
    "Ann@Example.com",
    "ann@example.com",
    "17850.0",
    "17850",
    "Case",
    "case",
]
STEPS = ["view", "cart", "buy"]
DATE_PARTS = ["year", "month", "day", "weekday", "days_since", "years_since", "days_to_anniversary"]
LABEL = "CASE WHEN age < 22 THEN 'Young' WHEN SUM(orders.gmv) > 100 THEN 'Big' ELSE 'Rest' END"
LAST_DAY = date(2026, 12, 31)


@dataclass
class Table:
    name: str
    flags: list[str]
    # Each column's name and kind: text, tags, number, date or time.
    columns: list[tuple[str, str]]
    rows: list[list[str]]


def name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Maker:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.uids = [f"u{number:03}" for number in range(120)] + ODD_UIDS
        self.saved: list[str] = []

    def day(self) -> str:
        return str(LAST_DAY - timedelta(self.random.randrange(200)))

    def blank_or(self, cell: str) -> str:
        return "" if self.random.random() < 0.12 else cell

    def address(self, uid: str) -> str:
        """Mostly the user's own; else one that a few share in several spellings, a placeholder or a mask."""
        few = self.random.randrange(5)
        shared = [
            f"a.b{few}+x@Gmail.com",
            f"ab{few}@googlemail.com",
            "none@shop.example",
            "a***@shop.example",
        ]
        return self.random.choice([*shared, *[f"{uid}@mail.example"] * 3])

    def tables(self) -> list[Table]:
        pick, below = self.random.choice, self.random.randrange
        people = [
            [
                uid,
                pick(TEXTS),
                self.blank_or(str(below(18, 30))),
                self.blank_or(self.day()),
                ", ".join(self.random.sample(TAGS, below(3))),
                self.address(uid),
            ]
            for uid in self.uids[:100]
        ]
        brands = [[f"b{number}", pick(TEXTS)] for number in range(4)]
        products = [
            [f"p{number}", f"b{below(5)}", self.blank_or(f"{below(1, 900) / 100:.2f}")] for number in range(9)
        ]
        orders = []
        for number in range(450):
            uid, order = self.blank_or(pick(self.uids[15:])), self.blank_or(f"o{number}")
            moment, sign = self.blank_or(f"{self.day()} {below(24):02}:00:00"), pick([1, 1, 1, -1])
            for line in range(below(1, 4)):
                status = pick(["paid", "Paid", "paid", "test"])
                cents = pick([0, below(500), below(50_000)]) * (sign if line == 0 else 1)
                orders.append(
                    [
                        uid,
                        order,
                        moment,
                        f"p{below(11)}",
                        self.blank_or(str(below(8))),
                        self.blank_or(f"{cents / 100:.2f}"),
                        pick(TEXTS[:-1]),
                        status,
                    ]
                )
        lists: list[Callable[[list[str]], str]] = [
            "|".join,
            lambda tags: json.dumps(tags, ensure_ascii=False),
        ]
        visits = [
            [pick(self.uids), pick(TEXTS), pick(lists)(self.random.sample(TAGS, below(3)))]
            for _ in range(200)
        ]
        return [
            Table(
                "brands",
                ["--kind", "lookup", "--key", "brand"],
                [("brand", "text"), ("maker", "text")],
                brands,
            ),
            Table(
                "products",
                ["--kind", "lookup", "--key", "sku"],
                [("sku", "text"), ("brand", "text"), ("cost", "number")],
                products,
            ),
            Table(
                'the "people"',
                ["--kind", "users", "--uid", "user id", "--type", "labels=tags"],
                [
                    ("user id", "text"),
                    ("nick\\name", "text"),
                    ("age", "number"),
                    ("joined", "date"),
                    ("labels", "tags"),
                    ("mail", "text"),
                ],
                people,
            ),
            Table(
                "orders",
                [
                    "--kind",
                    "activity",
                    "--uid",
                    "uid",
                    "--date",
                    "order",
                    "--amount",
                    "gmv",
                    "--order",
                    "id",
                    "--compute",
                    "each = gmv / qty",
                    "--compute",
                    "net = gmv - qty * 0.35 + 1",
                    "--compute",
                    "band = CASE WHEN nth_order() = 1 THEN 'New' WHEN qty > 4 THEN maker END",
                    "--count-only",
                    "status <> 'test'",
                ],
                [
                    ("uid", "text"),
                    ("id", "text"),
                    ("order", "time"),
                    ("sku", "text"),
                    ("qty", "number"),
                    ("gmv", "number"),
                    ("v", "text"),
                    ("status", "text"),
                ],
                orders,
            ),
            Table(
                "crowd_table_1",
                ["--kind", "activity", "--uid", "who", "--type", "topics=tags"],
                [("who", "text"), ("page", "text"), ("topics", "tags")],
                visits,
            ),
            self.log("events", "time", "text"),
            self.log("clicks", "time", "number"),
            self.log("same", "date", "text"),
        ]

    def log(self, table: str, when: str, item: str) -> Table:
        """Few users, days and times, so that many rows tie."""
        pick = self.random.choice
        times = [" 00:00:00", " 00:30:00", " 01:00:00", " 19:00:00"] if when == "time" else [""]
        items = ["1", "2", "3"] if item == "number" else ["1", "2", "p1", "P1"]
        rows = [
            [
                pick(self.uids[60:]),
                self.blank_or(f"{LAST_DAY - timedelta(pick([0, 1, 2, 3, 60]))}{pick(times)}"),
                pick(STEPS),
                self.blank_or(pick(items)),
            ]
            for _ in range(400)
        ]
        flags = ["--kind", "activity", "--uid", "uid", "--date", "at"]
        return Table(table, flags, [("uid", "text"), ("at", when), ("step", "text"), ("item", item)], rows)

    def sequence(self, length: int) -> tuple[str, bool]:
        """Its steps, and whether all of them have times of day."""
        pick = self.random.choice
        tables = [pick(["events"] * 4 + ["clicks", "clicks", "same", "orders"]) for _ in range(length)]
        parts: list[str] = []
        for table in tables:
            own = [f"step = {literal(step)}" for step in STEPS] + ["days_since(at) < 2"]
            test = self.tree(0, table) if table == "orders" else pick(own)
            later = pick(["", "LATER "]) if parts else ""
            parts.append(f"{later}{table}{pick(['', *[f' WHERE {test}'] * 3])}")
        if self.random.random() < 0.4:
            columns = [f"{table}.{'qty' if table == 'orders' else 'item'}" for table in sorted(set(tables))]
            parts.append("SAME " + " = ".join(columns))
        return ", ".join(parts), "same" not in tables

    def on_sequence(self) -> str:
        pick, length = self.random.choice, self.random.randrange(2, 5)
        if self.random.random() < 0.3:
            return f"not_followed({self.sequence(2)[0]})"
        steps, has_times = self.sequence(length)
        limit = pick(["0 DAYS", "1 DAY", "60 DAYS"] + (["30 MINUTES", "5 HOURS"] if has_times else []))
        return f"steps({limit}, {steps}) {pick(['=', '>='])} {self.random.randrange(length + 1)}"

    def constant(self, kind: str) -> str:
        pick, below = self.random.choice, self.random.randrange
        if kind == "number":
            edges = ["0", "1", "2", "25", "0.0000001", "-0.005", "1" + "0" * 32, "-" + "9" * 20]
            return pick([pick(edges), str(below(6)), str(below(-50, 400)), f"{below(30_000) / 100:.2f}"])
        if kind == "date":
            return literal(
                pick([self.day(), self.day(), self.day(), "0001-01-01", "1800-01-01", "9999-12-30"])
            )
        return literal(pick({"tags": TAGS, "uid": self.uids[-20:]}.get(kind, TEXTS)))

    def test(self, subject: str, kind: str) -> str:
        pick, a, b = self.random.choice, self.constant(kind), self.constant(kind)
        no = pick(["", "NOT "])
        tests = [f"{subject} {pick(['=', '<>', '<', '<=', '>', '>='])} {a}"] * 3
        tests += [
            f"{subject} {no}BETWEEN {a} AND {b}",
            f"{subject} {no}IN ({a}, {b})",
            f"{subject} IS {no}NULL",
        ]
        if kind in ("number", "date"):
            tests.append(f"in_bin({subject}, {pick([a, 'NULL'])}, {pick([b, 'NULL'])})")
        else:
            tests += [f"{subject} {no}LIKE {literal(pick([*PATTERNS, 'u0_1', '%@EX%', 'v%']))}"] * 2
        if kind == "date":
            tests += [
                f"in_period({subject}, '{pick(['week', 'month', 'quarter'])}', {pick([0, -1, -2])})"
            ] * 2
            tests += [self.test(f"days_since({subject})", "number")] * 2
        return pick(tests)

    def tree(self, depth: int, table: str | None = None) -> str:
        """A rule or, for a table, a filter."""
        shape = self.random.randrange(8) if depth else 7
        if shape < 3:
            parts = [self.tree(depth - 1, table) for _ in range(self.random.randrange(2, 4))]
            return "(" + f" {['AND', 'OR', 'XOR'][shape]} ".join(parts) + ")"
        if shape == 3:
            return f"{self.random.choice(['NOT ', 'NOT ', 'NOT ', 'off'])}({self.tree(depth - 1, table)})"
        if table is None:
            return self.condition(depth)
        if self.random.random() < 0.15:
            return self.random.choice(["is_return()", self.test("uid", "uid")])
        if self.random.random() < 0.25:
            return self.on_formulas(1, table)
        column, kind = self.random.choice(COLUMNS[table])
        return self.test(name(column), kind)

    def term(self, kind: str, table: str | None) -> str:
        pick = self.random.choice
        if table is not None:
            own = ["nth_order()", "days_since_first_order()", 'hour("order")'] if table == "orders" else []
            terms = [name(column) for column, has in COLUMNS[table] if has == kind]
            plain = {"number": "(1 + 2)", "date": "(DATE '2024-02-29' + 0)"}.get(kind, "")
            return pick(terms + (own if kind == "number" else []) or [plain])
        while True:
            measure, has = self.measure()
            if has == kind:
                return measure

    def formula(self, kind: str, depth: int, table: str | None) -> str:
        """A number, a date or a text: for each user or, for a table, on each row."""
        pick, shape = self.random.choice, self.random.randrange(6) if depth else 5

        def part(of: str = kind) -> str:
            return self.formula(of, depth - 1, table)

        if shape == 0:
            given = {
                "number": ["1.5", "0"],
                "date": [f"DATE '{self.day()}'"],
                "text": ["'O''NEIL'", "'other'"],
            }
            first, second = self.tree(0, table), self.tree(0, table)
            rest = pick(["", f" ELSE {pick(given[kind])}"])
            return f"CASE WHEN {first} THEN {part()} WHEN {second} THEN {pick(given[kind])}{rest} END"
        if kind == "number" and shape < 4:
            right = pick([part(), part(), pick(["3", "0", "-0.35", "30%"])])
            steps = [f"({part()} {sign} {right})" for sign in "+-*/"] + [f"change({part()}, {right})"]
            dated = [f"{pick(DATE_PARTS)}({part('date')})"] * 2 + [f"({part('date')} - {part('date')})"]
            curved = [f"ln({part()})", f"logistic({part()})", f"exp(logistic({part()}))"]
            return pick(steps + dated + curved)
        if kind == "date" and shape < 3:
            return f"({part()} {pick('+-')} {pick(['45', 'day(' + part() + ')'])})"
        return self.term(kind, table)

    def on_formulas(self, depth: int, table: str | None) -> str:
        kind = self.random.choice(["number", "number", "number", "date", "text"])
        left = self.formula(kind, depth, table)
        if self.random.random() < 0.5:
            return self.test(left, kind)
        return f"{left} {self.random.choice(['=', '<>', '<', '>='])} {self.formula(kind, depth - 1, table)}"

    def measure(self) -> tuple[str, str]:
        pick = self.random.choice
        table = pick(['the "people"', "orders", "orders", "orders", "crowd_table_1"])
        column, kind = pick(COLUMNS[table])
        cell = f"{name(table)}.{name(column)}"
        if table == 'the "people"' and self.random.random() < 0.8:
            return cell, kind
        if self.random.random() < 0.08:
            score = pick(["recency_score(orders.*)", "frequency_score(orders.*)", "money_score(orders.*)"])
            others = [
                ("money_score(orders.*, 0, 50.5, 200, 900)", "number"),
                ("rfm_segment(orders.*)", "text"),
            ]
            return pick([(score, "number"), (score, "number"), *others])
        if kind != "tags" and self.random.random() < 0.15:
            cell = f"{name(table)}.*, {self.formula(kind, 1, table)}"
        calls = [(f"{function}({cell})", kind) for function in ("MIN", "MAX", "FIRST", "LATEST")]
        calls += [(f"FAVOURITE({cell})", "text" if kind == "tags" else kind)] * 2
        counts = [
            f"COUNT({name(table)}.*)",
            f"ORDERS({name(table)}.*)",
            f"COUNT({cell})",
            f"COUNT(DISTINCT {cell})",
        ]
        sums = [f"SUM({cell})", f"AVG({cell})"] * 2 if kind == "number" else []
        call, kind = pick(calls + [(call, "number") for call in counts + sums])
        return call + pick(["", f" FILTER (WHERE {self.tree(1, table)})"]), kind

    def report(self) -> list[str]:
        """The flags of a report, but for its crowd."""
        kind = self.random.choice(["number", "number", "date"])
        edges = f"{self.day()},{self.day()}" if kind == "date" else "-1,0,2.5,24,300"
        bins = self.random.choice([f"--edges={edges}", "--bins=6"])
        by = [f"--by={self.measure()[0]}", f"--by={self.random.choice(['labels', LABEL])}"]
        return [f"--measure={self.formula(kind, 1, None)}", bins, "--quantiles=0,0.33,0.5,1", "--top=7", *by]

    def export(self) -> list[str]:
        columns = [f"--column={self.measure()[0]}", "--column=mail AS to"]
        shapes = [[], ["--groups=2"], ["--sample=50%"], [f"--segments={LABEL}", "--cap=Young=5"]]
        return self.random.choice(
            [*(columns + shape for shape in shapes), ["--format=google", "--email=mail"]]
        )

    def condition(self, depth: int) -> str:
        pick, (measure, kind) = self.random.choice, self.measure()
        if self.random.random() < 0.2:
            return self.on_sequence()
        if self.random.random() < 0.3:
            return self.on_formulas(self.random.choice([1, 1, 2]), None)
        if self.random.random() < 0.7:
            return self.test(measure, kind)
        among, seed = self.tree(max(depth - 1, 0)), literal(pick(TEXTS))
        others = [
            self.test("uid", "uid"),
            f"sample(20, {seed}, {among})",
            f"split({seed}, 12.5%, {pick([60, 100])}%)",
        ]
        others += [f"crowd({literal(saved)}{pick(['', ', ' + literal(self.day())])})" for saved in self.saved]
        if kind in ("number", "date"):
            # Ties go to the first uid here and to the lowest there, and among these users that is the same.
            measure = f"days_since({measure})" if kind == "date" and self.random.random() < 0.5 else measure
            ranked = f"{measure}, uid LIKE 'u0%' AND {among}"
            others += [f"{pick(['top', 'bottom'])}({pick(['10', '33.3%'])}, {ranked})"] * 5
        return pick([*others, "contacted(3)"])


COLUMNS = {
    'the "people"': [("nick\\name", "text"), ("age", "number"), ("joined", "date"), ("labels", "tags")],
    "orders": [
        ("order", "date"),
        ("order", "date"),
        ("qty", "number"),
        ("gmv", "number"),
        ("v", "text"),
        ("each", "number"),
        ("net", "number"),
        ("cost", "number"),
        ("maker", "text"),
        ("band", "text"),
    ],
    "crowd_table_1": [("page", "text"), ("topics", "tags")],
}
