"""The public `Index`."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

from trajkit._common.scalars import shown
from trajkit.routes.geometry.arguments import FilesLike, SetLike, Step, refuse_files
from trajkit.routes.index.index import BaseIndex
from trajkit.routes.index.local import BuiltIndex
from trajkit.routes.measures.measure import MetricSpec, Options, as_measure, takes_route_options
from trajkit.routes.preprocess.resample import resample

if TYPE_CHECKING:
    from distributed import Client


class Index(BaseIndex):
    """Finds routes among millions without comparing them all. It is exact: distances are those of `cdist`.

    Args:
        metric, options: The measure of `query`, `within` and `graph`: "pbmed", "bmed" or "cbmed", with options as
            for `distance`. Each call may name another, since one index serves all three.
        step: As for `pdist`. Queries are resampled at it.
        threads: For building, and for each call that gives no count of its own.
        client: A `distributed.Client`. `trajectories` is then a folder of files, or `Partitions`.

    Results are in order of distance, and then of position. Under "bmed" and "cbmed", the `n_too_short` trajectories
    that are shorter than the step are no neighbours.

    >>> index = Index([[(0, y), (100, y)] for y in (0, 10, 30)], step=10)
    >>> distances, indices = index.query([[(0, 12), (100, 12)]], k=2)
    >>> distances.tolist(), indices.tolist()
    ([[2.0, 12.0]], [[1, 0]])
    """

    @takes_route_options
    def __init__(
        self,
        trajectories: SetLike | FilesLike,
        metric: str = "pbmed",
        step: Step = "auto",
        *,
        threads: int | None = None,
        client: Client | None = None,
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(metric, str):
            raise TypeError(f"metric is {shown(metric)}; to give the step, write step={shown(metric)}")
        as_measure(metric, step, options).check_for_index()
        spec = MetricSpec.of(metric, options, threads)
        if client is None:
            refuse_files(trajectories)
            super().__init__(BuiltIndex(resample(cast(SetLike, trajectories), step, threads=threads), threads), spec)
        else:
            from trajkit.distributed.search import DistributedIndex

            super().__init__(DistributedIndex(client, trajectories, step, threads), spec)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the index to one file, which appears whole or not at all.

        It holds the trajectories before and after resampling, their ids, and the step, CRS and measure.
        """
        from trajkit.io.sources import check_index_name

        check_index_name(Path(path).expanduser())
        super().save(path)
