"""Print the seconds that DuckDB takes to read every column of each file or folder, at best: PATH..."""

import os
import sys
import time

import duckdb

ROUNDS: int = 3


def scan(path: str) -> float:
    if os.path.isdir(path):
        path += "/**/*.parquet"
    with duckdb.connect() as db:
        db.execute("SET enable_geoparquet_conversion = false")  # geometry stays a blob
        db.execute("SET enable_progress_bar = false")
        start = time.perf_counter()
        db.execute("SELECT max(hash(COLUMNS(*))) FROM read_parquet(?)", [path]).fetchall()
        return time.perf_counter() - start


rounds: list[list[float]] = [[scan(path) for path in sys.argv[1:]] for _ in range(ROUNDS)]
print(*map(min, zip(*rounds)))
