"""Step through the calendar, passing over days off."""

from datetime import date, timedelta
from typing import Any

from agent_skills_governance.utils import standardize_output

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def add_business_days(start: str, days: int, holidays: list[str], weekend: list[str]) -> dict[str, Any]:
    try:
        first = day = date.fromisoformat(start)
        closed = {date.fromisoformat(holiday) for holiday in holidays}
        remaining = abs(days)
        while remaining:
            day += timedelta(days=1 if days > 0 else -1)
            if day not in closed and WEEKDAYS[day.weekday()] not in weekend:
                remaining -= 1
    except (ValueError, OverflowError) as error:
        return standardize_output(status="error", error_code="BAD_DATE", error_message=f"Not a usable date: {error}.")
    data = {"date": day.isoformat(), "weekday": WEEKDAYS[day.weekday()], "calendar_days": (day - first).days}
    return standardize_output(status="success", data=data)
