"""Write GeoPandas' file or folder again, in row groups of another size: INPUT OUTPUT GROUP_ROWS

GeoPandas hands its sorted table to this same writer, so this is the file that it would have written, without the wait.
"""

import pathlib
import sys

import pyarrow.parquet


def regroup(source: pathlib.Path, target: pathlib.Path, group_rows: int) -> None:
    if source.is_dir():
        target.mkdir()
        for child in source.iterdir():
            regroup(child, target / child.name, group_rows)
        return
    table = pyarrow.parquet.ParquetFile(source).read()
    pyarrow.parquet.write_table(table, target, compression="zstd", row_group_size=group_rows)


regroup(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), int(sys.argv[3]))
