"""The HTML report: the plain data that feeds it, and the page with its scripts."""
