"""Exact search: `Index`, in one process or on a Dask cluster."""
