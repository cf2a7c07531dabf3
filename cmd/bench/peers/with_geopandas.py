"""Convert with GeoPandas: FORMAT INPUT OUTPUT TO_CRS WHERE SORT_BY PARTITION_BY [TEXT_COLUMN...]"""

import pathlib
import sys

import geopandas
import pandas
import pyarrow
import pyarrow.csv
import pyogrio

GROUP_ROWS: int = 100_000


def read_csv(path: str, text_columns: list[str]) -> pandas.DataFrame:
    options = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(text_columns, pyarrow.string()),
        null_values=[""],
        strings_can_be_null=True,
    )
    # Columns that stay in Arrow memory need no Python object per cell.
    return pyarrow.csv.read_csv(path, convert_options=options).to_pandas(types_mapper=pandas.ArrowDtype)


def read(kind: str, path: str, where: str, text_columns: list[str]) -> geopandas.GeoDataFrame:
    if kind.endswith("parquet"):
        return geopandas.read_parquet(path, to_pandas_kwargs={"types_mapper": pandas.ArrowDtype})
    if kind == "postgis":  # GDAL reads the database's one table, and would fetch 500 rows at a time
        pyogrio.set_gdal_config_options({"OGR_PG_CURSOR_PAGE": "10000"})
    if kind == "parts":  # as Arrow, so that the geometries are built at once
        parts = [pyogrio.read_arrow(part) for part in sorted(pathlib.Path(path).glob("*.shp"))]
        table = pyarrow.concat_tables(table for _, table in parts)
        return geopandas.GeoDataFrame.from_arrow(table, to_pandas_kwargs={"types_mapper": pandas.ArrowDtype})
    if ".csv" not in kind:
        return geopandas.read_file(
            path,
            where=where or None,
            engine="pyogrio",
            use_arrow=True,
            arrow_to_pandas_kwargs={"types_mapper": pandas.ArrowDtype},
        )
    table = read_csv(path, text_columns)
    if kind == "wkt.csv":
        geometry = geopandas.GeoSeries.from_wkt(table.pop("wkt"))
    else:
        geometry = geopandas.points_from_xy(table["longitude"], table["latitude"])
    return geopandas.GeoDataFrame(table, geometry=geometry, crs="OGC:CRS84")


def write(frame: geopandas.GeoDataFrame, path: pathlib.Path) -> None:
    frame.to_parquet(path, index=False, compression="zstd", write_covering_bbox=True, row_group_size=GROUP_ROWS)


def convert(
    kind: str, source: str, target: str, to_crs: str, where: str, sort_by: str, partition_by: str, *text_columns: str
) -> None:
    frame = read(kind, source, where, list(text_columns))
    if to_crs:
        frame = frame.to_crs(to_crs)
    order = frame.hilbert_distance().to_numpy().argsort()
    if sort_by:
        codes, _ = pandas.factorize(frame[sort_by], sort=True)
        order = order[codes[order].argsort(kind="stable")]
    frame = frame.take(order)
    if not partition_by:
        write(frame, pathlib.Path(target))
        return
    for value, rows in frame.groupby(partition_by):
        folder = pathlib.Path(target, f"{partition_by}={value}")
        folder.mkdir(parents=True)
        write(rows.drop(columns=partition_by), folder / "part.parquet")


convert(*sys.argv[1:])
