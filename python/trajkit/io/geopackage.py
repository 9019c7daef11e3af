"""Our one layer in a GeoPackage that may hold others.

GDAL writes the layer to a package of its own, and one SQLite transaction copies it over. So the file is changed in
place, whole or not at all, under the locks that a GIS and other writers use too. GDAL alone would take several
transactions. The tables are those of the OGC GeoPackage standard.
"""

import html
import itertools
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LAYER = "trajectories"
# The key in a layer's metadata that marks it as ours.
METADATA_KEY = "trajkit"
_MARK = re.compile(f'<MDI key="{METADATA_KEY}">([^<]*)<')
# The columns by which a layer from 0.1.0, which has no mark, is known: for trips, and for fixes.
_UNMARKED = re.compile(
    r"fid,geom,id,((.*,)?fixes,length(,start_time,end_time(,source_id)?,times|,source_id)?"
    r"|(time,)?(lon,lat|x,y),(.*,)?source_id)$"
)
_SECONDS_TO_WAIT = 30
_FIRST_CUSTOM_SRS = 100_000
# A column of the extension for systems that WKT 1 cannot describe.
_WKT2 = "definition_12_063"


@dataclass(frozen=True)
class Layer:
    name: str
    columns: list[str]
    rows: int
    note: str  # the value of its mark
    has_other_layers: bool  # other layers, of lines or points


def own_layer(path: Path) -> Layer | None:
    """None if it has no layer of ours, or is no GeoPackage."""
    with suppress(sqlite3.DatabaseError), closing(_connect(path)) as db:
        if found := _own_layer(db):
            name, note = found
            kinds = "SELECT 1 FROM gpkg_geometry_columns WHERE table_name != ? AND geometry_type_name NOT LIKE ?"
            has_others = bool(_values(db, kinds, name, "%POLYGON"))
            return Layer(name, _columns(db, name), _values(db, f"SELECT count(*) FROM {name}")[0], note, has_others)
    return None


def check_package(path: Path) -> None:
    """Refuses a file that a layer cannot be put into."""
    if _has_content(path):
        with _opened(path):
            pass


def install_layer(draft: Path, target: Path) -> None:
    """Replaces our layer by that of the draft. If a layer of the user's has the name, ours is trajectories_2."""
    # A rename would replace a package that another writer has made meanwhile. Not all file systems have links.
    with suppress(OSError):
        os.link(draft, target)
        return
    if not _has_content(target):
        draft.replace(target)
        return
    with _opened(target) as db:
        db.execute("ATTACH ? AS draft", [f"{draft.as_uri()}?immutable=1"])
        db.execute("BEGIN IMMEDIATE")
        found = _own_layer(db)
        if found:
            _drop(db, found[0])
        _copy_layer(db, found[0] if found else _free_name(db))
        db.commit()


def remove_layer(path: Path) -> None:
    """The file goes too, unless it holds something else or is open in a GIS."""
    with _opened(path) as db:
        db.execute("BEGIN IMMEDIATE")
        if found := _own_layer(db):
            _drop(db, found[0])
        is_empty = all(name.startswith(("gpkg_", "sqlite_")) for name in _tables(db))
        db.commit()
    if is_empty and not Path(f"{path.resolve()}-wal").exists():
        path.unlink()


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _connect(path: Path) -> sqlite3.Connection:
    """The mode creates no file, and opens a read-only one for reading."""
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", _SECONDS_TO_WAIT, isolation_level=None, uri=True)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """To change it. What is not committed is undone."""
    foreign = ValueError(f"{path} is no GeoPackage, or is damaged; delete it, or choose another output")
    try:
        with closing(_connect(path)) as db:
            if not _columns(db, "gpkg_contents"):
                raise foreign
            # The file is untouched until the commit, so a kill leaves nothing to roll back, which a reader cannot do.
            db.execute("PRAGMA cache_spill = OFF")
            # The old trajectories must not stay in its free pages.
            db.execute("PRAGMA secure_delete = ON")
            yield db
    except (sqlite3.OperationalError, sqlite3.IntegrityError) as error:
        raise OSError(f"{path} cannot be changed: {error}") from None
    except sqlite3.DatabaseError:
        raise foreign from None


def _values(db: sqlite3.Connection, query: str, *arguments: object) -> list[Any]:
    return [value for (value,) in db.execute(query, arguments)]


def _tables(db: sqlite3.Connection) -> list[str]:
    return _values(db, "SELECT name FROM main.sqlite_master WHERE type IN ('table', 'view')")


def _columns(db: sqlite3.Connection, table: str) -> list[str]:
    return _values(db, "SELECT name FROM pragma_table_info(?, 'main')", table)


def _own_layer(db: sqlite3.Connection) -> tuple[str, str] | None:
    """Its name, which needs no quotes in SQL, and the value of its mark. One that was renamed is the user's."""
    names = _values(db, "SELECT table_name FROM main.gpkg_contents")
    if _columns(db, "gpkg_metadata_reference"):
        texts = "SELECT table_name, metadata FROM main.gpkg_metadata JOIN main.gpkg_metadata_reference"
        for name, text in db.execute(f"{texts} ON id = md_file_id").fetchall():
            if name in names and re.fullmatch(f"{LAYER}(_[0-9]+)?", str(name)) and (mark := _MARK.search(str(text))):
                return name, html.unescape(mark[1])
    is_alone = [name for name in names if name != "layer_styles"] == [LAYER]
    return (LAYER, "") if is_alone and _UNMARKED.match(",".join(_columns(db, LAYER))) else None


def _free_name(db: sqlite3.Connection) -> str:
    names = "SELECT lower(name) FROM main.sqlite_master UNION SELECT lower(identifier) FROM main.gpkg_contents"
    taken = set(_values(db, names))
    choices = itertools.chain([LAYER], (f"{LAYER}_{number}" for number in itertools.count(2)))
    return next(name for name in choices if not {name, f"rtree_{name}_geom"} & taken)


def _drop(db: sqlite3.Connection, name: str) -> None:
    db.execute(f"DROP TABLE IF EXISTS main.rtree_{name}_geom")
    db.execute(f"DROP TABLE main.{name}")
    if _columns(db, "gpkg_metadata_reference"):
        users = "SELECT md_file_id FROM main.gpkg_metadata_reference GROUP BY md_file_id HAVING min(table_name IS ?)"
        db.execute(f"DELETE FROM main.gpkg_metadata WHERE id IN ({users})", [name])
    for table in _tables(db):
        if re.fullmatch("gpkg_[a-z_]+", table) and "table_name" in _columns(db, table):
            db.execute(f"DELETE FROM main.{table} WHERE table_name = ?", [name])


def _copy_layer(db: sqlite3.Connection, name: str) -> None:
    schema = dict(db.execute("SELECT name, sql FROM draft.sqlite_master WHERE type = 'table'").fetchall())
    for table, sql in schema.items():
        if table.startswith("gpkg_") and not table.startswith("gpkg_tile") and not _columns(db, table):
            db.execute(sql)
    (contents,) = _draft_rows(db, "gpkg_contents")
    srs = _add_srs(db, contents["srs_id"])
    for table in (LAYER, f"rtree_{LAYER}_geom"):
        db.execute(schema[table].replace(LAYER, name, 1))
        db.execute(f"INSERT INTO main.{table.replace(LAYER, name)} SELECT * FROM draft.{table}")
    if srs != contents["srs_id"]:
        # Each geometry has the number of its system in its bytes 5 to 8, little-endian as GDAL writes it.
        renumbered = "CAST(substr(geom, 1, 4) || ? || substr(geom, 9) AS BLOB)"
        db.execute(f"UPDATE main.{name} SET geom = {renumbered}", [srs.to_bytes(4, "little", signed=True)])
    # The triggers come last, as they call functions that only a GIS has.
    for sql in _values(db, "SELECT sql FROM draft.sqlite_master WHERE type = 'trigger' AND tbl_name = ?", LAYER):
        db.execute(sql.replace(LAYER, name))

    (metadata,) = _draft_rows(db, "gpkg_metadata")
    changes = {"identifier": name, "srs_id": srs, "md_file_id": _insert(db, "gpkg_metadata", metadata | {"id": None})}
    registered = set(db.execute("SELECT table_name, column_name, extension_name FROM main.gpkg_extensions"))
    for table in ("contents", "geometry_columns", "ogr_contents", "metadata_reference", "extensions"):
        for row in _draft_rows(db, f"gpkg_{table}"):
            if row["table_name"] == LAYER:
                _insert(db, f"gpkg_{table}", row | changes | {"table_name": name})
            elif (row["table_name"], row["column_name"], row["extension_name"]) not in registered:
                _insert(db, "gpkg_extensions", row)


def _add_srs(db: sqlite3.Connection, number: int) -> int:
    """The number that one of the draft's coordinate systems has in the package, where it is added if need be."""
    table = "gpkg_spatial_ref_sys"
    (row,) = (row for row in _draft_rows(db, table) if row["srs_id"] == number)
    if _WKT2 in row and _WKT2 not in _columns(db, table):
        db.execute(f"ALTER TABLE main.{table} ADD COLUMN {_WKT2} TEXT NOT NULL DEFAULT 'undefined'")
    has_code = row["organization"] != "NONE"
    keys = ["organization", "organization_coordsys_id"] if has_code else [_WKT2 if _WKT2 in row else "definition"]
    is_same = " AND ".join(f"{key} = ? COLLATE NOCASE" for key in keys)
    if same := _values(db, f"SELECT srs_id FROM main.{table} WHERE {is_same}", *(row[key] for key in keys)):
        return int(same[0])
    taken = _values(db, f"SELECT srs_id FROM main.{table}")
    number = next(free for free in itertools.chain([number], itertools.count(_FIRST_CUSTOM_SRS)) if free not in taken)
    code = row["organization_coordsys_id"] if has_code else number
    _insert(db, table, {_WKT2: "undefined"} | row | {"srs_id": number, "organization_coordsys_id": code})
    return number


def _draft_rows(db: sqlite3.Connection, table: str) -> list[dict[str, Any]]:
    rows = db.execute(f"SELECT * FROM draft.{table}")
    names = [column[0] for column in rows.description]
    return [dict(zip(names, row, strict=True)) for row in rows]


def _insert(db: sqlite3.Connection, table: str, row: dict[str, Any]) -> int | None:
    """Those of the values that the table has a column for. Gives the new row's id."""
    names = [name for name in _columns(db, table) if name in row]
    return db.execute(f"INSERT INTO main.{table} ({', '.join(names)}) VALUES (:{', :'.join(names)})", row).lastrowid
