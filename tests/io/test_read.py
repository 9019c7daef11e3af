import csv
import gzip
from collections import Counter

import numpy as np
import pytest

import trajkit as tk

CLEAN = """id,time,lon,lat
007,2021-03-13 10:00:00,-74.5,40.25
b,2021-03-13 09:00:00,-73.5,41.5
007,2021-03-13 10:01:00,-74.25,40.5
b,2021-03-14 21:30:00,-73.75,41.75
"""
HEADER, *ROWS = CLEAN.splitlines()


def respell(spelling):
    text = CLEAN
    for row in ROWS:
        time = row.split(",")[1]
        text = text.replace(time, np.datetime64(time).item().strftime(spelling))
    return text


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="trips.csv", **options):
        path = tmp_path / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return tk.read(path, **options)

    return read_text


def assert_clean(trips):
    assert (trips.ids.tolist(), trips.lonlat, trips.counts.tolist()) == (["007", "b"], True, [2, 2])
    assert trips.points.tolist() == [[-74.5, 40.25], [-74.25, 40.5], [-73.5, 41.5], [-73.75, 41.75]]
    times = ["2021-03-13T10:00", "2021-03-13T10:01", "2021-03-13T09:00", "2021-03-14T21:30"]
    assert np.array_equal(trips.times, np.array(times, dtype="datetime64[m]"))


VARIANTS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": respell("%Y-%m-%dT%H:%M:%S").replace(",", " "),
    "padding": CLEAN.replace(",", " , "),
    "all quoted": "\n".join(",".join(f'"{cell}"' for cell in row.split(",")) for row in [HEADER, *ROWS]),
    "other names": CLEAN.replace(HEADER, "Trip ID,TIMESTAMP,Longitude (deg),LATITUDE"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "empty rows": "\n\n" + CLEAN.replace("\nb", "\n\n,,,\n  \nb"),
    "title": "Ferries: lon and lat by time\n# exported, twice\n\n" + CLEAN,
    "title padded by a spreadsheet": "Ferries,,,\n,,,\n" + CLEAN,
    "newest first": "\n".join([HEADER, *(ROWS[i] for i in (2, 3, 0, 1))]),
    "row numbers": "\n".join(["id,track_id,time,lon,lat", *(f"{i},{row}" for i, row in enumerate(ROWS))]),
    "trip beats ship": "\n".join(["mmsi,voyage,time,lon,lat", *(f"1,{row}" for row in ROWS)]),
    "day first": respell("%d/%m/%Y %H:%M"),
    "month first": respell("%m/%d/%Y %I:%M:%S %p"),
    "dots": respell("%d.%m.%Y %H:%M:%S"),
    "month names": respell("%d %b %Y %H:%M"),
    "slashes, year first": respell("%Y/%m/%d %H:%M"),
    "zone": respell("%Y-%m-%dT%H:%M:%SZ").replace("10:01:00Z", "12:01:00+02:00"),
    "GMT+2": respell("%Y-%m-%d %H:%M:%S GMT").replace("10:01:00 GMT", "12:01:00 GMT+2"),
    "a zone that changes the day": respell("%d/%m/%Y %H:%M +0000").replace(
        "14/03/2021 21:30 +00", "15/03/2021 02:30 +05"
    ),
    "digits for date and time": respell("%Y%m%d,%H%M%S").replace("time", "date,time"),
    "digits without seconds": respell("%Y%m%d,%H%M").replace("time", "date,time"),
    "date apart from a time with a zone": respell("%Y-%m-%d,%H:%M:%SZ").replace("time", "Date,GPS time"),
    "a date beside the whole time": respell("%Y-%m-%d,%Y-%m-%d %H:%M").replace("time", "date,time"),
    "hemispheres": CLEAN.replace("lon,lat", "E/W,lon,lat").replace(",-7", ",W,7"),
    "degrees in the names": CLEAN.replace("lon,lat", "lng_deg,lat_deg"),
    "a separator after the header": CLEAN.replace("lat", "lat,"),
    "a separator after each row": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "date apart from time": respell("%Y-%m-%d,%H:%M:%S").replace("time", "date,time"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, name):
    assert_clean(read(VARIANTS[name]))


def test_gzip(read):
    assert_clean(read(gzip.compress(CLEAN.encode()), "trips.csv.gz"))
    assert_clean(read(gzip.compress(CLEAN.encode()), "TRIPS.CSV.GZ"))
    with pytest.raises(OSError, match=r"trips\.csv\.gz: "):
        read(gzip.compress(CLEAN.encode())[:-30], "trips.csv.gz")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    data = CLEAN.replace("007", "Zoë").encode(encoding)
    with pytest.raises(ValueError, match=encoding):
        read(data)
    assert read(data, encoding=encoding).ids.tolist() == ["Zoë", "b"]


def test_columns_can_be_named(read):
    text = CLEAN.replace(HEADER, "boat,seen,e,n")
    assert_clean(read(text, id="boat", time="seen", x="E", y="n", crs="lonlat"))


def test_planar_columns_with_numbers_for_times(read):
    trips = read("track,frame,x,y,z\n1,10,0,0,5\n1,9,100,200,6\n")
    assert (trips.lonlat, trips.points.tolist(), trips.times.tolist()) == (False, [[100, 200, 6], [0, 0, 5]], [9, 10])


@pytest.mark.parametrize(
    "x", ["-1,200.5", "-1.200,5", "-1200,5", "-1\u00a0200,5", "-1'200.5", "\u22121200.5", "-1,2005E3"]
)
def test_numbers_as_spreadsheets_show_them(read, x):
    assert read(f"x\ty\n{x}\t0\n7\t0\n").points[:, 0].tolist() == [-1200.5, 7]


def test_rows_keep_their_order_where_times_do_not_settle_it(read):
    rows = "".join(f"a,{i % 2},{i},0\n" for i in range(40))
    assert read("id,t,x,y\n" + rows).points[:, 0].tolist() == [*range(0, 40, 2), *range(1, 40, 2)]
    assert read("id,t,x,y\n" + rows, time="").points[:, 0].tolist() == list(range(40))


def test_a_file_without_ids_is_one_trajectory(read):
    assert read("x,y\n0,0\n30,40\n", "walk.csv").ids.tolist() == ["walk"]
    assert read(CLEAN, id="").counts.tolist() == [4]


def test_rows_without_a_position_are_counted(read):
    with pytest.warns(UserWarning, match="left out 3 of 7 rows"):
        assert_clean(read(CLEAN + "b,2021-03-13 11:00:00,,\nc,,NaN,4\nb,2021-03-13 11:00:00,181,91\n"))


@pytest.mark.parametrize(("spelling", "first"), [("%d/%m/%y %H:%M", "day"), ("%y/%m/%d %H:%M", "year")])
def test_a_year_of_two_digits(read, spelling, first):
    with pytest.warns(UserWarning, match=f"took the {first} to come first"):
        assert_clean(read(respell(spelling)))


def test_trips_that_are_numbered_for_each_user_are_not_merged(read):
    text = "user_id,trip_id,x,y\n" + "".join(f"{user},{trip},0,0\n" * 2 for user in "ab" for trip in "12")
    with pytest.raises(ValueError, match='both as "user_id,trip_id"'):
        read(text)
    assert read(text, id="user_id,trip_id").ids.tolist() == ["a/1", "a/2", "b/1", "b/2"]


def test_dates_that_could_be_read_two_ways(read):
    same_order = "id,time,x,y\na,01/02/2021 10:00,0,0\na,02/02/2021 10:00,9,9\n"
    with pytest.warns(UserWarning, match="took the day to come first"):
        assert read(same_order).times[0] == np.datetime64("2021-02-01T10:00")
    either_order = same_order.replace("02/02", "02/01")
    with pytest.raises(ValueError, match="month or the day first"):
        read(either_order)
    assert read(either_order, day_first=True).points[:, 0].tolist() == [9, 0]
    assert read(either_order, day_first=False).points[:, 0].tolist() == [0, 9]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "the file is empty"),
        (HEADER + "\n", {}, "no row has a position"),
        (CLEAN.replace("lon,lat", "e,n"), {}, "no line names the columns lon and lat, or x and y"),
        (CLEAN.replace("id", "boat"), {}, "Choose one of boat with the option id"),
        (CLEAN, {"time": "when"}, 'no column "when" for the time'),
        (CLEAN, {"x": "lat", "y": "lon"}, "x must be the longitude"),
        (CLEAN, {"crs": "EPSG:3857"}, "Convert other systems"),
        (CLEAN.replace("lon,lat", "x,y"), {}, "may be degrees"),
        ("trip,track,x,y\n1,1,0,0\n", {}, '"trip" and "track" could each be the id'),
        ("id,x,y\n1,0,0\n2,5,5\n", {}, "differs in every row"),
        ('id,x,y\n1,"1,234",0\n1,5,5\n', {}, "decimals or thousands"),
        (CLEAN.replace("40.5", "121"), {}, 'trajectory "007": point 1 has latitude 121'),
        (CLEAN.replace("40.5", "inf"), {}, 'trajectory "007": point 1 is not finite'),
        (CLEAN.replace("40.5", "north"), {}, "column \"lat\" must hold numbers.*'north'"),
        (CLEAN.replace("\nb", "\n"), {}, 'column "id" is blank in 2'),
        (CLEAN.replace("2021-03-13 09:00:00", ""), {}, "is blank in 1"),
        (VARIANTS["date apart from time"].replace("2021-03-14", ""), {}, "its date is blank in 1"),
        (respell("%y%m%d,%H%M%S").replace("time", "date,time"), {}, "not a time of day and a whole date"),
        (CLEAN.replace("2021-03-13 09:00:00", "09:00"), {}, '"09:00" is not a time'),
        (respell("%H:%M:%S+01:00"), {}, "times of day with no date"),
        ("id,time,x,y\na,21/03/05,0,0\na,21/04/01,9,9\n", {}, "the day or the year first"),
        (CLEAN.replace("2021-03-13 09:00:00", "soon"), {}, '"soon" is not a time'),
        (respell("%d/%m/%Y").replace("14/03", "03/14"), {}, "spelled unlike the others"),
        (respell("%H:%M"), {}, "times of day with no date"),
        (CLEAN + "b,2021", {}, "not a table"),
    ],
)
def test_a_message_names_the_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("name", "id_column"),
    [
        ("routes/ais/harbor_week.csv.gz", "voyage"),
        ("routes/ais/NYHarbor_2020_06_30_first_hour.csv", "MMSI"),
        ("routes/gotrack/go_track_trackspoints.csv", "track_id"),
        ("formats/movingpandas/boat-positions.csv", "ID"),
        ("formats/trackintel/google_trajectory.csv", "user_id"),
    ],
)
def test_public_files_have_the_counts_of_a_plain_parse(public_data, name, id_column):
    with (gzip.open if name.endswith(".gz") else open)(public_data / name, "rt", encoding="utf-8-sig") as file:
        counts = Counter(row[id_column] for row in csv.DictReader(file, delimiter=";" if "google" in name else ","))
    trips = tk.read(public_data / name)
    assert list(zip(trips.ids, trips.counts, strict=True)) == list(counts.items())
    assert all((np.diff(trip.times).astype(int) >= 0).all() for trip in trips)
