"""Writes Parquet whose geometry only GeoArrow's field metadata declares. The argument is a folder."""

import json
import sys
from pathlib import Path

import geopandas
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import shapely

FOLDER = Path(sys.argv[1])
SHAPES = [
    ["POINT (1 2)", "POINT (4 5)"],
    ["POINT Z (1 2 3)", "POINT Z (4 5 6)"],
    ["LINESTRING (0 0, 1 2)", "LINESTRING EMPTY", None],
    ["MULTIPOINT Z (1 2 3, 4 5 6)", None],
    ["POLYGON ((0 0, 9 0, 0 9, 0 0), (1 1, 1 2, 2 1, 1 1))", "POLYGON EMPTY", None],
    ["MULTILINESTRING ((0 0, 1 1), (2 2, 3 3, 4 4))", "MULTILINESTRING EMPTY", None],
    ["MULTIPOLYGON (((0 0, 9 0, 0 9, 0 0), (1 1, 1 2, 2 1, 1 1)), ((20 0, 29 0, 20 9, 20 0)))", None],
]


def write(name: str, *columns: tuple[pa.Field, pa.Array]) -> None:
    table = pa.table([values for _, values in columns], schema=pa.schema([field for field, _ in columns]))
    pq.write_table(table, FOLDER / f"{name}.parquet", data_page_size=500)


def column(name: str, encoding: str, values: pa.Array, metadata: object) -> tuple[pa.Field, pa.Array]:
    keys = {"ARROW:extension:name": f"geoarrow.{encoding}", "ARROW:extension:metadata": json.dumps(metadata)}
    return pa.field(name, values.type, metadata=keys), values


for i, texts in enumerate(SHAPES):
    frame = geopandas.GeoDataFrame(geometry=shapely.from_wkt(texts * 1500), crs=28992)
    frame.to_parquet(FOLDER / f"shapes{i}.geoparquet")
    for name, table in {
        "wkb": frame.to_arrow(),
        "separated": frame.to_arrow(geometry_encoding="geoarrow", interleaved=False),
        "interleaved": frame.to_arrow(geometry_encoding="geoarrow", interleaved=True),
    }.items():
        pq.write_table(pa.table(table), FOLDER / f"shapes{i}.{name}.parquet", data_page_size=500)
    write(f"shapes{i}.wkt", column("geometry", "wkt", pa.array(texts * 1500), {"crs": "EPSG:28992"}))

point, grid = shapely.Point(1, 2), pyproj.CRS(28992)
wkb = pa.array([point.wkb])
for name, metadata in {
    "projjson": {"crs": grid.to_json_dict(), "crs_type": "projjson"},
    "escaped": {"crs": grid.to_json()},
    "wkt2": {"crs": grid.to_wkt("WKT2_2019"), "crs_type": "wkt2:2019"},
    "code": {"crs": "EPSG:28992", "crs_type": "authority_code"},
    "srid": {"crs": "28992", "crs_type": "srid"},
    "none": {},
    "spherical": {"crs": "OGC:CRS84", "edges": "spherical"},
    "opaque": {"crs": "ours", "crs_type": "srid"},
    "damaged": [],
    "wavy": {"edges": "wavy"},
}.items():
    write(name, column("shape", "wkb", wkb, metadata))
write("ewkb", column("shape", "wkb", pa.array([shapely.to_wkb(shapely.set_srid(point, 28992), include_srid=True)]), {}))
write("xym", column("shape", "point", pa.array([[1, 2, 3]], pa.list_(pa.field("xym", pa.float64()), 3)), {}))
write(
    "two",
    column("shape", "wkt", pa.array([point.wkt]), {"crs": "EPSG:27700"}),
    column("geometry", "wkb", wkb, {"crs": "EPSG:28992"}),
)

listed = {"primary_column": "geometry", "columns": {"geometry": {"encoding": "WKB"}}}
field, values = column("shape", "wkb", pa.array([b"no geometry"]), {})
schema = pa.schema([field, pa.field("geometry", pa.binary())], metadata={"geo": json.dumps(listed)})
pq.write_table(pa.table([values, wkb], schema=schema), FOLDER / "false.parquet")
