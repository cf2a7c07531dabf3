"""Writes a frame with all three annotations, or checks its portable output. Arguments: write or check, and a file."""

import datetime as dt
import json
import struct
import sys
import uuid

import pandas
import pyarrow as pa
import pyarrow.parquet as pq

KEY = uuid.UUID(int=1)
MOMENT = pandas.Timestamp("2024-01-31 13:34:56.123456789", tz="Europe/Paris")
SPARK_KEY = b"org.apache.spark.sql.parquet.row.metadata"


def write(path: str) -> None:
    frame = pandas.DataFrame(
        {"opens": [dt.time(7, 5)], "geometry": [struct.pack("<bIdd", 1, 1, 1, 2)]},
        index=pandas.DatetimeIndex([MOMENT], name="seen"),
    )
    table = pa.Table.from_pandas(frame)
    keys = pa.array([KEY.bytes], pa.uuid())
    stay = pa.array([90], pa.duration("s"))
    halves = pa.array([[1.5, -2.0]], pa.list_(pa.float16(), 2))
    for name, column in {
        "key": keys,
        "keys": pa.LargeListArray.from_arrays([0, 1], keys),
        "visit": pa.StructArray.from_arrays([pa.array([61], pa.time32("s")), stay], ["at", "stay"]),
        "tensor": pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.float16(), [2]), halves),
    }.items():
        table = table.append_column(name, column)
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": {"encoding": "WKB", "geometry_types": []}}}
    opens = {"name": "opens", "type": "time(6)", "nullable": True, "metadata": {"comment": "local"}}
    spark = {"type": "struct", "fields": [opens]}
    metadata = table.schema.metadata | {b"geo": json.dumps(geo), SPARK_KEY: json.dumps(spark)}
    pq.write_table(table.replace_schema_metadata(metadata), path, write_time_adjusted_to_utc=True)


def check(path: str) -> None:
    table = pq.read_table(path)
    row = table.drop_columns(["geometry", "bbox"]).to_pylist()[0]
    assert row == {
        "seen": "2024-01-31T12:34:56.123456789Z",
        "opens": "07:05:00",
        "key": str(KEY),
        "keys": [str(KEY)],
        "visit": {"at": "00:01:01", "stay": dt.timedelta(seconds=90)},
        "tensor": [1.5, -2.0],
    }, row
    assert table["keys"].type == pa.large_list(pa.string()), table.schema
    assert table["tensor"].type == pa.list_(pa.float32(), 2), table.schema
    frame = pandas.read_parquet(path)
    assert frame.index.name == "seen" and list(frame.index) == [row["seen"]], frame.index
    types = {column["name"]: column["pandas_type"] for column in table.schema.pandas_metadata["columns"]}
    assert types["seen"] == types["opens"] == "unicode", types
    spark = {field["name"]: field for field in json.loads(table.schema.metadata[SPARK_KEY])["fields"]}
    assert spark["opens"]["type"] == "string" and spark["opens"]["metadata"] == {"comment": "local"}, spark


{"write": write, "check": check}[sys.argv[1]](sys.argv[2])
