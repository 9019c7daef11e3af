"""A set and its results as a table, with a row for each fix or for each trajectory."""

from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trajkit._common.memory import shape_of
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.packed import PackedTrajectories
from trajkit.routes.geometry.times import Times

Per = Literal["fix", "trip"]
# A `Clustering`, a `Classification`, a mapping or frame of columns, or None.
Results: TypeAlias = Any
# What a row tells of its trip.
TRIP_SUMMARY = ("fixes", "length", "start_time", "end_time")


def to_arrow(trips: PackedTrajectories, results: Results, per: Per) -> pa.Table:
    """The id comes first, and any source id last."""
    if per not in ("fix", "trip"):
        raise ValueError(f'per is {per!r}; it must be "fix" or "trip"')
    given = {
        name: result_column(name, in_order_of(trips, name, values), len(trips))
        for name, values in _named(results).items()
    }
    ids = {"id": result_column("id", trips.ids, len(trips))}
    last = {} if trips.source_ids is None else {"source_id": result_column("source_id", trips.source_ids, len(trips))}
    if per == "trip":
        own = {"fixes": trips.counts, "length": earth.lengths(trips)}
        if trips.times is not None:
            starts, ends = (way.reduceat(trips.times, trips.offsets[:-1]) for way in (np.fmin, np.fmax))
            own |= {"start_time": time_column(starts), "end_time": time_column(ends)}
        # A result of the same name is the user's choice.
        columns = ids | given | {name: values for name, values in own.items() if name not in given} | last
        taken = {*ids, *last}
    else:
        owners = pa.array(np.repeat(np.arange(len(trips)), trips.counts))
        ids, given, last = ({name: values.take(owners) for name, values in part.items()} for part in (ids, given, last))
        times = {} if trips.times is None else {"time": time_column(trips.times)}
        axes = dict(zip(("lon", "lat", "z") if trips.lonlat else "xyz", trips.points.T, strict=False))
        columns, taken = ids | times | axes | given | last, {*ids, *times, *axes, *last}
    if twice := taken & set(given):
        raise ValueError(f'the table has a column "{twice.pop()}" of its own; give that result another name')
    return pa.table(columns)


def _named(results: Results) -> dict[str, Any]:
    if results is None:
        return {}
    if hasattr(results, "_columns") and hasattr(results, "labels"):
        return dict(results._columns())
    if not hasattr(results, "columns") and not isinstance(results, dict):
        raise TypeError('results must be a Clustering, a Classification or a dict such as {"label": labels}')
    return {str(name): results[name] for name in (results if isinstance(results, dict) else results.columns)}


def in_order_of(trips: PackedTrajectories, name: str, values: Any) -> Any:
    """A dict, or a pandas Series with a named or text index, is looked up by id. An array goes by position."""
    index: Any = getattr(values, "index", None)
    if hasattr(index, "dtype") and not index.name and index.dtype.kind in "iu":
        _check_positions(trips, name, index)
        return values
    if not isinstance(values, dict) and not hasattr(index, "dtype"):
        return values
    by_id = {str(int(key) if isinstance(key, float) and key % 1 == 0 else key): value for key, value in values.items()}
    if len(by_id) < len(values):
        raise ValueError(f'the result "{name}" has several values for one id')
    if (missing := next((str(key) for key in trips.ids if str(key) not in by_id), None)) is not None:
        raise ValueError(f'the result "{name}" has no value for the id "{missing}"; an array would go by position')
    return [by_id[str(key)] for key in trips.ids]


def _check_positions(trips: PackedTrajectories, name: str, index: Any) -> None:
    """An unnamed index of whole numbers may hold ids, or the positions that the rows had before they were sorted."""
    keys, ids = list(map(str, index)), list(map(str, trips.ids))
    if keys != ids and (set(ids) <= set(keys) or not index.is_monotonic_increasing):
        raise ValueError(
            f'the result "{name}" has an unnamed index of numbers, so it may go by id or by position; '
            'give it as .rename_axis("id") for the first, or as .to_numpy() for the second'
        )


def result_column(name: str, values: Any, count: int) -> pa.Array:
    if shape_of(values)[:1] != (count,) or np.ndim(values) != 1:
        raise ValueError(f'the result "{name}" must have one value for each of the {count:,} trajectories')
    if getattr(values, "dtype", None) == np.float64:
        values = np.where(np.isfinite(values), values, np.nan)
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        column = None
    if column is None or pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        return pa.array([None if value is None else str(value) for value in values], pa.large_string())
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    # Repeated for each fix, text may pass what the small type holds.
    return column.cast(pa.large_string()) if pa.types.is_string(column.type) else column


def time_column(times: Times) -> pa.Array:
    """Unknown times are null, and durations count seconds."""
    if times.dtype.kind == "m":
        times = times / np.timedelta64(1, "s")
    return pa.array(times.astype("M8[us]") if times.dtype.kind == "M" else times, from_pandas=True)


def geometries(trips: PackedTrajectories, per: Per, points: NDArray[np.float64] | None = None) -> NDArray[Any]:
    """Of Shapely. A trajectory of one fix is a point."""
    import shapely

    points = trips.points if points is None else points
    if per == "fix":
        return np.asarray(shapely.points(points))
    shapes = np.asarray(shapely.points(points[trips.offsets[:-1]]))
    in_line = np.repeat(trips.counts > 1, trips.counts)
    if in_line.any():
        shapely.linestrings(
            points[in_line], indices=np.repeat(np.arange(len(trips)), trips.counts)[in_line], out=shapes
        )
    return shapes
