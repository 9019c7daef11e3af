"""From the columns of a table to fixes, whatever its file format."""
