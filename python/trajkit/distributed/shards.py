"""Neighbouring files that share one index, since several small indexes cost more to search than one of them all."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from trajkit.distributed.partitions import FilePart, cached
from trajkit.distributed.summary import SetSummary
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.preprocess.resample import resample

# Files are joined up to about this many points, before and after resampling, which take half a gigabyte.
_MAX_POINTS = 10_000_000


@dataclass(frozen=True)
class Shard:
    parts: tuple[FilePart, ...]  # not resampled
    step: float | None

    @classmethod
    def all_of(cls, found: SetSummary, step: float | None, threads: int) -> list[Self]:
        """As few as give each of the cluster's threads one."""
        counts = np.array([len(part) for part in found.file_parts])
        points_a_trip = found.sample.counts.mean() + resample(found.sample, step).counts.mean()
        numbers = (counts.cumsum() - counts / 2) // min(counts.sum() / threads, _MAX_POINTS / points_a_trip)
        # A set has source ids for all of its trajectories or for none.
        have_sources = [part.has_sources for part in found.file_parts]
        starts = np.flatnonzero(np.diff(numbers, prepend=-1) + np.diff(have_sources, prepend=False)).tolist()
        return [cls(tuple(found.file_parts[i:j]), step) for i, j in zip(starts, [*starts[1:], None], strict=True)]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def read(self) -> Trajectories:
        sets = [part.read() for part in self.parts]
        joined = sets[0] if len(sets) == 1 else Trajectories([trip for trips in sets for trip in trips])
        return resample(joined, self.step, threads=1)

    def load(self) -> Trajectories:
        """As `FilePart.load`."""
        return cached("".join(part.digest for part in self.parts), self.step, self.read)
