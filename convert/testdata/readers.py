"""Reads files with one reader. Arguments: its name, then the files.

For each file it prints a line of JSON, with either the error or the columns, whose values are text.
"""

import datetime as dt
import decimal
import json
import sys
from collections.abc import Callable

Rows = list[dict[str, object]]
Reader = Callable[[str], Rows]


def spark() -> Reader:
    from pyspark.sql import SparkSession

    session = SparkSession.builder.getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    return lambda path: [row.asDict(recursive=True) for row in session.read.parquet(path).collect()]


def polars() -> Reader:
    from polars import read_parquet

    return lambda path: read_parquet(path).to_dicts()


def duckdb() -> Reader:
    """Only shows whether a file can be read, as does pyarrow. peers.py checks their values."""
    from duckdb import connect

    database = connect(config={"autoinstall_known_extensions": False})

    def read(path: str) -> Rows:
        database.execute("create or replace table t as from read_parquet(?)", [path])
        return []

    return read


def pyarrow() -> Reader:
    from pyarrow.parquet import read_table

    return lambda path: read_table(path).slice(0, 0).to_pylist()


def text(value: object) -> str:
    match value:
        case None | bool():
            return json.dumps(value)
        case bytes() | bytearray():
            return value.hex()
        case float():
            return repr(value).removesuffix(".0")
        case decimal.Decimal():
            return format(value, "f")
        case dt.datetime() | dt.time():
            return value.replace(tzinfo=None).isoformat(timespec="microseconds").rstrip("0").rstrip(".")
        case list():
            return "[" + " ".join(map(text, value)) + "]"
        case dict():
            return "{" + " ".join(map(text, value.values())) + "}"
    return str(value)


read = {"spark": spark, "polars": polars, "duckdb": duckdb, "pyarrow": pyarrow}[sys.argv[1]]()
for path in sys.argv[2:]:
    try:
        rows = read(path)
    except BaseException as error:  # a panic in Polars is no Exception
        print(json.dumps({"error": repr(error)[:300] + str(error)[:300]}))
        continue
    names = rows[0] if rows else []
    print(json.dumps({"columns": {name: [text(row[name]) for row in rows] for name in names}}))
