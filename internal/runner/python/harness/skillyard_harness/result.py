"""Reads what a skill returned, and turns it into JSON."""

import json
from typing import Any, Optional

from agent_skills_governance.utils import StandardOutput
from skillyard import SkillRefusal

ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class Broken(Exception):
    """The skill broke its contract. The text is the whole message."""


class Result:
    def __init__(self, data: Any, units: Optional[int] = None) -> None:
        self.data = data
        self.units = units


def unwrap(value: Any) -> Result:
    if not isinstance(value, StandardOutput):
        return Result(value)
    if value["status"] == "error":
        raise SkillRefusal(value["error_code"], value["error_message"])
    if value["status"] != "success":
        raise Broken(f"The skill's status must be 'success' or 'error', not {value['status']!r}.")
    return Result({} if value["data"] is None else value["data"], whole_units(value["metadata"].get("units")))


def whole_units(units: Any) -> Optional[int]:
    if units is None:
        return None
    if type(units) not in (int, float) or not 0 <= units < 1 << 63 or units != int(units):
        raise Broken(f"The skill's metadata.units must be a whole number from 0 up, not {units!r}.")
    return int(units)


def encode(data: Any) -> bytes:
    try:
        # Half a surrogate pair has no UTF-8 form. Python's escape for it is also JSON's.
        return ENCODER.encode(data).encode(errors="backslashreplace")
    except (TypeError, ValueError, RecursionError) as error:
        hint = " JSON has no NaN or Infinity." if "Out of range float" in str(error) else ""
        raise Broken(f"The skill's result is not JSON: {error}.{hint}") from None
