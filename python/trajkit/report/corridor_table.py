"""Corridors in words and readable units, as the terminal and the pictures show them."""

from trajkit._common.units import amount, counted
from trajkit.report.route_table import MAX_BUSIEST, amounts
from trajkit.routes.corridors.corridors import Corridors, has_seconds


def tolerance_text(found: Corridors) -> str:
    return amount(found.tolerance, "m" if found.lines.crs else None)


def coverage_text(found: Corridors) -> str:
    subject = counted(found.n_corridors, "corridor covers", "corridors cover")
    within = tolerance_text(found) + ("" if found.lines.crs else " units")
    return found.why_empty or f"{subject} {found.coverage:.0%} of the travelled length within {within}"


def speed_unit(found: Corridors) -> tuple[float, str]:
    """The factor from the speeds of the table to those that are shown, and their unit."""
    if not has_seconds(found):
        return 1, f"{'m' if found.lines.crs else 'units'} per unit of time"
    return (3.6, "km/h") if found.lines.crs else (1, "units per second")


def corridor_columns(found: Corridors) -> dict[str, list[str]]:
    """Of the first corridors. "median" and "90%" are durations, and are left out if there are no times."""
    rows = found.summary[:MAX_BUSIEST]
    columns = {name: [f"{value:,}" for value in rows[name]] for name in ("corridor", "passes", "trips")}
    columns["length"] = amounts(rows["length"], "m" if found.lines.crs else None)
    if "median_duration" in rows:
        unit = "s" if has_seconds(found) else None
        columns |= {"median": amounts(rows["median_duration"], unit), "90%": amounts(rows["p90_duration"], unit)}
    return columns | {"share": [f"{share:.1%}" for share in rows["share"]]}
