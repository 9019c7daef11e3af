"""What the coordinates of a set mean. The core knows planes and WGS84 degrees; pyproj brings all else to those."""

from __future__ import annotations

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.memory import require_room, shape_of
from trajkit._common.scalars import shown

if TYPE_CHECKING:
    from pyproj import Transformer

WGS84 = "EPSG:4326"
_WORDS = {"planar": None, "pixels": None} | dict.fromkeys(["lonlat", "wgs84", "epsg:4326", "ogc:crs84"], WGS84)
# These tell a GIS, and `read`, that the coordinates are no place on Earth.
_PLANE = 'LOCAL_CS["planar",UNIT["unknown",1]]'
_IMAGE = 'LOCAL_CS["pixels",UNIT["unknown",1],AXIS["X",EAST],AXIS["Y",SOUTH]]'
# PROJ's network setting belongs to the process, so threads take turns to change and restore it.
_NETWORK_LOCK = threading.Lock()


@dataclass(frozen=True)
class Space:
    crs: str | None = None  # None for a plane that is no place on Earth
    elevation: bool = False
    pixels: bool = False  # the plane is an image, whose y runs downwards

    @classmethod
    def named(cls, crs: Any, elevation: bool = False) -> Space:
        """From "lonlat", "planar", "pixels", or anything that pyproj takes."""
        word = crs.strip().lower() if isinstance(crs, str) else ""
        word = word if word in _WORDS else _canonical(crs)
        return cls(_WORDS.get(word, word), elevation, word == "pixels")

    @classmethod
    def of(cls, lonlat: bool, crs: Any, elevation: bool) -> Space:
        """From the arguments of `Trajectories`, which must agree."""
        space = cls(WGS84 if lonlat else None, bool(elevation)) if crs is None else cls.named(crs, bool(elevation))
        if lonlat and space.crs != WGS84:
            raise ValueError(f"lonlat is True, but crs is {space.name}; give one of the two")
        if elevation and not space.on_earth:
            raise ValueError("elevation=True needs lonlat=True or a crs; a planar z always counts")
        return space

    @property
    def on_earth(self) -> bool:
        return self.crs is not None

    @property
    def converted(self) -> bool:
        return self.crs not in (None, WGS84)

    @property
    def in_degrees(self) -> bool:
        if not self.converted:
            return self.on_earth
        import pyproj

        return pyproj.CRS(self.crs).is_geographic

    @property
    def frame(self) -> _core.Frame:
        if not self.on_earth:
            return _core.Frame.planar
        return _core.Frame.lonlat_elevation if self.elevation else _core.Frame.lonlat

    @property
    def word(self) -> str:
        """What `named` takes back."""
        return self.crs or ("pixels" if self.pixels else "planar")

    @property
    def gis_crs(self) -> str:
        """The same, in a form that GDAL and pyproj take."""
        return self.crs or (_IMAGE if self.pixels else _PLANE)

    @property
    def name(self) -> str:
        if self.crs is None or self.crs == WGS84:
            return "lon/lat" if self.crs else self.word
        # Well-known text has its name in the first quotes.
        return self.crs.split('"')[1] if '"' in self.crs else self.crs

    def to_core(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Infinite where a point is outside the system's range."""
        return self._transform(points, "FORWARD")

    def from_core(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._transform(points, "INVERSE")

    def _transform(self, points: NDArray[np.float64], direction: str) -> NDArray[np.float64]:
        if not self.converted:
            return points
        # The result, and the copies of x and y that pyproj works on.
        require_room(2 * points.nbytes, "a converted copy of the points")
        # pyproj takes an array of one for a number, which NumPy warns of.
        x, y = points[0, :2] if len(points) == 1 else points[:, :2].T
        result = points.copy()
        with _offline():
            result[:, 0], result[:, 1] = _to_degrees(self.crs).transform(x, y, direction=direction)
        return result


def _canonical(crs: Any) -> str:
    import pyproj

    rule = 'it must be "lonlat", "planar", "pixels" or a system that pyproj knows, as "EPSG:3857"'
    # The only list that pyproj takes is an authority and a code.
    if isinstance(crs, np.ndarray) or len(shape_of(crs)) > 1:
        raise ValueError(f"crs is {shown(crs)}; {rule}")
    try:
        system = pyproj.CRS.from_user_input(crs).to_2d()
        if system.is_engineering:
            return "pixels" if system.name == "pixels" else "planar"
        if not (system.is_projected or system.is_geographic):
            raise ValueError(f'crs is "{system.name}", which is neither geographic nor projected')
        if system.equals(WGS84, ignore_axis_order=True):
            return WGS84
        authority = system.to_authority(min_confidence=100)
        name = ":".join(authority) if authority else system.to_wkt()
        with _offline():
            _to_degrees(name)
    except pyproj.exceptions.ProjError:
        raise ValueError(f'crs is "{str(crs)[:80]}"; {rule}') from None
    return name


@functools.lru_cache
def _to_degrees(crs: str) -> Transformer:
    import pyproj

    return pyproj.Transformer.from_crs(crs, WGS84, always_xy=True)


@contextmanager
def _offline() -> Iterator[None]:
    """Some builds of PROJ fetch datum grids unless they are told not to."""
    import pyproj

    network: Any = pyproj.network
    with _NETWORK_LOCK:
        before = network.is_network_enabled()
        network.set_network_enabled(False)
        try:
            yield
        finally:
            network.set_network_enabled(before)
