"""Stream GeoParquet of polygons through Arrow into the format that the extension names: INPUT OUTPUT"""

import sys

import pyarrow.dataset
import pyogrio


def export(source: str, target: str) -> None:
    rows = pyarrow.dataset.dataset(source)
    batches = rows.scanner(columns=[name for name in rows.schema.names if name != "bbox"]).to_reader()
    pyogrio.set_gdal_config_options({"OGR_SQLITE_SYNCHRONOUS": "OFF"})
    pyogrio.write_arrow(
        batches,
        target,
        layer="rows",
        geometry_name="geometry",
        geometry_type="Polygon",
        crs="EPSG:4326",
        layer_options={"GEOMETRY": "AS_WKT"} if target.endswith(".csv") else None,
    )


export(*sys.argv[1:])
