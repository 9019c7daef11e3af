"""Routes: a thin layer over the folders of the same names in cpp/src/routes."""
