"""The public `pdist` and `cdist`."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from trajkit._common.scalars import shown
from trajkit.routes.geometry.arguments import FilesLike, SetLike, Step, as_set, as_two_sets, refuse_files
from trajkit.routes.measures.distance import matrix
from trajkit.routes.measures.measure import MetricSpec, Options, step_for, takes_options

if TYPE_CHECKING:
    from distributed import Client

    from trajkit.routes.measures.tiles import Form


@takes_options
def pdist(
    trajectories: SetLike | FilesLike,
    metric: str = "pbmed",
    step: Step = "auto",
    *,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    dtype: DTypeLike = np.float64,
    client: Client | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """The distances of all pairs, in SciPy's condensed form.

    Options are as for `distance`, but "auto" is `suggest_step` of the whole set. `threads=None`
    uses all cores; the result does not depend on it.

    Args:
        out: A .npy file to write, a tile at a time, so that it may be larger than memory. The result is
            that file, mapped read-only. If the run is cut off, the same call resumes it.
        dtype: float64, or float32 for half the size. Values are computed in float64 either way.
        client: A `distributed.Client` whose workers compute the tiles. A set may then be a folder of
            files, or `Partitions`.

    >>> pdist([[(0, y), (6, y)] for y in (0, 1, 5)], step=2).tolist()
    [1.0, 5.0, 4.0]
    """
    if out is None and client is None and _as_dtype(dtype) == np.float64:
        return matrix(MetricSpec(metric, options, threads), step, as_set(cast(SetLike, trajectories)))
    return _in_tiles("condensed", [trajectories], MetricSpec.of(metric, options, threads), step, out, dtype, client)


@takes_options
def cdist(
    queries: SetLike | FilesLike,
    trajectories: SetLike | FilesLike,
    metric: str = "pbmed",
    step: Step = "auto",
    *,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    dtype: DTypeLike = np.float64,
    client: Client | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """The distances from each query (rows) to each of `trajectories` (columns).

    Options are as for `pdist`. "auto" is never suggested from the queries, so a row does not depend
    on the other rows.

    >>> cdist([[(0, 2), (6, 2)]], [[(0, y), (6, y)] for y in (0, 1, 5)], step=2).tolist()
    [[2.0, 1.0, 3.0]]
    """
    if out is None and client is None and _as_dtype(dtype) == np.float64:
        sets = as_two_sets(cast(SetLike, queries), cast(SetLike, trajectories))
        return matrix(MetricSpec(metric, options, threads), step, *sets)
    form: Form = "square" if queries is trajectories else "rectangle"
    return _in_tiles(form, [queries, trajectories], MetricSpec.of(metric, options, threads), step, out, dtype, client)


def _in_tiles(
    form: Form,
    given: list[Any],
    spec: MetricSpec,
    step: Step,
    out: str | PathLike[str] | None,
    dtype: DTypeLike,
    client: Client | None,
) -> NDArray[Any]:
    """`given` has the rows and the columns if the form is "rectangle". Otherwise its first set is both."""
    from trajkit.routes.measures.fill import fill, run_here, tile_here

    path, kind, step = None if out is None else Path(out).expanduser(), _as_dtype(dtype), step_for(spec.metric, step)
    if path and (path.suffix.lower() != ".npy" or (path.exists() and not path.is_file())):
        raise ValueError(f"out is {path}; it must be a file whose name ends in .npy")
    if client is None:
        refuse_files(*given)
        rows, columns = as_two_sets(*given) if form == "rectangle" else [as_set(given[0])] * 2
        return fill(tile_here(form, rows, columns, step, spec.threads), run_here, spec, path, kind)
    from trajkit.distributed.matrices import run_on_cluster, tile_on_cluster

    tiling = tile_on_cluster(client, form, given, step)
    return fill(tiling, partial(run_on_cluster, client), spec.on_worker(), path, kind)


def _as_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    with suppress(TypeError):
        if (kind := np.dtype(dtype)) in (np.float32, np.float64):
            return kind
    raise ValueError(f"dtype is {shown(dtype)}; it must be float64 or float32")
