"""Sort a CSV of points with Polars: INPUT OUTPUT [TEXT_COLUMN...]

This is a floor, not a conversion: it builds no geometry, leaves dates as text and writes no GeoParquet metadata.
"""

import sys

import polars

# Each step moves the halves of a number's bits apart, until a zero lies between every two bits.
SPREAD_STEPS: list[tuple[int, int]] = [(8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)]


def spread(name: str, limit: int) -> polars.Expr:
    bits = ((polars.col(name) + limit) * (65535 / (2 * limit))).cast(polars.UInt32)
    for shift, mask in SPREAD_STEPS:
        bits = (bits | bits * 2**shift) & mask
    return bits


def convert(source: str, target: str, *text_columns: str) -> None:
    as_text = dict.fromkeys(text_columns, polars.String)
    rows = polars.scan_csv(source, schema_overrides=as_text, infer_schema_length=1000)
    x, y = polars.col("longitude").cast(polars.Float32), polars.col("latitude").cast(polars.Float32)
    rows = rows.sort(spread("longitude", 180) | spread("latitude", 90) * 2)
    rows.with_columns(bbox=polars.struct(xmin=x, ymin=y, xmax=x, ymax=y)).sink_parquet(target, compression="zstd")


convert(*sys.argv[1:])
