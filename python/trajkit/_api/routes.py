"""The public `find_routes` and `Routes`."""

from __future__ import annotations

from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.arguments import FilesLike, SetLike, one_or_several, refuse_files
from trajkit.routes.legs import find, model_file
from trajkit.routes.legs.routes import BaseRoutes

if TYPE_CHECKING:
    from distributed import Client


class Routes(BaseRoutes):
    """The routes that `find_routes` has found, with their legs, places and stays.

    In the tables, a route and a place are numbers, and -1 is none. Lengths are in metres, or in the unit of planar
    points. Durations are in seconds, or in the unit of the times if that is unknown. Data without times has no columns
    of times, and no stays.

    It is also a model, which can be saved and used on new logs.
    """

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model to one file, which appears whole or not at all.

        It holds the scales, the routes with their lines, the places, and the tables of those. It holds no stays, no
        names of vehicles, and no legs but some typical ones and the outlines of those that are on no route.
        """
        model_file.save(self._found, Path(path).expanduser())

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Routes:
        """Reads what `save` wrote. A file that is damaged, of another kind or of a newer version is refused."""
        return cls(model_file.open_model(Path(path).expanduser()))

    def assign(self, logs: SetLike | FilesLike, *, threads: int | None = None, client: Client | None = None) -> Routes:
        """The legs of new logs, cut as the first ones were, with this model's numbers of routes and places.

        A leg that fits no route gets -1. Each log is judged by itself. The tables have a row for every route and
        place, with the figures of the new legs.

        Args:
            client: A `distributed.Client`. `logs` may then be a folder of files, or `Partitions`. Only the tables come
                back; `legs` reads the files here.
        """
        if client is None:
            refuse_files(logs)
            return Routes(find.assign(self._found, cast(SetLike, logs), threads))
        from trajkit.distributed.routes import assign_on_cluster

        return Routes(assign_on_cluster(client, self._found, logs))

    def update(self, logs: SetLike, *, threads: int | None = None) -> Routes:
        """As `assign`, but legs that fit no route may form new ones, also with those that were left over before.

        New routes and places are numbered after the old, whose numbers never change. This model stays as it is: save
        the result, or go on with it.
        """
        return Routes(find.assign(self._found, logs, threads, learn=True))

    def candidates(self, trips: SetLike, k: int = 3, *, threads: int | None = None) -> tuple[Indices, Values]:
        """The `k` routes that each unfinished trip is likeliest to be on, and their chances, each as (n, k).

        Where there are fewer, the rest are -1 and 0. What a row's chances lack of 1 is that of another route, or of
        none. Of a trip that has several legs, the last counts.

        >>> shuttle = [(abs(x % 200 - 100), 0) for x in range(0, 601, 5)]
        >>> labels, chances = find_routes([shuttle]).candidates([[(0, 0), (20, 0), (40, 0)]], k=2)
        >>> labels.tolist(), chances.round(1).tolist()
        ([[1, -1]], [[1.0, 0.0]])
        """
        return find.candidates(self._found, one_or_several(trips), k, threads)


def find_routes(
    logs: SetLike,
    *,
    places: Any = None,
    place_names: Any = None,
    min_stay: str | float | timedelta | None = None,
    place_radius: str | float | None = None,
    group: bool = True,
    threads: int | None = None,
) -> Routes:
    """Cuts logs into legs at stays and turnarounds, and groups the legs into routes by their ends and shapes.

    Every scale is taken from the data, and the routes do not depend on the order of the logs.

    Args:
        logs: Fixes in time order: whole logs or trips that are already cut, with or without times. Those with the
            same `source_ids` are of one vehicle. Where `read` split a log by its default rules, it is taken whole.
        places: Places that you know. Legs then end at every visit to one, and no others are looked for. Give a
            dict from names to points, to lists of a polygon's vertices or to Shapely geometries; a list of those;
            a GeoDataFrame, whose column "name" is used; or what `read_places` gives. Without a CRS they are in the
            coordinates of the logs.
        place_names: Named places in any of those forms, which change nothing but give their names to the places
            that are found near them.
        min_stay: A duration such as "5min". Every stay this long ends a leg, and no shorter one does, though a
            turnaround still may. With `places`, a shorter visit ends none.
        place_radius: A length such as "200m": how far from a place's centre a vehicle is still there.
        group: False finds only the stays, legs and places.

    >>> shuttle = [(abs(x % 200 - 100), 0) for x in range(0, 601, 5)]
    >>> find_routes([shuttle]).summary[["from", "to", "legs", "length"]]
       from  to  legs  length
    0     0   1     3   100.0
    1     1   0     3   100.0
    """
    return Routes(find.find(logs, places, min_stay, place_radius, bool(group), threads, place_names))
