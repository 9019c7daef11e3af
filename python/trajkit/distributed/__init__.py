"""Work on a Dask cluster. Tasks can be run again from their files, so a worker may be lost at any time."""
