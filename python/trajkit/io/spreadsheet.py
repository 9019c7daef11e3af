"""Keeps ids text when a CSV file is opened in a spreadsheet, which would run =1+1 as a formula."""

import re

# Apostrophes count too, so that guarding can be undone. A negative number is harmless.
_FORMULA = re.compile(r"'*(?:[=+@\t\r]|-(?!\d+(?:\.\d+)?\Z))")


def guard(value: object) -> str:
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
