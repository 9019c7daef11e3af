import gzip
import re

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
    "a date that a spreadsheet made a time": respell("%Y-%m-%d 00:00:00,%H:%M:%S").replace("time", "date,time"),
    "digits that lost their zeros": respell("%Y%m%d,%H%M%S").replace("time", "date,time").replace(",09", ",9"),
    "a header as a comment": "# " + respell("%Y-%m-%dT%H:%M:%S").replace(",", " "),
    "hemispheres as suffixes": re.sub(r",-(\d+\.\d+),(.*)", r",\1W,\2 N", CLEAN),
    "local times and their offset": respell("%Y-%m-%d,%H:%M:%S,+00:00")
    .replace("time", "Lcl Date,Lcl Time,UTCOfst")
    .replace("14,21:30:00,+00:00", "15,03:00:00,+05:30"),
    "twelve hours apart from the date": respell("%m/%d/%Y,%I:%M %p").replace("time", "date,time"),
    "date apart from time": respell("%Y-%m-%d,%H:%M:%S").replace("time", "date,time"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, name):
    assert_clean(read(VARIANTS[name]))


@pytest.mark.parametrize("last", ["73.75W", "W 73.75", "-73.75", "73°45'W"])
def test_hemisphere_letters_in_a_file_of_several_blocks(read, last):
    row = f"74.5W,40.25N,{'x' * 400}\n"
    trips = read(f"lon,lat,note\n{row * 12_000}{last},41.75S,x\n", id="", drop_jumps=False)
    assert trips.points[[0, -1]].tolist() == [[-74.5, 40.25], [-73.75, -41.75]]


def test_gzip(read):
    assert_clean(read(gzip.compress(CLEAN.encode()), "trips.csv.gz"))
    assert_clean(read(gzip.compress(CLEAN.encode()), "TRIPS.CSV.GZ"))
    with pytest.raises(OSError, match=r"trips\.csv\.gz: "):
        read(gzip.compress(CLEAN.encode())[:-30], "trips.csv.gz")


def test_gzipped_files_that_were_joined_are_read_to_the_end(read):
    assert_clean(read(b"".join(gzip.compress(line.encode()) for line in CLEAN.splitlines(True)), "trips.csv.gz"))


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
    with pytest.warns(UserWarning, match="left out 3 rows with no position and 1 empty trip"):
        assert_clean(read(CLEAN + "b,2021-03-13 11:00:00,,\nc,,NaN,4\nb,2021-03-13 11:00:00,181,91\n"))


@pytest.mark.parametrize(("spelling", "option"), [("%d/%m/%y %H:%M", "day_first"), ("%y/%m/%d %H:%M", "year_first")])
def test_a_year_of_two_digits(read, spelling, option):
    with pytest.raises(ValueError, match=f"the day or the year first.*{option}"):
        read(respell(spelling))
    assert_clean(read(respell(spelling), **{option: True}))


def test_trips_that_are_numbered_for_each_user_are_not_merged(read):
    text = "user_id,trip_id,x,y\n" + "".join(f"{user},{trip},0,0\n" * 2 for user in "ab" for trip in "12")
    assert read(text).ids.tolist() == read(text, id="user_id,trip_id").ids.tolist() == ["a/1", "a/2", "b/1", "b/2"]
    assert read(text).source_ids.tolist() == ["a", "a", "b", "b"]


def test_dates_that_could_be_read_two_ways(read):
    same_order = "id,time,x,y\na,01/02/2021 10:00,0,0\na,02/02/2021 10:00,9,9\n"
    with pytest.raises(ValueError, match="2021-01-02 or 2021-02-01; day_first"):
        read(same_order)
    either_order = same_order.replace("02/02", "02/01")
    with pytest.raises(ValueError, match="month or the day first"):
        read(either_order)
    assert read(either_order, day_first=True).points[:, 0].tolist() == [9, 0]
    assert read(either_order, day_first=False).points[:, 0].tolist() == [0, 9]


@pytest.mark.parametrize(
    "times",
    [
        ("01.02.2021 23:50", "01.02.2021 23:55"),
        ("01.02.21 23:50", "01.02.21 23:55"),
        ("Mon 01/02/2021 23:50", "Mon 01/02/2021 23:55"),
        ("01/02/2021 23:50", "02/02/2021 00:05"),
        ("02/01/2021 23:50", "02/02/2021 00:05"),
    ],
)
def test_dots_a_weekday_or_a_trip_past_midnight_show_the_order_of_a_date(read, times):
    assert read("id,time,x,y\na,{},0,0\na,{},900,900\n".format(*times)).times[0] == np.datetime64("2021-02-01T23:50")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "the file is empty"),
        (HEADER + "\n", {}, "no row has a position"),
        (CLEAN.replace("lon,lat", "e,n"), {}, "no line names the columns lon and lat, or x and y"),
        (CLEAN.replace("id", "boat"), {}, '"boat" may be one'),
        (CLEAN, {"time": "when"}, 'no column "when" for the time'),
        (CLEAN, {"x": "lat", "y": "lon"}, "x must be the longitude"),
        (CLEAN, {"crs": "EPSG:3857"}, "are degrees, but crs is"),
        (CLEAN.replace("lon,lat", "x,y"), {}, "may be degrees"),
        ("trip,track,x,y\n1,1,0,0\n", {}, '"trip" and "track" could each be the id'),
        ("trip,x,y\n1,0,0\n2,5,5\n", {}, "differs in every row"),
        ("user,device,x,y\n1,1,0,0\n", {}, '"user" and "device" could each be the id'),
        ("id,user,x,y\n1,a,0,0\n1,a,1,1\n2,a,0,0\n", {}, 'both as "id,user"'),
        ("lat,lon\n-122.4,37.7\n-122.5,37.8\n", {}, "If the two are swapped"),
        ("lon,lat\n37.7N,122.4W\n", {}, "must be marked E or W"),
        ('id,wkt\na,"LINESTRING (0 0, 30 10)"\n', {}, "may be degrees"),
        ('id,polyline\na,"[[1,2]]"\nb,"[[1,2],[3"\n', {}, "row 2 of the data is cut short"),
        ('id,wkt\na,LINESTR\nb,"LINESTRING (0 0, 1 1)"\n', {"crs": "planar"}, "must hold WKT.*row 1 of the data"),
        ('id,way\na,"LINESTRNG (0 0, 1 1)"\nb,"LINESTRING (0 0, 1 1)"\n', {"crs": "planar"}, "row 1 .*LINESTRNG"),
        ('id,x,y\n1,"1,234",0\n1,5,5\n', {}, "decimals or thousands"),
        (CLEAN.replace("40.5", "north"), {}, "column \"lat\" must hold numbers.*'north'"),
        (CLEAN.replace("\nb", "\n"), {}, 'column "id" is blank in 2'),
        (respell("%j,%H%M%S").replace("time", "date,time"), {}, "not a time of day and a whole date"),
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


LOG = "".join(f"{1_600_000_000 + 10 * i},{40.7 + i / 1000:.3f},-74.5,{i % 3}\n" for i in range(12))


def test_columns_can_be_numbered_from_one_with_or_without_a_header(read):
    numbers = {"id": 1, "time": 2, "x": 3, "y": "4", "crs": "lonlat"}
    body = "\n".join(ROWS)
    for text in (body, f"Ferries\n\n{body}", f"a,b,c,d\n{body}", f"Ferries,,,\n{CLEAN}", "\ufeff" + body):
        assert_clean(read(text, **numbers))
    assert_clean(read(CLEAN.replace("id,", "boat,"), id=1))
    with pytest.raises(ValueError, match="from 1"):
        read(body, x=1, y=0)


@pytest.mark.parametrize("first", ["", "id,", "OBJECTID,"])
def test_a_loggers_file_is_one_log_even_if_its_rows_are_numbered(read, first):
    rows = "".join(f"{i}," * bool(first) + row for i, row in enumerate(LOG.splitlines(keepends=True)))
    assert read(f"{first}time,lat,lon,satellites in view\n{rows}", "walk.csv").ids.tolist() == ["walk"]


def test_row_numbers_are_no_ids_though_the_header_comes_again(read):
    rows = [f"{i},{row}" for i, row in enumerate(LOG.splitlines(keepends=True))]
    text = "".join("id,time,lat,lon,satellites\n" + "".join(rows[i : i + 4]) for i in (0, 4, 8))
    with pytest.warns(UserWarning, match="left out 2 rows with no position$"):
        assert read(text, "walk.csv").counts.tolist() == [12]


def test_an_id_under_an_unusual_name_is_not_overlooked(read):
    with pytest.raises(ValueError, match=r"may be one\. Name it with the option id"):
        read(f"time,lat,lon,halsband_id\n{LOG}")


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        (
            "event-id,timestamp,location-long,location-lat,tag-local-identifier,individual-local-identifier",
            "{i},2021-03-13 10:0{i}:00.000,8.5,47.{i},t1,Ann",
            {"id": "individual-local-identifier", "time": "timestamp", "lon": "location-long", "lat": "location-lat"},
        ),
        (
            "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,IMO,Name,ETA",
            "13/03/2021 10:0{i}:00,Class A,219000001,47.{i},8.5,Unknown,,",
            {"id": "MMSI", "time": "Timestamp", "lon": "Longitude", "lat": "Latitude"},
        ),
        (
            "timestampMs,latitudeE7,longitudeE7,accuracy",
            "1615629{i}00000,47{i}000000,85000000,20",
            {"time": "timestampMs", "lon": "longitudeE7", "lat": "latitudeE7"},
        ),
        (
            "time,icao24,lat,lon,track",
            "1615629{i}00,4b1805,47.{i},8.5,1{i}.5",
            {"id": "icao24", "time": "time", "lon": "lon", "lat": "lat"},
        ),
        (
            "id,TAXI_ID,Trip Number,lat,lng",
            "{i},007,1,47°{minutes}'0\"N,8.5E",
            {"id": "Trip Number", "source": "TAXI_ID", "order": "of the rows", "lon": "lng", "lat": "lat"},
        ),
    ],
)
def test_usual_exports_need_no_option(tmp_path, header, row, columns):
    (tmp_path / "a.csv").write_text("\n".join([header, *(row.format(i=i, minutes=6 * i) for i in range(3))]))
    found = tk.info(tmp_path / "a.csv")
    assert (found.columns, found.notes) == (columns, [])
    np.testing.assert_allclose(found.trajectories[0], [(8.5, 47), (8.5, 47.1), (8.5, 47.2)])


def test_rows_with_no_id_totals_and_repeated_headers_are_left_out(read):
    with pytest.warns(UserWarning, match="left out 1 row with no id"):
        assert_clean(read(CLEAN + ",2021-03-13 11:00:00,-74,40\n"))
    with pytest.warns(UserWarning, match="left out 1 row with no position$"):
        assert_clean(read(CLEAN + "Total,,-296,164\n"))
    with pytest.warns(UserWarning, match="left out 1 row with no position$"):
        assert_clean(read("\n".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]])))
    with pytest.warns(UserWarning, match="left out 1 row with no position$"):
        assert read("id,t,x,y\na,1,0,0\na,2,5,5\nTotal,3,5,5\n").ids.tolist() == ["a"]


def test_x_and_y_that_move_like_a_ship_may_be_degrees_but_a_walker_in_metres_is_planar(read):
    def text(seconds):
        return "time,x,y\n" + "".join(f"{1_600_000_000 + seconds * i},{i / 2 - 20},{i / 4}\n" for i in range(80))

    with pytest.raises(ValueError, match="may be degrees"):
        read(text(3600))
    assert read(text(1)).crs is None


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%d-%b-%Y %H:%M:%S +0000"])
def test_thousands_of_spelled_times(read, spelling):
    times = np.datetime64("2021-03-10T00:00:00") + np.timedelta64(3331, "s") * np.arange(3000)
    rows = "".join(f"a,{time.item().strftime(spelling)},0,0\n" for time in times[::-1])
    assert np.array_equal(read("trip,time,x,y\n" + rows).times, times)


def test_the_limit_on_columns_is_named(read):
    with pytest.raises(tk.TooLargeError, match="limit of 100,000"):
        read("id,x,y" + ",z" * 100_000 + "\na,1,2" + ",0" * 100_000)
