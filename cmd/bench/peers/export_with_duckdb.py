"""Write GeoParquet of polygons as GeoJSON or CSV with DuckDB: INPUT OUTPUT

It needs no spatial extension, and no GDAL: for GeoJSON it respells each polygon's WKT as JSON, on every core.
"""

import sys

import duckdb

# In this order, these turn POLYGON ((1 2, 3 4), (5 6)) into [[[1,2],[3,4]],[[5,6]]].
RESPELLINGS: list[tuple[str, str]] = [
    ("POLYGON ((", "[[["),
    ("))", "]]]"),
    ("), (", "]],[["),
    (", ", "],["),
    (" ", ","),
]


def export(source: str, target: str) -> None:
    duckdb.execute("SET enable_progress_bar = false")
    rows = duckdb.read_parquet(source)
    if target.endswith(".csv"):
        rows.project("* EXCLUDE (bbox) REPLACE (ST_AsText(geometry) AS geometry)").write_csv(target)
        return
    properties = ", ".join(f'"{name}"' for name in rows.columns if name not in ("geometry", "bbox"))
    coordinates = "ST_AsText(geometry)"
    for old, new in RESPELLINGS:
        coordinates = f"replace({coordinates}, '{old}', '{new}')"
    duckdb.execute(
        f"""COPY (
            SELECT concat('{{"type":"Feature","properties":', to_json(struct_pack({properties})),
                ',"geometry":{{"type":"Polygon","coordinates":', {coordinates}, '}}}}')
            FROM rows
        ) TO $target (
            FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\t', NEW_LINE ',\n',
            PREFIX '{{"type":"FeatureCollection","features":[', SUFFIX ']}}'
        )""",
        {"target": target},
    )


export(*sys.argv[1:])
