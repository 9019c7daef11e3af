"""The lines of the report: laid flat, simplified, and written as text."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from trajkit._common.types import Indices, Values
from trajkit.report.flat import Flat
from trajkit.report.style import thin
from trajkit.routes.geometry.packed import core_points
from trajkit.routes.geometry.trajectories import Trajectories

# For one set of lines: about 4 MB of the page, and what it draws in a tenth of a second.
_MAX_POINTS = 1_200_000
# A line that is simplified loses at least this share of its size, which cannot be seen.
_LEAST_SHARE = 1 / 8000
# The share is chosen on about so many points.
_SAMPLE_POINTS = 50_000
# The grid has so many cells across a small line, and no more than so many across all.
_CELLS_A_LINE, _MAX_CELLS = 2**11, 2**30
# Data that is one point has no size. On the Earth this is about 15 m.
_CELL_OF_A_POINT = 1e-4
# The map of the Earth is one tile of this size, with y downwards.
_TILE, _MAX_LATITUDE = 256, 89


@dataclass(frozen=True)
class Plane:
    """The map's coordinates: Web Mercator, metres from a pole, or the set's own. In each, y runs downwards."""

    flat: Flat | None
    pixels: bool

    @classmethod
    def of(cls, trips: Trajectories) -> Self:
        return cls(Flat.of(trips) if trips.crs and len(trips) else None, trips.pixels)

    @property
    def name(self) -> str:
        return "planar" if self.flat is None else "polar" if self.flat.pole else "mercator"

    def place(self, trips: Trajectories) -> Values:
        if self.flat is None or not len(trips):
            return trips.points[:, :2] * (1, 1 if self.pixels else -1)
        points = self.flat.place(core_points(trips), trips.offsets)
        if self.flat.pole:
            return points * (1000, -1000)
        north = np.arctanh(np.sin(np.radians(points[:, 1].clip(-_MAX_LATITUDE, _MAX_LATITUDE))))
        return _TILE * (0.5 + np.column_stack([points[:, 0] / 360, -north / (2 * np.pi)]))

    def lines(self, trips: Trajectories) -> dict[str, Any]:
        return packed_lines(self.place(trips), trips.offsets)


def packed_lines(points: Values, offsets: Indices, detailed: NDArray[np.bool_] | None = None) -> dict[str, Any]:
    """For `unpackLines` in data.js: the moves from point to point on a grid. `detailed` lines keep their shape."""
    if not len(points):
        return {"corner": [0, 0], "extent": 0, "cell": _CELL_OF_A_POINT, "counts": [], "moves": ""}
    counts, starts = np.diff(offsets), offsets[:-1]
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    sizes, corner = (high - low).max(axis=1), low.min(axis=0)
    small = np.percentile(sizes[sizes > 0], 5) if sizes.any() else 0
    extent = float((high.max(axis=0) - corner).max())
    cell = float(max(small / _CELLS_A_LINE, extent / _MAX_CELLS)) or _CELL_OF_A_POINT
    if len(points) > _MAX_POINTS:
        points, counts = _simplified(points, counts, sizes, detailed)
    moves = np.diff(np.rint((points - corner) / cell).astype(np.int32), axis=0, prepend=[[0, 0]])
    return {
        "corner": corner.tolist(),
        "extent": extent,
        "cell": cell,
        "counts": counts.tolist(),
        "moves": _encoded(moves.ravel()),
    }


def _encoded(numbers: NDArray[np.int64]) -> str:
    """As in Google's encoded polylines: five bits to a letter, with a sixth that says if more follow."""
    zigzag = ((numbers << 1) ^ (numbers >> 63)).astype(np.uint32)
    rests = zigzag[:, None] >> np.arange(0, int(zigzag.max()).bit_length() + 1, 5, dtype=np.uint32)
    letters = ((rests & 31) + 32 * (rests > 31) + 63).astype(np.uint8)
    return bytes(letters[(rests > 0) | (np.arange(rests.shape[1]) == 0)]).decode()


def _simplified(
    points: Values, counts: Indices, sizes: Values, detailed: NDArray[np.bool_] | None
) -> tuple[Values, Indices]:
    """Each line loses the same share of its own size, so a short walk keeps its shape beside a long voyage."""
    # Shapely takes no line of one point.
    points = np.repeat(points, np.repeat(np.where(counts == 1, 2, 1), counts), axis=0)
    counts = np.maximum(counts, 2)
    lines = shapely.from_ragged_array(shapely.GeometryType.LINESTRING, points, (np.append(0, np.cumsum(counts)),))
    sample = thin(len(lines), 1 + _SAMPLE_POINTS * len(lines) // len(points))

    def kept_share(share: float) -> float:
        fewer = shapely.simplify(lines[sample], share * sizes[sample], preserve_topology=False)
        return float(shapely.get_num_coordinates(fewer).sum() / counts[sample].sum())

    share = _LEAST_SHARE
    while share < 1 / 50 and kept_share(share) * len(points) > _MAX_POINTS:
        share *= 1.5
    shares = share if detailed is None else np.where(detailed, _LEAST_SHARE, share)
    lines = shapely.simplify(lines, shares * sizes, preserve_topology=False)
    return shapely.get_coordinates(lines), shapely.get_num_coordinates(lines)
