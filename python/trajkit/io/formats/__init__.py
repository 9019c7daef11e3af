"""A reader for each format. Each module has `read(path, request)`, and a line in the table in `sources`."""
