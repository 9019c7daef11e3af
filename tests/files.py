"""Made logs, and the ways to read them back."""

import warnings

import numpy as np
import pandas as pd

import trajkit as tk

START = np.datetime64("2021-03-13T10:00:00", "us")
# Of latitude, on WGS84 at 40.7 degrees.
METRES_A_DEGREE = 111_049


def drive(count=60, *, name="a", start=0, interval=10, speed=10, lon=-74.0, lat=40.7, column="vehicle"):
    """A table of fixes due north at a steady speed in m/s. `start` is in seconds."""
    seconds = interval * np.arange(count)
    times = START + ((start + seconds) * 1e6).astype("m8[us]")
    return pd.DataFrame({column: name, "time": times, "lon": lon, "lat": lat + speed * seconds / METRES_A_DEGREE})


def joined(*tables):
    return pd.concat(tables, ignore_index=True)


def quietly(source, **options):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return tk.read(source, **options)


def sizes(trips):
    return dict(zip(trips.ids, trips.counts.tolist(), strict=True))


def assert_same(found, expected, atol=0):
    assert (sizes(found), found.crs) == (sizes(expected), expected.crs)
    np.testing.assert_allclose(found.points, expected.points, rtol=0, atol=atol)
    np.testing.assert_array_equal(found.times, expected.times)
