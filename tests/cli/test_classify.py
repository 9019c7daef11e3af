import pytest

from commands import call, rows_of
from trajkit.io.labels import read_labels
from trajkit.io.tables.request import Request

HEADER = ["id", "label", "distance", "margin", "nearest_id", "nearest_label", "rival_label"]


def lines(path, *rows):
    fixes = [f"{name},{x},{y},{label if x == 0 else ''}" for name, y, label in rows for x in (0, 100)]
    path.write_text("\n".join(["trip,x,y,Class", *fixes]))
    return path


def labels_in(path):
    return {row.id: row.label for row in read_labels(path, None, None, Request()).rows if row.label}


@pytest.fixture
def files(tmp_path):
    new = lines(tmp_path / "new.csv", ("a", 3, ""), ("b", 48, ""), ("c", 500, ""))
    return new, lines(tmp_path / "known.csv", ("007", 0, "=near"), ("8", 1, "=near"), ("9", 50, "far"), ("10", 4, ""))


def test_labels_come_from_a_column_of_the_known_file(files):
    result = call("classify", *files, "--max-distance", 20)
    assert [row[:-1] for row in rows_of(result.stdout)] == [
        HEADER,
        ["a", "'=near", "2", "45", "8", "'=near", "far"],
        ["b", "far", "2", "45", "9", "far", "'=near"],
        ["c", "unknown", "450", "49", "9", "far", "'=near"],
    ]
    assert "left out 1 known trajectories, which have no label" in result.stderr
    assert "1 of them unknown" in result.stderr


def test_labels_come_from_cluster(files, tmp_path):
    known = lines(tmp_path / "many.csv", *((y, y, "") for y in (0, 1, 2, 50, 51, 499)))
    assert call("cluster", known, "-o", tmp_path, "--method", "average", "--metric", "frechet").returncode == 0
    assert rows_of((tmp_path / "outliers.csv").read_text())[1][:2] == ["499", "-1"]
    result = call(
        "classify", files[0], known, "--labels", tmp_path / "labels.csv", "--id", "trip", "-o", tmp_path / "o.csv"
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert [row[1] for row in rows_of((tmp_path / "o.csv").read_text())[1:]] == ["0", "1", "1"]


def test_the_options_of_a_measure_reach_it(files):
    result = call("classify", *files, "--metric", "edr", "--epsilon", 2.5, "--normalize")
    assert [row[2] for row in rows_of(result.stdout)[1:]] == ["0", "0", "1"]
    assert rows_of(call("distances", *files, "--metric", "dtw").stdout)[1] == ["a", "6.0", "4.0", "94.0", "2.0"]


def test_none_is_a_class(tmp_path):
    (tmp_path / "a.csv").write_text("id,label\n1,none\n2,-\n")
    assert labels_in(tmp_path / "a.csv") == {"1": "none", "2": "-"}


def test_the_labels_are_never_overwritten_and_must_fit(files, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("id,label\n7,near\n")
    assert "would be overwritten" in call("classify", *files, "--labels", labels, "-o", labels).stderr
    assert "has no label for any id" in call("classify", *files, "--labels", labels).stderr


@pytest.mark.parametrize(
    "text",
    [
        "id,label\n007,-1\n=2,b\n3,\n",
        "\ufeffMy label list\r\n\r\nLABEL;Trip ID\r\n -1 ;007\r\n;\r\nb;'=2\r\nN/A;3\r\n",
        ",label\n007,-1\n=2,b\n3,NA\n",
        "id\troute\n007\t-1\n007\t-1\n=2\t\n=2\tb\n",
    ],
)
def test_a_file_of_labels_reads_however_it_was_saved(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, newline="")
    assert labels_in(tmp_path / "a.csv") == {"007": "-1", "=2": "b"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,label\n1,a\n1,b\n", '"1" has both "a" and "b"'),
        ("id,label\n1,left\n2,Left\n", "differ only in letter case"),
        ("id,kind\n1,a\n", "options id and label"),
        ("id,label,class\n1,a,b\n", "could each be the label"),
    ],
)
def test_unclear_labels_are_refused(tmp_path, text, words):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=words):
        labels_in(tmp_path / "a.csv")


def test_labels_of_trips_that_are_numbered_for_each_user(tmp_path):
    (tmp_path / "a.csv").write_text("user,trip,label\nann,1,left\nbob,1,right\n")
    assert labels_in(tmp_path / "a.csv") == {"ann/1": "left", "bob/1": "right"}
