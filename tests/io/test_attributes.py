import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import trajkit as tk
from commands import call
from trajkit.routes.geometry.packed import origin_of

FIXES = 40


def fleet(buses=3, fixes=FIXES):
    """In time order. Each bus changes its line after a pause, at three eighths of its log."""
    step, bus = np.divmod(np.arange(buses * fixes), buses)
    is_late = step % FIXES >= 15
    return pd.DataFrame(
        {
            "vehicle": [f"v{i}" for i in bus],
            "time": np.datetime64("2024-05-01T08:00") + (30 * step + 600 * (step >= 15)).astype("m8[s]"),
            "lon": 8 + 0.001 * step,
            "lat": 50 + 0.01 * bus,
            "line": np.where(is_late, "1A", (bus + 1).astype(str)),
            "depot": [f"00{i}" for i in bus],
            "seats": 40 + bus,
            "Length": np.where(bus == 1, np.nan, 12.5),
            "driver": np.where(bus == 2, None, "Zoë"),
            "is_electric": bus == 0,
            "speed": 0.0,
            "load": step % 7,
            "row": np.arange(len(bus)),
            "unused": None,
        }
    )


KEPT = {
    "line": ["1A", "1A", "1A"],
    "depot": ["000", "001", "002"],
    "seats": [40, 41, 42],
    "Length": [12.5, None, 12.5],
    "driver": ["Zoë", "Zoë", None],
    "is_electric": [True, False, False],
}


def kept(trips):
    """In the order of the ids."""
    order = np.argsort(trips.ids)
    return {name: [v if v == v else None for v in own[order].tolist()] for name, own in trips.attributes.items()}


def read(source, **options):
    return tk.info(source, **options).trajectories


def saved(table, path):
    if path.suffix in (".gpkg", ".geojson"):
        import geopandas as gpd

        points = gpd.points_from_xy(table.lon, table.lat, crs=4326)
        gpd.GeoDataFrame(table.drop(columns=["lon", "lat"]), geometry=points).to_file(path)
    elif path.suffix == ".txt":
        table.to_csv(path, sep=";", decimal=",", na_rep="NULL", index=False)
    else:
        getattr(table, {".parquet": "to_parquet", ".xlsx": "to_excel"}.get(path.suffix, "to_csv"))(path, index=False)
    return path


@pytest.mark.parametrize("ending", [None, "csv", "csv.gz", "txt", "xlsx", "parquet", "gpkg", "geojson"])
def test_columns_that_seldom_change_are_kept_with_their_types(tmp_path, ending):
    table = fleet().sample(frac=1, random_state=0)
    trips = tk.read(saved(table, tmp_path / f"fleet.{ending}") if ending else table)
    assert kept(trips) == KEPT
    assert "".join(values.dtype.kind for values in trips.attributes.values()) == "OOifOb"
    assert not any(values.flags.writeable for values in trips.attributes.values())


def test_each_trip_of_a_log_gets_its_own_value():
    lines = ["1", "1A", "2", "1A", "3", "1A"]
    logs = tk.read(fleet())
    assert kept(read(fleet(), split_gaps="5min"))["line"] == lines
    for same in (logs, logs[::-1], pickle.loads(pickle.dumps(logs)), tk.Trajectories([logs[2], logs[0], logs[1]])):
        assert kept(tk.split(same, split_gaps="5min").trips)["line"] == lines
    assert kept(tk.split(logs[1], split_gaps="5min").trips)["line"] == lines[2:4]
    assert kept(tk.split(logs, split_on=np.ma.masked_less(np.arange(120) // 5, 10) > 0).trips)["line"] == ["1A", "1A"]
    assert kept(tk.resample(logs, 50)[1:]) == {name: values[1:] for name, values in KEPT.items()}
    assert logs[1].attributes["seats"] == 41


@pytest.mark.parametrize("seed", range(5))
def test_any_choice_of_rows_has_the_value_that_most_of_them_have(seed):
    rng = np.random.default_rng(seed)
    values = {name: np.repeat(rng.integers(4, size=200), rng.integers(1, 9, 200))[:200] for name in "ab"}
    log = read(pd.DataFrame({"x": 1000.0 + np.arange(200), "y": 0, **values}), keep="a,b")
    legs = np.concatenate([np.arange(90, 150), np.arange(149, 170), np.arange(30)])
    for rows in (slice(13, 171), slice(None, None, -3), rng.random(200) < 0.7, legs, rng.integers(200, size=300)):
        count = len(np.arange(200)[rows])
        cuts = np.sort(rng.choice(np.arange(1, count), 12, replace=False))
        found = origin_of(log).part(slice(None), rows).attributes.most_frequent(np.r_[0, cuts, count])
        for name in "ab":
            votes = (Counter(sorted(part)) for part in np.split(values[name][rows], cuts))
            assert found[name].tolist() == [vote.most_common(1)[0][0] for vote in votes]


@pytest.mark.parametrize(("pair", "winner"), [(["b", "a"], "a"), ([10, 9], 9), ([None, "z"], "z")])
def test_a_tie_goes_to_the_smallest_value_in_any_row_order(pair, winner):
    for values in (pair, pair[::-1]):
        assert kept(tk.read(fleet(1).assign(line=np.repeat(values, 20))))["line"] == [winner]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_large_file_keeps_the_same_columns_in_any_row_order(tmp_path, ending):
    table = fleet(30, 1400).assign(run=lambda table: table.row // (30 * 12))
    orders = [table, table[::-1], table.sample(frac=1, random_state=0)]
    found = [kept(tk.read(saved(rows, tmp_path / f"{i}.{ending}"))) for i, rows in enumerate(orders)]
    assert list(found[0]) == [*KEPT, "run"]
    assert found[0] == found[1] == found[2]


def test_files_are_judged_together_and_a_missing_column_is_blank(tmp_path):
    table = fleet()
    saved(table[:45].query("vehicle != 'v2'"), tmp_path / "a.csv")  # its lines are all numbers
    saved(table[45:].query("vehicle != 'v2'"), tmp_path / "b.parquet")
    lines = pd.DataFrame({"id": ["w"], "wkt": "LINESTRING (8 50, 8.1 50, 8.2 50)", "line": 9, "owner": "city"})
    saved(lines, tmp_path / "0.csv")
    found = kept(read(tmp_path, split_gaps="5min", crs="lonlat"))
    assert found["line"] == ["1", "1A", "2", "1A", "9"]
    assert (found["seats"], found["owner"]) == ([40, 40, 41, 41, None], [None] * 4 + ["city"])


def test_the_source_is_kept_and_the_id_is_not():
    table = fleet()[["vehicle", "time", "lon", "lat"]]
    assert tk.read(table).attributes == {}
    assert kept(tk.read(table.assign(trip=table.vehicle + "t"))) == {"vehicle": ["v0", "v1", "v2"]}


def test_a_value_that_stands_only_beside_its_id_counts_for_all_rows(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,x,y,kind\na,0,500,tug\n,1,500,\n,2,500,\nb,0,900,\n,1,900,\n,2,900,\n")
    assert kept(tk.read(path)) == {"kind": ["tug", None]}


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (";", ["12,5", "1.300,25"], [12.5, 1300.25]),
        (",", ["NA", "1,300.25"], [None, 1300.25]),
        (",", ["1,2", "3"], ["1,2", "3"]),
        (",", ["1E5", "2"], ["1E5", "2"]),
        (",", ["NA", "EU"], ["NA", "EU"]),
        (",", ["'=1+1", " b "], ["=1+1", "b"]),
        (",", ["123456789012345678", "1"], [123456789012345678, 1]),
        (",", ["123456789012345678", ""], ["123456789012345678", None]),
    ],
)
def test_a_text_file_gives_numbers_only_where_nothing_is_lost(tmp_path, separator, cells, values):
    table = pd.DataFrame({"wkt": "LINESTRING (0 500, 9 500)", "value": cells})
    table.to_csv(path := tmp_path / "a.csv", sep=separator, index=False)
    assert kept(tk.read(path)) == {"value": values}


def test_keep_names_the_columns(tmp_path):
    path = saved(fleet(), tmp_path / "a.csv")
    for keep in ("LOAD,speed", ["load", "speed"], [12, 11]):
        assert kept(tk.read(path, keep=keep)) == {"load": [0, 0, 0], "speed": [0, 0, 0]}
    assert tk.read(path, keep="").attributes == tk.read(path, keep=[]).attributes == {}
    with pytest.raises(ValueError, match=r'no column "colour" for the option keep; there are vehicle, time'):
        tk.read(path, keep="line,colour")
    assert "kept columns    line, depot, seats," in str(tk.info(path))


def test_a_damaged_column_does_not_stop_the_reading(tmp_path):
    fleet().to_csv(path := tmp_path / "a.csv", index=False, encoding="cp1252")
    assert kept(tk.read(path)) == KEPT | {"driver": ["Zo\ufffd", "Zo\ufffd", None]}
    assert kept(tk.read(path, encoding="cp1252")) == KEPT
    with pytest.raises(ValueError, match="give its encoding"):
        tk.read(path, keep="driver")

    odd = fleet().assign(lists=[[1]] * 120, big=10**30, mixed=[1, "a", {}] * 40, complex=1j)
    assert KEPT.items() <= kept(tk.read(odd)).items()

    spoilt = pa.array([b"ok"] + [b"a\xffb"] * 119).view(pa.string())
    assert kept(tk.read(pa.table(fleet()).append_column("note", spoilt))) == KEPT

    # The first rows are sound.
    fleet().to_parquet(path := tmp_path / "a.parquet", row_group_size=110)
    start = pq.read_metadata(path).row_group(1).column(5).dictionary_page_offset
    data = path.read_bytes()
    path.write_bytes(data[:start] + b"\xff" * 20 + data[start + 20 :])
    assert list(tk.read(path).attributes) == [name for name in KEPT if name != "depot"]


@pytest.mark.parametrize("per", ["fix", "trip"])
@pytest.mark.parametrize("ending", ["parquet", "gpkg", "geojson"])
def test_attributes_are_written_only_on_request(tmp_path, ending, per):
    trips = tk.read(fleet().assign(id=7, fid=1, z=0))
    tk.write(trips, path := tmp_path / f"a.{ending}", per=per)
    assert tk.read(path).attributes == {}
    tk.write(trips, path, trips.attributes, per)
    assert kept(tk.read(path)) == KEPT


def test_convert_writes_only_the_columns_that_are_named(tmp_path):
    path, output = saved(fleet(), tmp_path / "a.csv"), tmp_path / "b.csv"
    assert call("convert", path, "-o", output).returncode == 0
    assert list(pd.read_csv(output)) == ["id", "time", "lon", "lat", "source_id"]
    assert call("convert", path, "-o", output, "--keep", "depot,seats").returncode == 0
    assert kept(tk.read(output)) == {name: KEPT[name] for name in ("depot", "seats")}


def test_the_folders_of_a_partitioned_table_are_columns_too(tmp_path):
    fleet().to_parquet(tmp_path, partition_cols=["line"])
    assert kept(read(tmp_path, split_gaps="5min"))["line"] == ["1", "1A", "2", "1A", "3", "1A"]


def test_a_set_is_given_attributes_and_passes_them_on():
    lines = [[(0, 0), (1, 1)], [(0, 0)], [(2, 2), (3, 3), (4, 4)]]
    a = tk.Trajectories(lines, attributes={"kind": ["tug", None, "007"], "size": np.array([1, 2, 3])})
    b = tk.Trajectories(lines, attributes=pd.DataFrame({"size": [4.5, 5, 6], "new": [True, False, True]}))
    assert kept(tk.Trajectories([a[2], b[0], lines[1], a[0]])) == {
        "kind": ["007", None, None, "tug"],
        "size": [3, 4.5, None, 1],
        "new": [None, True, None, None],
    }
    assert kept(a[:0]) == {"kind": [], "size": []}
    assert tk.Trajectories(a, attributes={}).attributes == {}
    assert b"tug" not in pickle.dumps(a[2])
    with pytest.raises(ValueError, match='2 values of "kind" for 3 trajectories'):
        tk.Trajectories(lines, attributes={"kind": [1, 2]})
    with pytest.raises(TypeError, match="attributes must be a dict"):
        tk.Trajectories(lines, attributes=[1, 2, 3])
