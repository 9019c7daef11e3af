"""Keeps ids text when a CSV file is opened in a spreadsheet, which would run =1+1 as a formula."""

import re

# Apostrophes count too, so that guarding can be undone. A negative number is harmless. The report's script
# uses the pattern too, so it is written as JavaScript also reads it.
FORMULA = re.compile(r"'*(?:[=+@\t\r]|-(?!\d+(?:\.\d+)?(?![\s\S])))")


def guard(value: object) -> str:
    text = str(value)
    return f"'{text}" if FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text
