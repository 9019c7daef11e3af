"""The report as one file, which loads nothing until its reader turns on the base map."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from importlib import metadata, resources

import jinja2
from matplotlib.colors import to_hex

from trajkit._common.files import Writer
from trajkit.io.spreadsheet import FORMULA
from trajkit.report.page.content import Content
from trajkit.report.page.tiles import Tiles
from trajkit.report.route_table import MAX_BUSIEST
from trajkit.report.style import OTHERS, SPEED_COLOURS, colour

LEAFLET = resources.files("js_lib_leaflet") / "static/js_lib_leaflet"
# A quick level of zlib's, since the page is far below its limit of size.
_COMPRESSION = 3


def page_writer(content: Content, title: str, reading: Mapping[str, str], tiles: Tiles | None) -> Writer:
    """Renders now, so that no file is open for that long. `reading` tells how the data was read."""
    data = content.data | {
        "tiles": tiles and asdict(tiles),
        "colours": {
            "groups": [to_hex(colour(k)) for k in range(MAX_BUSIEST)],
            "others": OTHERS,
            "speed": SPEED_COLOURS,
        },
        "formula": FORMULA.pattern,
    }
    assets = resources.files(__package__) / "assets"
    # An import map lets modules in one file import each other.
    modules = {
        f"report/{file.name.removesuffix('.js')}": f"data:text/javascript;base64,{_base64(file.read_bytes())}"
        for file in assets.iterdir()
        if file.name.endswith(".js")
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    page = environment.get_template("page.html").render(
        title=title,
        summary=content.summary,
        settings={**reading, **content.settings, "made with": f"trajkit {metadata.version('trajkit')}"},
        clock=data["clock"],
        has_speeds="sections" in data,
        tiles=tiles,
        data=_base64(zlib.compress(json.dumps(data, separators=(",", ":"), allow_nan=False).encode(), _COMPRESSION)),
        modules=modules,
        leaflet={ending: (LEAFLET / f"leaflet.{ending}").read_text("utf-8") for ending in ("js", "css")},
    )
    return lambda to: to.write(page.encode())


def _base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()
