import os

import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from files import assert_same, drive, joined, quietly, sizes


def save(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def test_an_objects_log_goes_on_in_the_next_file(tmp_path):
    table = joined(drive(name="1", column="mmsi"), drive(name="2", column="mmsi"))
    early = table.time < table.time[30]
    assert_same(tk.read(save(tmp_path, b=table[early], a=table[~early])), tk.read(table))
    assert list(sizes(tk.read(tmp_path, join_files=False))) == ["a/1", "a/2", "b/1", "b/2"]


def test_a_trip_number_in_two_files_is_ambiguous(tmp_path):
    table = drive(name="1", column="trip")
    save(tmp_path, monday=table[:20], tuesday=table[20:])
    with pytest.raises(ValueError, match=r'"1" is in both monday and tuesday.*join_files'):
        tk.read(tmp_path)
    assert sizes(tk.read(tmp_path, join_files=True)) == {"1": 60}
    assert sizes(tk.read(tmp_path, join_files=False)) == {"monday/1": 20, "tuesday/1": 40}


def test_files_with_no_id_go_by_their_names(tmp_path):
    log = drive().drop(columns="vehicle")
    for folder in ("ann", "bo", ".hidden"):
        (tmp_path / folder).mkdir()
        save(tmp_path / folder, **{"2021.03.13": log})
    (tmp_path / "ann/photo.jpg").write_bytes(b"\0")
    assert tk.read(tmp_path).ids.tolist() == ["ann/2021.03.13", "bo/2021.03.13"]
    assert tk.read([tmp_path / "bo", tmp_path / "bo/2021.03.13.csv"]).ids.tolist() == ["2021.03.13"]


def test_an_empty_or_foreign_file_is_named_and_stops_nothing(tmp_path):
    save(tmp_path, a=drive(), empty=drive(0))
    (tmp_path / "README.txt").write_text("Our logs")
    (tmp_path / "ride.ods.gz").write_bytes(bytes(99))
    (tmp_path / "none.gpx").touch()
    with pytest.warns(UserWarning, match=r"no trajectories in 4 of 5 files \(ride.ods.gz, empty.csv, README.txt and"):
        assert sizes(tk.read(tmp_path)) == {"a": 60}


def test_one_file_settles_the_dates_of_the_others(tmp_path):
    for day in (1, 13):
        log = drive(name=day)
        save(tmp_path, **{f"{day:02}": log.assign(time=log.time.dt.strftime(f"{day:02}/03/2021 %H:%M:%S"))})
    assert [str(trip.times[0])[:10] for trip in tk.read(tmp_path)] == ["2021-03-01", "2021-03-13"]


def test_formats_and_systems_mix_and_times_may_be_unknown(tmp_path):
    trips = tk.read(drive())
    tk.write(trips, tmp_path / "a.parquet")
    tk.write(tk.Trajectories([[(0, 0), (1000, 0)]], ["b"], crs="EPSG:3857"), tmp_path / "b.gpkg")
    both = tk.read(tmp_path)
    assert (sizes(both), both.lonlat) == ({"a": 60, "b": 2}, True)
    assert both[1].points[1, 0] == pytest.approx(np.degrees(1000 / 6378137))
    assert np.isnat(both.times).tolist() == [False] * 60 + [True] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,y\nb,0,0\nb,500,500\n", "cannot mix"),
        ("id,t,lon,lat\nb,1,5,5\nb,2,5,5\n", "has numbers for times"),
        ("id,t,lon,lat\nb,1.6e12,5,5\n", "has milliseconds since 1970"),
    ],
)
def test_files_that_do_not_go_together(tmp_path, text, message):
    (save(tmp_path, a=drive()) / "b.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        quietly(tmp_path)


def test_what_is_no_source(tmp_path):
    with pytest.raises(ValueError, match="has no file that ends in"):
        tk.read(tmp_path)
    with pytest.raises(FileNotFoundError, match=r"b\.csv"):
        tk.read([save(tmp_path, a=drive()) / "a.csv", tmp_path / "b.csv"])
    with pytest.raises(TypeError, match="Trajectories takes arrays"):
        tk.read([np.zeros((3, 2))])
    with pytest.raises(TypeError, match="no option 'lon'"):
        tk.read(drive(), lon="x")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        pytest.param(os.mkfifo, "a stream, not a file", id="pipe"),
        pytest.param(lambda path: path.symlink_to("/dev/zero"), "a stream, not a file", id="device"),
        pytest.param(lambda path: path.symlink_to(path), "leads to no file", id="loop"),
    ],
)
def test_what_is_no_file_is_never_opened(tmp_path, make, message):
    make(save(tmp_path, a=drive()) / "b.csv")
    for read, source in ((tk.read, tmp_path), (tk.motion.read, tmp_path / "b.csv")):
        with pytest.raises(FileNotFoundError, match=rf"b\.csv: .*{message}"):
            read(source)


def test_a_link_back_to_its_folder_is_not_followed(tmp_path):
    (save(tmp_path, a=drive()) / "again").symlink_to(tmp_path)
    assert sizes(tk.read(tmp_path)) == {"a": 60}


def test_users_trips_are_told_apart_across_files(tmp_path):
    ann, bob = (drive(name="1", column="trip").assign(user=user) for user in ("ann", "bob"))
    save(tmp_path, a=joined(ann[:20], bob), b=ann[20:])
    assert sizes(tk.read(tmp_path, join_files=True)) == {"ann/1": 60, "bob/1": 60}
    assert sizes(tk.read(save(tmp_path, a=bob, b=ann))) == {"bob/1": 60, "ann/1": 60}


def test_lines_that_share_an_id_stay_apart_and_hide_no_other_doubt(tmp_path):
    tk.write(tk.read(drive(name="x")), tmp_path / "a.gpkg")
    tk.write(tk.Trajectories([[(5, 5, 100), (5, 6, 100)]], ["x"], lonlat=True), tmp_path / "b.geojson")
    assert sizes(tk.read(tmp_path)) == {"a/x": 60, "b/x": 2}
    with pytest.raises(ValueError, match="join_files"):
        tk.read(save(tmp_path, c=drive(column="trip"), d=drive(column="trip")))


def test_objects_of_two_videos_are_not_interleaved(tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.csv").write_text("object_id,frame,x,y\n1,0,500,0\n1,1,505,0\n")
    with pytest.raises(ValueError, match="join_files"):
        tk.read(tmp_path)


@pytest.mark.parametrize("by", [["voyage"], ["voyage", "day"], ["year", "month", "day"], ["date", "bucket"]])
def test_columns_in_the_folders_of_a_partitioned_table_are_read(tmp_path, example, by):
    table = pd.read_csv(example, parse_dates=["time"], dtype={"voyage": str})
    table = table[table["voyage"].astype(int) < 12].replace({"voyage": {"3": "a/b c"}})
    table.to_parquet(tmp_path / "whole.parquet")
    clock = table["time"].dt
    more = {"year": clock.year, "month": clock.month, "day": clock.day, "date": clock.date, "bucket": table["mmsi"] % 2}
    table.assign(**{name: more[name] for name in by if name in more}).to_parquet(tmp_path / "parts", partition_cols=by)
    whole, parts = (tk.read(tmp_path / name, join_files=True).to_pandas() for name in ("whole.parquet", "parts"))
    pd.testing.assert_frame_equal(*(found.sort_values(["id", "time"], ignore_index=True) for found in (whole, parts)))
