"""Which columns of a table hold the time: by their names, or else by what they hold."""

import re
from dataclasses import dataclass, replace

from trajkit.io.tables.columns import among, choose, names_column
from trajkit.io.tables.table import Table, Use
from trajkit.io.tables.words import plain_name, words_of

_TIME = ({"timestamp", "datetime", "basedatetime", "trackedat"}, {"time"}, {"utctime", "timeutc"})
_DATE = ({"date", "utcdate", "dateutc", "gpsdate"},)
_COUNTS = (
    {"t"},
    {"frame"},
    {"ts", "epoch", "utc", "unix", "times", "timems", "timesec", "seconds", "unixtimemillis", "tst"},
    {"frameid", "frameidx", "frameindex", "frameno", "framenumber", "timestep"}
    | {"seq", "sequence", "pointorder", "shapeptsequence"},
)
_START = re.compile(r"(trip)?(start|begin|departure|pickup)(ed)?(time|datetime|timestamp|at)(utc)?")
_END = re.compile(r"(trip)?(end|finish|stop|arriv|dropoff).*")
# Spelled or named like a time, but none.
_OTHER = re.compile(r"(?i)pace|duration|idle|remaining|^et[ad]$|°|\([cf]\)")
_DAY = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/ ](\d\d?|[A-Za-z]{3})[-/ ]\d{2,4})"
_HOUR = r"\d\d?:\d\d.*"


@dataclass(frozen=True)
class Clock:
    """Positions in the header."""

    time: int
    date: int | None  # the day, if `time` may hold only the time of day
    offset: int | None  # from UTC, likewise
    half: int | None = None  # AM or PM

    def columns(self) -> list[int]:
        return [i for i in (self.date, self.time, self.offset, self.half) if i is not None]

    def uses(self) -> dict[int, Use]:
        return {i: "times" if i == self.time and self.date is None else "codes" for i in self.columns()}


def find_start(table: Table, wanted: str | None) -> Clock | None:
    """The time at which a trajectory starts, which is never taken unasked from a column that tells its end."""
    if wanted is not None or among(table.header, *_TIME):
        return find_clock(table, wanted)
    header = ["" if _END.fullmatch(plain_name(name)) else name for name in table.header]
    named = (name for name in header if _START.fullmatch(plain_name(name)))
    return find_clock(replace(table, header=header), next(named, None))


def find_clock(table: Table, wanted: str | None) -> Clock | None:
    """`wanted` may name two, as "day,hour"."""
    if wanted and "," in wanted and not names_column(table.header, wanted, ()):
        date, time = (choose(table.header, "time", name, []) for name in wanted.split(",", 1))
        return None if time is None else Clock(time, date, None)
    header = ["" if _OTHER.search(name) else name for name in table.header]
    examples = table.examples()[: len(header)]

    def holding(pattern: str) -> list[int]:
        return [i for i, cell in enumerate(examples) if header[i] and re.fullmatch(pattern, cell)]

    days, hours = holding(rf"{_DAY}([ T]00:00(:00(\.0+)?)?)?"), holding(_HOUR)
    moments = holding(rf"(\w+,? )?{_DAY}[ T]+{_HOUR}")
    endings = [i for i, name in enumerate(header) if re.search("(time|timestamp)(utc|ms)?$|^t$", plain_name(name))]
    finer = [i for i in moments if i not in days]
    # In turn: a sure name; a likely one that holds times; any that does; a count; a likely name; a day.
    usual = (
        among(header, *_TIME)
        or [i for i in endings if i in (*moments, *hours, *holding(r"\d{9}[\d.]*"))]
        + [i for i in among(header, *_DATE) if i in finer and not set(endings) & set(hours)]
        or among(header, *_COUNTS[1:2])
        or finer
        or among(header, *_COUNTS)
        or endings
        or (hours if days else [])
        or among(header, *_DATE)
        or moments
    )
    if len(usual) > 1:
        own = [i for i in usual if not {"start", "end"} & set(words_of(header[i]))]
        usual = own or among(header, *_COUNTS) or usual
    # `write` puts its own first, and results after it.
    is_written = header[:2] == ["id", "time"] and "source_id" in header
    time = choose(table.header, "time", wanted, [1] if is_written else usual)
    if time is None:
        return None
    # "Lcl Time" goes with "Lcl Date".
    partner = among(header, {plain_name(header[time]).replace("time", "date")})
    unnamed = days if time in hours and len(days) == 1 else []
    date = next((i for i in (*partner, *among(header, *_DATE), *unnamed) if i != time), None)
    is_local = date is not None and "utc" not in plain_name(header[time])
    offset = next(iter(among(header, {"utcofst", "utcoffset"})), None) if is_local else None
    # PM alone may be a state or a shift, but not right after the time.
    return Clock(time, date, offset, time + 1 if time + 1 in holding(r"(?i)[ap]m|[ap]\.m\.") else None)
