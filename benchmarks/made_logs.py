"""Seeded logs with known legs, as the frames that `log_scores` takes. Scenes are laid out in metres and seconds.

Each scene is sampled so densely that its legs keep 12 fixes or more when nine in ten are taken away.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pyproj import Proj
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

MINUTE, HOUR, DAY = 60, 3600, 86_400
START = np.datetime64("2024-03-04T00:00:00", "us")
MAP = Proj(proj="aeqd", lon_0=11.5, lat_0=48.1, ellps="WGS84")
# Paths have a point this often.
STEP = 10
# The `min_move` of the scores, before scaling in space. It is above the jitter and below most steps.
MIN_MOVE = 15

Rng = np.random.Generator


def smooth_noise(rng: Rng, count: int, width: float) -> np.ndarray:
    """Of unit variance, and alike over about `width` values."""
    return gaussian_filter1d(rng.normal(size=count), width, mode="wrap") * np.sqrt(2 * np.sqrt(np.pi) * width)


def gps_errors(rng: Rng, count: int) -> np.ndarray:
    """A drift of 4 m, white noise of 1.5 m, and one reflection of tens of metres in 500 fixes."""
    errors = lfilter([4 * np.sqrt(1 - 0.9**2)], [1, -0.9], rng.normal(size=(count, 2)), axis=0)
    return errors + rng.normal(size=(count, 2)) * np.where(rng.random((count, 1)) < 0.002, 40, 1.5)


def interpolate(at: np.ndarray, known: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(at, known, axis) for axis in points.T])


def distances_along(points: np.ndarray) -> np.ndarray:
    return np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())


def evenly(points: np.ndarray, step: float) -> np.ndarray:
    along = distances_along(points)
    return interpolate(np.linspace(0, along[-1], 2 + int(along[-1] / step)), along, points)


def rightwards(points: np.ndarray) -> np.ndarray:
    heading = np.gradient(points, axis=0)
    return heading[:, ::-1] * (1, -1) / np.linalg.norm(heading, axis=1, keepdims=True)


@dataclass(frozen=True)
class Road:
    points: np.ndarray
    stops: np.ndarray  # for each point, whether it has a stop or lights

    @classmethod
    def through(cls, rng: Rng, *waypoints: ArrayLike) -> "Road":
        """It has a corner about every 450 m, and a stop or lights about as often."""
        pieces = [evenly(np.array(ends, float), 450) for ends in pairwise(waypoints)]
        for corners in pieces:
            corners[1:-1] += (rightwards(corners) * rng.normal(0, 130, (len(corners), 1)))[1:-1]
        points = gaussian_filter1d(evenly(np.concatenate(pieces), STEP), 2, axis=0, mode="nearest")
        return cls(points, rng.random(len(points)) < STEP / 450)

    def __add__(self, other: "Road") -> "Road":
        return Road(np.concatenate([self.points, other.points]), np.concatenate([self.stops, other.stops]))

    def reversed(self) -> "Road":
        return Road(self.points[::-1], self.stops[::-1])


class Vehicle:
    """Records what one vehicle does, as points between which it moves evenly."""

    def __init__(self, rng: Rng, position: ArrayLike, now: float) -> None:
        self.rng, self.position, self.now = rng, position, now
        self.times, self.points = [[now]], [[position]]
        self.legs: list[tuple[float, float, str]] = []
        self.silences: list[tuple[float, float]] = []

    def move(self, points: ArrayLike, seconds: ArrayLike, route: str | None = None) -> None:
        times = self.now + np.cumsum(seconds)
        if route:
            self.legs.append((self.now, times[-1], route))
        self.times.append(times)
        self.points.append(points)
        self.position, self.now = points[-1], times[-1]

    def stay(self, seconds: float) -> None:
        self.move([self.position], [seconds])

    def drive(self, road: Road, route: str, speed: float) -> None:
        """In the right lane. It waits at half of the stops, mostly for 10 to 40 s, and brakes for those."""
        rng, count = self.rng, len(road.points)
        waits = road.stops & (rng.random(count) < 0.5)
        halts = np.concatenate([[0], np.flatnonzero(waits), [count - 1]])
        to_halt = STEP * np.abs(np.arange(count)[:, None] - halts).min(axis=1)
        cruising = speed * rng.lognormal(0, 0.1) * np.exp(0.2 * smooth_noise(rng, count, 30))
        seconds = np.repeat(STEP / np.minimum(cruising, np.sqrt(2 * to_halt + 6)), 1 + waits)
        seconds[(1 + waits).cumsum()[waits] - 1] = rng.lognormal(np.log(20), 0.55, waits.sum()).clip(max=90)
        self.move(np.repeat(road.points + 3 * rightwards(road.points), 1 + waits, axis=0), seconds, route)

    def fly(self, goal: np.ndarray, route: str) -> None:
        """Each flight has its own bow to one side, and its own meanders."""
        rng, line = self.rng, evenly(np.array([self.position, goal]), STEP)
        aside = rng.normal(0, 0.03 * STEP * len(line)) + 120 * smooth_noise(rng, len(line), 60)
        path = line + rightwards(line) * (aside * np.sin(np.linspace(0, np.pi, len(line))))[:, None]
        speeds = 11 * rng.lognormal(0, 0.12) * np.exp(0.15 * smooth_noise(rng, len(line) - 1, 50))
        self.move(path[1:], np.diff(distances_along(path)) / speeds, route)

    def wander(self, seconds: float, spread: float) -> None:
        count = int(seconds / 10)
        walk = spread * np.column_stack([smooth_noise(self.rng, count, 12) for _ in "xy"])
        self.move(self.position + walk - walk[0], np.full(count, 10))

    def log(self, first: float, last: float, interval: float) -> pd.DataFrame:
        """Fixes come at whole seconds and uneven intervals, and one in 50 is lost."""
        rng = self.rng
        times = (first + (interval * rng.uniform(0.7, 1.3, int((last - first) / interval))).cumsum()).round()
        kept = rng.random(len(times)) > 0.02
        for off, on in self.silences:
            kept &= (times < off) | (times > on)
        times = times[kept]
        points = interpolate(times, np.concatenate(self.times), np.concatenate(self.points))
        x, y = (points + gps_errors(rng, len(times))).T
        starts, ends, routes = map(np.array, zip(*self.legs, strict=True))
        legs = np.searchsorted(starts, times) - 1
        moving = (legs >= 0) & (times <= ends[legs])
        labels = pd.DataFrame({"route": routes[legs], "trip": legs})[moving]
        return pd.DataFrame({"time": times, "x": x, "y": y}).join(labels)


def buses(rng: Rng, round_trip: list[tuple[str, Road, float]], count: int, dark: bool = False) -> list[pd.DataFrame]:
    """Six hours of buses that repeat a list of: a route, its road, and the usual layover after it.

    With `dark` the receiver is off for each layover, and from 30 to 100 s before it until as long after it.
    """
    logs = []
    for _ in range(count):
        bus = Vehicle(rng, round_trip[0][1].points[0], rng.uniform(4 * HOUR, 6 * HOUR))
        for route, road, layover in cycle(round_trip):
            bus.drive(road, route, speed=9)
            arrival = bus.now
            bus.stay(layover * rng.uniform(0.5, 1.5))
            if dark:
                bus.silences.append((arrival - rng.uniform(30, 100), bus.now + rng.uniform(30, 100)))
            if bus.now > 13 * HOUR:
                break
        logs.append(bus.log(7 * HOUR, 13 * HOUR, interval=5))
    return logs


def out_and_back(line: str, road: Road, far_layover: float, home_layover: float) -> list[tuple[str, Road, float]]:
    return [(f"{line} out", road, far_layover), (f"{line} back", road.reversed(), home_layover)]


def shuttles(rng: Rng) -> Iterator[pd.DataFrame]:
    """Three lines leave one terminal by one road, and a fourth joins it for a stretch. Three ends have no layover."""
    near, far = Road.through(rng, (0, 0), (900, 200)), Road.through(rng, (900, 200), (2400, 0))
    across = Road.through(rng, (-300, -2800), (900, 200)) + far + Road.through(rng, (2400, 0), (1900, 3000))
    for line in (
        out_and_back("A", near + far + Road.through(rng, (2400, 0), (5600, 2600)), 6 * MINUTE, 8 * MINUTE),
        out_and_back("B", near + far + Road.through(rng, (2400, 0), (7400, -300)), 0, 8 * MINUTE),
        out_and_back("C", near + far + Road.through(rng, (2400, 0), (4600, -3400)), 0, 8 * MINUTE),
        out_and_back("D", across, 0, 5 * MINUTE),
    ):
        yield from buses(rng, line, count=3)


def loops(rng: Rng) -> Iterator[pd.DataFrame]:
    """Two rings, each driven in both directions, with a layover at the one terminal that they share."""
    east = Road.through(rng, (0, 0), (1100, 1400), (2900, 1100), (3100, -900), (1200, -1300), (0, 0))
    west = Road.through(rng, (0, 0), (-1200, -1000), (-3600, -1400), (-3900, 1200), (-1500, 1700), (0, 0))
    for name, ring in (("east", east), ("west", west)):
        yield from buses(rng, [(f"{name} clockwise", ring, 7 * MINUTE)], count=2)
        yield from buses(rng, [(f"{name} anticlockwise", ring.reversed(), 7 * MINUTE)], count=2)


def nest(rng: Rng) -> Iterator[pd.DataFrame]:
    """For three days a bird flies to one of three or four feeding grounds, rests or wanders there, and flies back."""
    count = rng.integers(3, 5)
    bearings = rng.uniform(0, 2 * np.pi) + 1.1 * np.arange(count) + rng.uniform(-0.2, 0.2, count)
    grounds = rng.uniform(10_000, 16_000, (count, 1)) * np.column_stack([np.cos(bearings), np.sin(bearings)])
    bird, odds = Vehicle(rng, np.zeros(2), 0), np.linspace(2, 1, count)
    while bird.now < 4 * DAY:
        ground = rng.choice(count, p=odds / odds.sum())
        bird.fly(grounds[ground] + rng.normal(0, 150, 2), f"to ground {ground}")
        if rng.random() < 0.5:
            bird.stay(rng.uniform(10, 40) * MINUTE)
        else:
            bird.wander(rng.uniform(10, 40) * MINUTE, spread=120)
        bird.fly(np.zeros(2), f"from ground {ground}")
        bird.stay(rng.uniform(15, 70) * MINUTE)
    first = np.mean(bird.legs[0][:2])
    last = next(np.mean(leg[:2]) for leg in bird.legs if leg[0] > 3 * DAY)
    yield bird.log(first, last, interval=5)


def commute(rng: Rng) -> Iterator[pd.DataFrame]:
    """Four weeks of driving to work by either of two roads, and now and then home by way of a shop.

    The roads share their ends. The receiver is switched off for most of the nights and half of the working days.
    """
    home, fork, join, work, shop = (0, 0), (1200, 300), (11_000, 1500), (12_000, 2000), (4500, 9000)
    street, approach = Road.through(rng, home, fork), Road.through(rng, join, work)
    roads = {
        "north": street + Road.through(rng, fork, (5500, 3000), join) + approach,
        "south": street + Road.through(rng, fork, (6500, -1600), join) + approach,
    }
    to_shop, from_shop = Road.through(rng, work, shop), Road.through(rng, shop, fork) + street.reversed()
    car = Vehicle(rng, home, 0)

    def park(until: float, odds_of_off: float) -> None:
        if rng.random() < odds_of_off:
            car.silences.append((car.now + rng.uniform(0, 5 * MINUTE), until + rng.uniform(-2 * MINUTE, 40)))
        car.stay(until - car.now)

    for day in (day for day in range(26) if day % 7 < 5):
        there, back = rng.choice(list(roads), 2, p=(0.6, 0.4))
        park(day * DAY + rng.normal(7.7, 0.3) * HOUR, 0.6)
        car.drive(roads[there], f"to work, {there}", speed=13)
        park(day * DAY + rng.normal(17, 0.7) * HOUR, 0.5)
        if rng.random() < 0.3:
            car.drive(to_shop, "to the shop", speed=11)
            car.stay(rng.uniform(12, 40) * MINUTE)
            car.drive(from_shop, "from the shop", speed=11)
        else:
            car.drive(roads[back].reversed(), f"home, {back}", speed=13)
    yield car.log(np.mean(car.legs[0][:2]), np.mean(car.legs[-1][:2]), interval=7)


def terminus_gaps(rng: Rng) -> Iterator[pd.DataFrame]:
    """Three lines from one terminal, two of them by one road. No fix is taken at a terminus or near it."""
    shared = Road.through(rng, (0, 0), (2200, 400))
    for name, road in (
        ("A", shared + Road.through(rng, (2200, 400), (6400, 3200))),
        ("B", shared + Road.through(rng, (2200, 400), (7000, -2200))),
        ("C", Road.through(rng, (0, 0), (-2500, 2500), (-6500, 2000))),
    ):
        yield from buses(rng, out_and_back(name, road, 7 * MINUTE, 10 * MINUTE), count=3, dark=True)


Scene = Callable[[Rng], Iterator[pd.DataFrame]]
SCENES = (shuttles, loops, nest, commute, terminus_gaps)


def make(
    scene: Scene, seed: int = 0, *, space: float = 1, time: float = 1, thinning: int = 1, lonlat: bool = False
) -> pd.DataFrame:
    """One of SCENES, with lengths times `space`, durations times `time`, and one fix in `thinning`.

    The errors are scaled too. Score it with `min_move=MIN_MOVE * space`.
    """
    logs = [log[::thinning] for log in scene(np.random.default_rng(seed))]
    log = pd.concat([log.assign(vehicle=k + 1, trip=log["trip"] + 1000 * k) for k, log in enumerate(logs)])
    points = log[["x", "y"]].to_numpy() * space
    times = START + (log["time"].to_numpy() * time * 1e6).astype("m8[us]")
    axes = as_lonlat(points) if lonlat else {"x": points[:, 0], "y": points[:, 1]}
    log = log.assign(time=times, **axes)
    return log[["vehicle", "time", *axes, "route", "trip"]].reset_index(drop=True)


def as_lonlat(points: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(("lon", "lat"), np.round(MAP(*points.T, inverse=True), 6), strict=True))


BUSES_A_LINE, CITY_INTERVAL, SERVICE_HOURS = 8, 30, 16
BLOCK, BLOCKS = 400, 50


def city_logs(n_fixes: int, seed: int = 0) -> pd.DataFrame:
    """Buses that report every 30 s for 16 hours a day, in lon/lat, one bus after another.

    Lines and days both grow as the root of `n_fixes`: 2 million are 20 lines for a week, and 20 million are 63 for
    three weeks. The lines share streets and termini, and one end in four has no layover.
    """
    rng = np.random.default_rng(seed)
    lines = max(1, round(np.sqrt(n_fixes / 5000)))
    crossings = BLOCK * (np.moveaxis(np.indices((BLOCKS, BLOCKS)), 0, -1) + rng.normal(0, 0.15, (BLOCKS, BLOCKS, 2)))
    termini = rng.integers(0, BLOCKS, (10 + lines, 2))
    pairs = np.argwhere(np.triu(np.abs(termini[:, None] - termini).sum(axis=2) >= 18))
    counts = np.diff(np.linspace(0, n_fixes, lines * BUSES_A_LINE + 1).astype(int))
    logs = []
    for line, (start, end) in enumerate(termini[rng.choice(pairs, lines, replace=False)]):
        stops = crossings[tuple(streets_between(rng, start, end).T)]
        layovers = np.where(rng.random(2) < 0.25, 0, rng.uniform(5, 12, 2) * MINUTE)
        for bus in range(line * BUSES_A_LINE, (line + 1) * BUSES_A_LINE):
            times, points, legs = city_bus(rng, stops, layovers, counts[bus])
            routes, trips = np.where(legs < 0, -1, 2 * line + legs % 2), np.where(legs < 0, np.nan, legs + 10_000 * bus)
            columns = {"vehicle": 1000 + bus, "time": START + times.astype("m8[s]"), **as_lonlat(points)}
            logs.append(pd.DataFrame(columns | {"route": routes.astype(np.int16), "trip": trips}))
    log = pd.concat(logs, ignore_index=True)
    names = [f"{line} {way}" for line in range(lines) for way in ("out", "back")]
    return log.assign(route=pd.Categorical.from_codes(log["route"], names))


def streets_between(rng: Rng, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The crossings of a shortest way over a grid, which keeps to each street for some blocks."""
    runs = [
        run
        for axis, blocks in enumerate(end - start)
        for run in np.array_split(np.tile(np.sign(blocks) * np.eye(2, dtype=int)[axis], (abs(blocks), 1)), 4)
    ]
    return np.concatenate([[start], *(runs[i] for i in rng.permutation(len(runs)))]).cumsum(axis=0)


def city_bus(rng: Rng, stops: np.ndarray, layovers: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """The time, point and leg of each fix; -1 in a layover. Each morning it sets out from where it arrived last."""
    on_duty = (CITY_INTERVAL * np.arange(count) + rng.integers(-2, 3, count)).astype(float)
    lengths = np.diff(distances_along(stops))
    # No leg is quicker than 12 m/s.
    n_legs = 4 + int(on_duty[-1] * 12 / lengths.sum())
    back = np.arange(n_legs)[:, None] % 2 == 1
    shape = (n_legs, len(lengths))
    driving = np.where(back, lengths[::-1], lengths) / rng.uniform(6, 12, shape)
    waiting = (rng.random(shape) < 0.5) * rng.lognormal(np.log(20), 0.55, shape).clip(max=90)
    waiting[:, -1] = layovers[np.arange(n_legs) % 2] * rng.uniform(0.5, 1.5, n_legs)
    moments = np.stack([driving, waiting], axis=2).cumsum().reshape(n_legs, -1)
    moments -= rng.uniform(0, moments[1, -1])
    reached = np.where(back[:, :, None], stops[-2::-1], stops[1:]).repeat(2, axis=1).reshape(-1, 2)
    points = interpolate(on_duty, moments.ravel(), reached) + gps_errors(rng, count) - BLOCK * BLOCKS / 2
    legs = np.searchsorted(moments[:, -1], on_duty)
    nights = (moments[legs, -2] // (SERVICE_HOURS * HOUR)).clip(min=0)
    times = 5 * HOUR + rng.integers(HOUR) + on_duty + nights * (DAY - SERVICE_HOURS * HOUR)
    return times, points, np.where(on_duty <= moments[legs, -2], legs, -1)
