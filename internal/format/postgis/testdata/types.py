"""Check the export of types.sql: FILE"""

from datetime import date, datetime, time, timezone
from decimal import Decimal
from uuid import UUID

import pyarrow.parquet

KEY = UUID("00112233-4455-6677-8899-aabbccddeeff")
FIRST: dict[str, object] = {
    "id": 1, 'Small "One"': -32768, "a.b": -(2**63), "select": 1.5, "größe %s": 0.1, "it's\\": True,
    "words": 'é\n"', "short": "", "padded": "a  ", "bytes": b"\0\xff", "key": KEY,
    "day": date(1969, 12, 31), "clock": time(23, 59, 59, 999999), "moment": datetime(1999, 12, 31, 23, 59, 59, 1),
    "instant": datetime(2024, 6, 1, 10, tzinfo=timezone.utc), "doc": '{"b": 1,  "a": 2}', "docb": '{"a": 2, "b": 1}',
    "mood": "très bien", "dear": Decimal("0.05"), "medium": Decimal("-99999999999999.9999"),
    "wide": Decimal("-1234567890123456789012345678.0123456789"), "hundreds": Decimal(12300), "bare": 21220.77,
    "ints": [1, None, -3], "texts": ["", None, "a,b"], "moods": ["sad", None], "dears": [Decimal("0.01"), None],
    "prices": [Decimal("-0.001"), Decimal("12345678901234567.891")], "bares": [0.5, None], "days": [date(2000, 1, 1)],
    "flags": [True, False, None], "keys": [KEY], "docs": ["[1]", None], "spans": ["1 day", None],
    "square": "{{1,2},{3,4}}",
    "span": "1 mon 2 days", "address": "10.0.0.1", "pair": "(,)", "zoned": "12:00:00+02",
    "geom": shapely.Point(1, 2).wkb, "geog": shapely.Point(3, 4).wkb,
}


def check(reader: str, table: pyarrow.Table) -> None:
    table = table.drop_columns("bbox")
    assert table.column_names == list(FIRST), (reader, table.column_names)
    ids = table["id"].to_pylist()
    first, second = (table.slice(ids.index(n), 1).to_pylist()[0] for n in (1, 2))
    for name, want in FIRST.items():
        got = first[name]
        assert got == want and type(got) is type(want), (reader, name, got, want)
        assert second[name] is None or name == "id", (reader, name, second[name])


path: str = sys.argv[1]
check("pyarrow", pyarrow.parquet.read_table(path))
duckdb.execute("SET enable_geoparquet_conversion = false; SET TimeZone = 'UTC'")
rows = duckdb.read_parquet(path)
columns = [name for name in FIRST if name != "instant"]  # DuckDB needs pytz for this one
quoted = ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
first, second = duckdb.sql(f"SELECT {quoted} FROM rows WHERE id < 3 ORDER BY id").fetchall()
for name, got in zip(columns, first, strict=True):
    assert got == FIRST[name] and type(got) is type(FIRST[name]), ("DuckDB", name, got)
assert set(second) == {2, None}, second
instants = duckdb.sql("SELECT instant::text FROM rows WHERE id < 3 ORDER BY id").fetchall()
assert instants == [("2024-06-01 10:00:00+00",), (None,)]

odd = duckdb.sql("""
    SELECT columns(['select', 'größe %s', 'bare', 'bares', 'day', 'moment', 'instant', 'ints', 'bytes'])::text
    FROM rows WHERE id > 2 ORDER BY id""").fetchall()
assert odd == [
    ("nan", "-inf", "", "infinity", "-infinity", "infinity", "inf", "[]", "[nan, -inf]"),
    (None, None, None, "-infinity", "infinity", "-infinity", "nan", "[NULL]", None),
], odd
