"""A reader for each format, with a line in the table in `sources`.

A format that is one table has `open_table(path, search, request)`. Any other has `read(path, request)`.
"""
