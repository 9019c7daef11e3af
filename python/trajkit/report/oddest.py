"""A line of text on the oddest leg."""

from trajkit._common.units import amount, counted
from trajkit.report.route_table import on_one_line, shortened
from trajkit.routes.geometry.times import second_of
from trajkit.routes.legs.routes import BaseRoutes

_MAX_ID = 20


def oddest_line(found: BaseRoutes) -> str:
    odd = found.deviations[found.deviations["score"] >= 1]
    if not len(odd):
        return "no leg is odd"
    leg, times = odd.loc[odd["score"].idxmax()], found.legs.times
    way = f"route {leg['route']}" if leg["route"] >= 0 else "all others"
    if leg["reason"] == "wrong way":
        what = f"the wrong way along {way}"
    elif leg["reason"] == "slow":
        what = f"{amount(leg['delay'], 's' if times is not None and second_of(times) else None)} late on {way}"
    else:
        what = f"{amount(leg['offset'], 'm' if found.legs.crs else None)} from {way}"
    name = shortened(on_one_line(leg["id"]), _MAX_ID)
    return f"{counted(len(odd), 'leg is', 'legs are')} odd, above all {name}: {what}"
