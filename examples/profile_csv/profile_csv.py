"""Describe the columns of a CSV table, and report its rows as the units to charge for."""

import csv
import io
import re
from statistics import fmean
from typing import Any

from agent_skills_governance.utils import standardize_output

MAX_ROWS = 1000  # The manifest's max_units.
# A leading zero marks a code, such as a postcode, and not a quantity.
NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
DATE = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])")


def refuse(code: str, message: str) -> dict[str, Any]:
    return standardize_output(status="error", error_code=code, error_message=message)


def describe(name: str, cells: list[str]) -> dict[str, Any]:
    values = [cell.strip() for cell in cells if cell.strip()]
    column = {"name": name.strip(), "type": "text", "missing": len(cells) - len(values), "distinct": len(set(values))}
    if not values:
        return column | {"type": "empty"}
    if all(map(NUMBER.fullmatch, values)):
        numbers = [float(value) for value in values]
        return column | {"type": "number", "min": min(numbers), "max": max(numbers), "mean": round(fmean(numbers), 6)}
    if all(map(DATE.fullmatch, values)):
        return column | {"type": "date", "min": min(values), "max": max(values)}
    return column


def profile_csv(table: str, delimiter: str) -> dict[str, Any]:
    reader = csv.reader(io.StringIO(table.removeprefix("\ufeff"), newline=""), delimiter=delimiter, strict=True)
    try:
        records = [record for record in reader if record]
    except csv.Error as error:
        return refuse("BAD_CSV", f"Line {reader.line_num}: {error}.")
    if len(records) < 2:
        return refuse("NO_ROWS", "The table needs a header and at least one row.")
    header, *rows = records
    if len(rows) > MAX_ROWS:
        return refuse("TOO_MANY_ROWS", f"The table has {len(rows)} rows; the limit is {MAX_ROWS}.")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(header):
            return refuse("BAD_CSV", f"Row {number} has {len(row)} cells, but the header has {len(header)}.")
    data = {"rows": len(rows), "columns": [describe(name, cells) for name, *cells in zip(header, *rows)]}
    return standardize_output(status="success", data=data, metadata={"units": len(rows)})
