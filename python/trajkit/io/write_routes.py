"""Trajectories and their results as CSV, Parquet, GeoJSON and GeoPackage, each of which `read` takes back."""

import io
import json
from collections.abc import Callable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trajkit._common.files import InstallingWriter, Writer, check_outputs, write_files
from trajkit.io import fingerprints, geopackage
from trajkit.io.endings import ending_of
from trajkit.io.provenance import KEY, Provenance, with_sidecar
from trajkit.io.spreadsheet import guard
from trajkit.io.tables.coordinates import Points
from trajkit.io.tables.geoarrow import CRS_KEY
from trajkit.io.write import write_rows
from trajkit.routes.geometry.arguments import SetLike, as_set
from trajkit.routes.geometry.frames import TRIP_SUMMARY, Per, Results, geometries, time_column, to_arrow
from trajkit.routes.geometry.packed import core_points, origin_of
from trajkit.routes.geometry.space import WGS84
from trajkit.routes.geometry.trajectories import Trajectories


def write(trajectories: SetLike, path: str | PathLike[str], results: Results = None, per: Per | None = None) -> None:
    """Writes a .csv, .csv.gz, .parquet, .geojson or .gpkg file, in the coordinates that were read.

    GeoJSON is always in WGS84 degrees. The file appears whole or not at all, and never replaces one that the
    trajectories were read from. A GeoPackage keeps its other layers.

    Args:
        results: A `Clustering`, a `Classification`, or a mapping from column names to a value for each trajectory.
        per: A row for each "fix" or for each "trip". By default CSV and Parquet have fixes, and the other
            two have a line for each trip. A CSV file of trips has their results, and no geometry.
    """
    trips, target = as_set(trajectories), Path(path).expanduser()
    check_outputs([target], origin_of(trips).files)
    if ending_of(target) not in ((".csv", ".geojson") if target.suffix.lower() == ".gz" else _WRITERS):
        raise ValueError(f"{target}: the name must end in {', '.join(_WRITERS)}, .csv.gz or .geojson.gz")
    write_files({target: writer_for(target, trips, results, per)})


def writer_for(path: Path | None, trips: Trajectories, results: Results = None, per: Per | None = None) -> Writer:
    """Standard output, and a name with none of the endings, get CSV."""
    ending = ending_of(path) if path and ending_of(path) in _WRITERS else ".csv"
    write_to, usual = _WRITERS[ending]
    check_format(ending, trips)
    per = per or usual
    table = to_arrow(trips, results, per)
    if ending in (".geojson", ".gpkg") and per == "trip":
        # GDAL ignores letter case, so a result such as a ship's Length takes the place of `length`.
        others = {name.lower() for name in table.column_names if name != name.lower()}
        table = table.drop_columns([name for name in TRIP_SUMMARY if name in others and name in table.column_names])
    # It tells `read` that each id is a trip, which is not to be split again.
    has_points = per == "fix" or (trips.counts == 1).all()
    if has_points and len(set(map(str, trips.ids))) < len(trips):
        raise ValueError('some ids occur twice, and rows of fixes would merge them; rename them, or write per="trip"')
    if has_points and trips.source_ids is None:
        table = table.append_column("source_id", table["id"])
    if results is not None and fingerprints.COLUMN not in table.column_names:
        prints = pa.array(fingerprints.fingerprints(trips), pa.large_string())
        owners = np.repeat(np.arange(len(trips)), trips.counts if per == "fix" else 1)
        table = table.append_column(fingerprints.COLUMN, prints.take(owners))
    record = Provenance() if (ending, per) == (".csv", "trip") else Provenance.of(trips, path, len(table))

    def write_table(file: IO[bytes]) -> None:
        write_to(file, table, trips, per, record)

    if ending == ".gpkg":
        return InstallingWriter(write_table, geopackage.install_layer)
    return with_sidecar(write_table, record, origin_of(trips).files) if ending == ".csv" else write_table


def table_writer(path: Path, table: pa.Table, points: Trajectories | None = None) -> Writer:
    """For rows that are no trajectories: as CSV, or for a GIS with a point for each."""
    if points is None:
        return lambda file: _write_csv(file, table)

    def write_table(file: IO[bytes]) -> None:
        # Parquet has a geometry only for rows that are trips.
        _WRITERS[path.suffix][0](file, table, points, "trip" if path.suffix == ".parquet" else "fix", Provenance())

    return InstallingWriter(write_table, geopackage.install_layer) if path.suffix == ".gpkg" else write_table


def check_format(ending: str, trips: Trajectories) -> None:
    if ending == ".geojson" and trips.crs is None:
        raise ValueError("GeoJSON is for places on Earth, and these coordinates are planar; write a .gpkg file")


def _csv(file: IO[bytes], table: pa.Table, trips: Trajectories, per: Per, _record: Provenance) -> None:
    # The file cannot say what system x and y are in, and they may not be metres.
    if per == "fix" and trips.crs not in (None, WGS84):
        _check_free(table, {"lon", "lat"})
        for place, (name, degrees) in enumerate(zip(("lon", "lat"), core_points(trips).T, strict=False)):
            table = table.add_column(table.column_names.index("y") + 1 + place, name, pa.array(degrees))
    if per == "fix" and trips.pixels:
        _check_free(table, {"y_down"})
        table = table.append_column("y_down", pa.repeat(True, len(table)))
    _write_csv(file, table)


def _write_csv(file: IO[bytes], table: pa.Table) -> None:
    import pyarrow.csv

    columns = list(map(_for_spreadsheet, table.columns))
    write_rows(file, list(map(guard, table.column_names)))
    texts = (column for column in columns if pa.types.is_large_string(column.type))
    plain = not any(pc.any(pc.match_substring_regex(column.unique(), '[",\r\n]')).as_py() for column in texts)
    options = pyarrow.csv.WriteOptions(
        include_header=False, batch_size=1 << 16, quoting_style="none" if plain else "needed"
    )
    pyarrow.csv.write_csv(pa.table(columns, table.column_names), file, options)


def _for_spreadsheet(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if pa.types.is_large_string(column.type):
        encoded = column.combine_chunks().dictionary_encode()
        return pa.array(map(guard, encoded.dictionary.to_pylist()), column.type).take(encoded.indices)
    if pa.types.is_timestamp(column.type):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.timestamp("s", column.type.tz))
    return column


def _parquet(file: IO[bytes], table: pa.Table, trips: Trajectories, per: Per, record: Provenance) -> None:
    import pyarrow.parquet

    space = origin_of(trips).space
    metadata = {CRS_KEY: space.word}
    if per == "trip":
        import pyproj

        table = _with_geometry(table, trips, per, trips.points, as_text=False)
        column = {"encoding": "WKB", "geometry_types": [], "crs": pyproj.CRS(space.gis_crs).to_json_dict()}
        metadata = {
            b"geo": json.dumps({"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}})
        }
    pyarrow.parquet.write_table(table.replace_schema_metadata(metadata | {KEY.encode(): record.text()}), file)


def _geojson(file: IO[bytes], table: pa.Table, trips: Trajectories, per: Per, record: Provenance) -> None:
    """RFC 7946 has WGS84 only, with longitudes up to 180, and no member that names the system."""
    degrees = core_points(trips).copy()
    degrees[:, 0] -= 360 * np.rint(degrees[:, 0] / 360)
    table = _with_geometry(table, trips, per, degrees, as_text=True)
    # A line that is cut at ±180° would gain points that have no times.
    options = {"RFC7946": "YES", "WRAPDATELINE": "NO", "COORDINATE_PRECISION": 17, "SIGNIFICANT_FIGURES": 17}
    options["FOREIGN_MEMBERS_COLLECTION"] = f'{{"{KEY}":{record.text()}}}'
    _through_gdal(file, table, "GeoJSON", WGS84, "Unknown", layer_options=options)


def _gpkg(file: IO[bytes], table: pa.Table, trips: Trajectories, per: Per, record: Provenance) -> None:
    kind = "Point" if per == "fix" else "LineString" if (trips.counts > 1).all() else "Unknown"
    kind += " Z" if trips.points.shape[1] == 3 and kind != "Unknown" else ""
    table = _with_geometry(table, trips, per, trips.points, as_text=True)
    _through_gdal(file, table, "GPKG", origin_of(trips).space.gis_crs, kind, layer_metadata={KEY: record.text()})


def _with_geometry(table: pa.Table, trips: Trajectories, per: Per, points: Points, *, as_text: bool) -> pa.Table:
    """A line has the times of its points in a list beside it."""
    import shapely

    _check_free(table, {"geometry", "times", "fid"})
    if per == "trip" and trips.times is not None:
        times = time_column(trips.times)
        if as_text and (pa.types.is_timestamp(times.type) or times.null_count):
            # GDAL's lists hold neither dates nor nulls.
            times = _for_spreadsheet(pa.chunked_array([times])).cast(pa.string()).combine_chunks()
            times = pc.replace_substring(times, " ", "T").fill_null("")
        table = table.append_column("times", pa.LargeListArray.from_arrays(trips.offsets, times))
    wkb = shapely.to_wkb(geometries(trips, per, points), flavor="iso")
    return table.append_column("geometry", pa.array(wkb, pa.large_binary()))


def _check_free(table: pa.Table, names: set[str]) -> None:
    if twice := names & {name.lower() for name in table.column_names}:
        raise ValueError(f'the format has a column "{twice.pop()}" of its own; give that result another name')


def _through_gdal(file: IO[bytes], table: pa.Table, driver: str, crs: str, kind: str, **options: Any) -> None:
    import pyogrio

    data = io.BytesIO()
    try:
        pyogrio.write_arrow(table, data, geopackage.LAYER, driver, "geometry", kind, crs, **options)
    except RuntimeError as error:
        raise ValueError(f"the table cannot be written as {driver}: {error}") from None
    file.write(data.getbuffer())


_WRITERS: dict[str, tuple[Callable[[IO[bytes], pa.Table, Trajectories, Per, Provenance], None], Per]] = {
    ".csv": (_csv, "fix"),
    ".parquet": (_parquet, "fix"),
    ".geojson": (_geojson, "trip"),
    ".gpkg": (_gpkg, "trip"),
}
ENDINGS = tuple(_WRITERS)
