"""An index for each shard. Queries go to all of them, and the best of their answers are kept."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from trajkit._common.positions import groups_of
from trajkit._common.progress import ProgressBar
from trajkit._common.types import Indices
from trajkit.distributed.shards import Shard
from trajkit.distributed.summary import in_batches, is_on_workers, summarise
from trajkit.distributed.tasks import in_order, reading_files, submit, threads_of
from trajkit.routes.geometry.arguments import Step
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.engine import Names, SearchLimits
from trajkit.routes.index.local import BuiltIndex
from trajkit.routes.index.results import Neighbours, Passes
from trajkit.routes.measures.measure import MetricSpec
from trajkit.routes.preprocess.resample import resample, resolve_step

if TYPE_CHECKING:
    from distributed import Client, Future


class DistributedIndex:
    def __init__(self, client: Client, trajectories: Any, step: Step, threads: int | None) -> None:
        if not is_on_workers(trajectories):
            raise ValueError("an index on a cluster is built from files; a set in memory needs no client")
        found = summarise(client, trajectories)
        size = resolve_step(found.sample, step, None)
        self._client, self._threads = client, threads or 1
        self._parts = Shard.all_of(found, size, max(threads_of(client), 1))
        self._firsts: list[int] = np.cumsum([0, *map(len, self._parts)]).tolist()
        self.empty = resample(found.sample[:0], size)

    def __len__(self) -> int:
        return self._firsts[-1]

    @cached_property
    def _indexes(self) -> list[Future[BuiltIndex]]:
        """They stay on the workers, each of which has its share. Dask builds a lost one again."""
        return [submit(self._client, _build, part, self._threads) for part in self._parts]

    def _ask_each(self, function: Any) -> Iterator[Any]:
        return in_order(self._client, function, [(index,) for index in self._indexes], "indexing")

    @cached_property
    def too_short(self) -> int:
        return int(sum(self._ask_each(operator.attrgetter("too_short"))))

    @cached_property
    def names(self) -> Names:
        parts = list(self._ask_each(operator.attrgetter("names")))
        ids = np.concatenate([own for own, _ in parts])
        if all(sources is None for _, sources in parts):
            return ids, None
        return ids, np.concatenate([own if sources is None else sources for own, sources in parts])

    def take(self, positions: Indices) -> Trajectories:
        groups = groups_of(np.searchsorted(self._firsts, positions, "right") - 1)
        asked = [(self._indexes[i], positions[group] - self._firsts[i]) for i, group in enumerate(groups) if len(group)]
        trips = [trip for part in in_order(self._client, BuiltIndex.take, asked) for trip in part]
        return Trajectories([trips[i] for i in np.argsort(np.concatenate(groups))]) if trips else self.empty

    def _ask_in_batches(self, function: Any, queries: Trajectories, *arguments: Any) -> Iterator[tuple[int, list[Any]]]:
        """The place of each batch among the queries, and each shard's answer to it. Workers run ahead."""
        batches, done = in_batches(queries), 0
        asked = [(index, batch, *arguments) for batch in batches for index in self._indexes]
        with closing(in_order(self._client, function, asked, "searching")) as answers:
            for batch in batches:
                yield done, list(itertools.islice(answers, len(self._parts)))
                done += len(batch)

    def search(self, queries: Trajectories, limits: SearchLimits, spec: MetricSpec) -> Neighbours:
        ready, best = spec.needed_of(resample(queries, self.empty.step)), []
        for _, answers in self._ask_in_batches(BuiltIndex.search, ready, limits, spec.on_worker()):
            placed = [own.shifted(first) for first, own in zip(self._firsts, answers, strict=False)]
            best.append(Neighbours.merged(placed, limits.k))
        return Neighbours.chained(best)

    def find(self, segments: Trajectories, tolerance: float, spec: MetricSpec) -> Passes:
        parts = [
            replace(own, segments=own.segments + done, indices=own.indices + first)
            for done, answers in self._ask_in_batches(BuiltIndex.find, segments, tolerance, spec.on_worker())
            for first, own in zip(self._firsts, answers, strict=False)
        ]
        order = np.argsort(np.concatenate([part.segments for part in parts]), kind="stable")
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        merged: Any = (None if values[0] is None else np.concatenate(values)[order] for values in columns)
        return Passes(*merged)

    def graph(self, limits: SearchLimits, spec: MetricSpec) -> Neighbours:
        """Each shard meets itself and then the others in turn, and each meeting narrows the next search."""
        placed, chains = list(zip(self._parts, self._firsts, strict=False)), []
        with reading_files(self._client), closing(ProgressBar()) as bar:
            for i, (part, first) in enumerate(placed):
                best = submit(self._client, _own_graph, part, first, limits, spec.on_worker())
                for other, start in placed[i + 1 :] + placed[:i]:
                    best = submit(self._client, _improve, best, part, other, start, limits, spec.on_worker())
                chains.append(best)
            found: list[Neighbours] = []
            for chain in chains:
                bar("searching", len(found) / len(chains))
                found.append(chain.result())
        return Neighbours.chained(found)


def _build(part: Shard, threads: int) -> BuiltIndex:
    return BuiltIndex(part.read(), threads)


def _own_graph(part: Shard, first: int, limits: SearchLimits, spec: MetricSpec) -> Neighbours:
    return BuiltIndex(part.load(), spec.threads).graph(limits, spec).shifted(first)


def _improve(
    best: Neighbours, part: Shard, other: Shard, first: int, limits: SearchLimits, spec: MetricSpec
) -> Neighbours:
    queries = part.load()
    radii = np.full(len(queries), min(limits.radii, default=np.inf))
    full = best.counts == limits.k
    radii[full] = best.distances[best.offsets[1:][full] - 1]
    found = BuiltIndex(other.load(), spec.threads).search(queries, SearchLimits(limits.k, radii.tolist()), spec)
    if spec.metric != "pbmed":
        found = found.kept(queries.counts[found.queries] > 1)
    return Neighbours.merged([best, found.shifted(first)], limits.k)
