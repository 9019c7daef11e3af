"""What was read, in words and in numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.units import amount
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.packed import describe_space
from trajkit.routes.geometry.times import second_of, to_numbers
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.preprocess.resample import suggest_step


@dataclass(frozen=True, eq=False, repr=False)
class Info:
    """The result of `info`.

    Attributes:
        trajectories: What `read` gives.
        n_files: How many files they came from; 0 for a data frame.
        columns: The column that was used for each role.
        left_out: How many were left out, for each reason.
        notes: What `read` warns of.
    """

    trajectories: Trajectories
    n_files: int
    columns: dict[str, str]
    left_out: dict[str, int]
    notes: list[str]

    def headline(self) -> str:
        """One line with the counts, and the columns that were used."""
        trips = self.trajectories
        count, fixes = len(trips), len(trips.points)
        columns = ", ".join(f"{role}: {name}" for role, name in self.columns.items())
        files = f" from {self.n_files:,} files" if self.n_files > 1 else ""
        return (
            f"read {count:,} trajector{'y' if count == 1 else 'ies'} with {fixes:,} fix{'es' * (fixes != 1)}{files} "
            f"({columns})"
        )

    def counts(self) -> dict[str, Any]:
        """What was read, as plain values."""
        trips = self.trajectories
        sizes = {"files": self.n_files, "trajectories": len(trips), "fixes": len(trips.points)}
        return sizes | {"crs": trips.crs, "columns": self.columns, "left_out": self.left_out, "notes": self.notes}

    def to_dict(self) -> dict[str, Any]:
        """`counts`, with lengths, sampling and the suggested step. Intervals are seconds if `interval_unit` is "s"."""
        trips = self.trajectories
        within = np.ones(len(trips.points) - 1, dtype=bool)
        within[trips.offsets[1:-1] - 1] = False
        steps = earth.steps(trips)
        facts = self.counts() | {
            "bounds": [*trips.points.min(axis=0)[:2].tolist(), *trips.points.max(axis=0)[:2].tolist()],
            "attributes": list(trips.attributes),
            "length_unit": "m" if trips.crs else None,
            "fixes_per_trajectory": _spread(trips.counts),
            "lengths": _spread(np.add.reduceat(steps, trips.offsets[:-1])),
            "spacing": _spread(steps[1:][within]),
            "suggested_step": suggest_step(trips),
        }
        facts |= dict.fromkeys(["start", "end", "interval_unit", "intervals"])
        if trips.times is not None and len(known := trips.times[~np.isnan(trips.times)]):
            second = second_of(known)
            ends = (time.item() if known.dtype.kind == "f" else str(time) for time in (known.min(), known.max()))
            facts |= dict(zip(("start", "end"), ends, strict=True))
            intervals = np.diff(to_numbers(trips.times))[within] / (second or 1)
            facts |= {"interval_unit": second and "s", "intervals": _spread(intervals[~np.isnan(intervals)])}
        return facts

    def __repr__(self) -> str:
        facts, trips = self.to_dict(), self.trajectories
        left, bottom, right, top = facts["bounds"]
        lines = {"coordinates": f"{describe_space(trips)}, from ({left:.8g}, {bottom:.8g}) to ({right:.8g}, {top:.8g})"}
        if facts["start"] is not None:
            start, end = (
                f"{time:.15g}" if isinstance(time, float) else time.removesuffix(".000000").replace("T", " ")
                for time in (facts["start"], facts["end"])
            )
            lines["times"] = f"{start} to {end}"
        for title, key, unit in (
            ("fixes each", "fixes_per_trajectory", None),
            ("length", "lengths", facts["length_unit"]),
            ("between fixes", "spacing", facts["length_unit"]),
            ("interval", "intervals", facts["interval_unit"]),
        ):
            if facts[key]:
                least, median, most = (amount(facts[key][part], unit) for part in ("min", "median", "max"))
                lines[title] = f"median {median}, from {least} to {most}"
        if facts["attributes"]:
            lines["kept columns"] = ", ".join(facts["attributes"])
        lines["suggested step"] = amount(facts["suggested_step"], facts["length_unit"])
        return "\n".join([self.headline(), *self.notes, *(f"{title:<16}{text}" for title, text in lines.items())])


def _spread(values: NDArray[Any]) -> dict[str, float] | None:
    if not len(values):
        return None
    return {"min": values.min().item(), "median": float(np.median(values)), "max": values.max().item()}
