"""Find the half hours at which a meeting fits everyone's working day."""

from datetime import datetime, timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from skillyard import SkillRefusal

STEP_MINUTES = 30


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise SkillRefusal("UNKNOWN_ZONE", f"{name!r} is not a time zone name such as Europe/Berlin.") from None


def execute(input_data: dict[str, Any]) -> dict[str, Any]:
    zones = [zone_named(name) for name in input_data["zones"]]
    if not "1970" <= input_data["date"] < "3000":
        raise SkillRefusal("BAD_DATE", "The year must be from 1970 to 2999.")
    midnight = datetime.fromisoformat(input_data["date"]).replace(tzinfo=zones[0])
    earliest, latest = input_data["opens"] * 60, input_data["closes"] * 60 - input_data["minutes"]
    starts = []
    # Stepping in UTC keeps the steps even on the 25-hour day when the clocks go back.
    for minute in range(0, 25 * 60, STEP_MINUTES):
        instant = midnight.astimezone(timezone.utc) + timedelta(minutes=minute)
        local = [instant.astimezone(zone) for zone in zones]
        if local[0].date() == midnight.date() and all(earliest <= t.hour * 60 + t.minute <= latest for t in local):
            starts.append({zone.key: t.isoformat(timespec="minutes") for zone, t in zip(zones, local)})
    if not starts:
        raise SkillRefusal("NO_OVERLAP", "These working hours share no time that long. Widen opens and closes.")
    return {"starts": starts}
