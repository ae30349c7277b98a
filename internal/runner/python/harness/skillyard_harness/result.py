"""Reads what a skill returned, and turns it into JSON."""

import json
from typing import Any, Optional

from agent_skills_governance.utils import StandardOutput
from skillyard import Pending, SkillRefusal

ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
SCAN = json.JSONDecoder().raw_decode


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
    if value["status"] == "pending":
        return pending_in(value)
    if value["status"] != "success":
        raise Broken(f"The skill's status must be 'success', 'pending' or 'error', not {value['status']!r}.")
    return result_in(value)


def unwrap_params(value: Any) -> Result:
    if isinstance(value, (StandardOutput, Pending)):
        return unwrap(value)
    if not isinstance(value, dict) or not isinstance(value.get("success"), bool):
        raise Broken('The skill must return ok(data) or fail(error): a dict whose "success" is True or False.')
    if not value["success"]:
        raise SkillRefusal("SKILL_REFUSED", as_text(value.get("error")))
    return result_in(value)


def result_in(envelope: dict[str, Any]) -> Result:
    data, metadata = envelope.get("data"), envelope.get("metadata")
    units = metadata.get("units") if isinstance(metadata, dict) else None
    return Result({} if data is None else data, whole_units(units))


def pending_in(envelope: dict[str, Any]) -> Result:
    """The task_id may stand beside the status, or in the data or the metadata."""
    places = (envelope, envelope.get("data"), envelope.get("metadata"))
    task_ids = (place["task_id"] for place in places if isinstance(place, dict) and "task_id" in place)
    return Result(Pending(next(task_ids, None)))


def as_text(value: Any) -> str:
    if isinstance(value, (dict, list)):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value).strip()


def whole_units(units: Any) -> Optional[int]:
    if units is None:
        return None
    if type(units) not in (int, float) or not 0 <= units < 1 << 63 or units != int(units):
        raise Broken(f"The skill's metadata.units must be a whole number from 0 up, not {units!r}.")
    return int(units)


def decode(payload: bytearray) -> Any:
    """For JSON that the gateway has checked."""
    return SCAN(payload.decode(errors="surrogatepass").lstrip())[0]


def encode(data: Any) -> bytes:
    try:
        # Half a surrogate pair has no UTF-8 form. Python's escape for it is also JSON's.
        return ENCODER.encode(data).encode(errors="backslashreplace")
    except (TypeError, ValueError, RecursionError) as error:
        hint = " JSON has no NaN or Infinity." if "Out of range float" in str(error) else ""
        raise Broken(f"The skill's result is not JSON: {error}.{hint}") from None
