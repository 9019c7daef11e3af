"""The base map that the reader of a report may turn on."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from trajkit.report.flat import is_mercator
from trajkit.routes.geometry.trajectories import Trajectories

# It needs no key, and no referrer, which a page on disk does not send.
DEFAULT_PROVIDER = "Esri WorldGrayCanvas"
_MAX_ZOOM = 19


@dataclass(frozen=True)
class Tiles:
    url: str
    server: str
    credit: str
    max_zoom: int

    @classmethod
    def named(cls, name: str) -> Self:
        import xyzservices

        if all(f"{{{axis}}}" in name.lower() for axis in "xyz") and urlsplit(name).scheme in ("http", "https"):
            if other := re.search(r"\{(?![xyzXYZ]\})[^}]*\}", name):
                raise ValueError(f"the tiles' address has {other[0]} in it; fill in all but {{x}}, {{y}} and {{z}}")
            return cls(name, _server_of(name), f"Tiles from {_server_of(name)}", _MAX_ZOOM)
        try:
            provider = xyzservices.providers.query_name(name)
        except ValueError:
            raise ValueError(
                f'tiles is "{name}"; it must be a provider such as "{DEFAULT_PROVIDER}", '
                "or an address with {x}, {y} and {z}"
            ) from None
        if provider.requires_token():
            raise ValueError(f'the tiles of "{name}" need a key; give their address instead, with your key in it')
        url = provider.build_url()
        return cls(url, _server_of(url), provider.attribution, provider.get("max_zoom", _MAX_ZOOM))


def tiles_for(trips: Trajectories, name: str | None) -> Tiles | None:
    """None for data that no base map fits."""
    if is_mercator(trips):
        return Tiles.named(name or DEFAULT_PROVIDER)
    if name is not None:
        raise ValueError("a base map needs places on Earth, away from the poles; give the crs, or leave out tiles")
    return None


def _server_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
