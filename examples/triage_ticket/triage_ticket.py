"""Route a ticket by rules that a support lead can read and change."""

import re
from typing import Any

from skillyard import SkillRefusal

QUEUES = {
    "security": r"hacked|phishing|breach|fraud\w*|stolen|unauthori[sz]ed",
    "billing": r"charged?|refunds?|invoices?|payments?|receipts?|overcharged",
    "shipping": r"parcels?|packages?|deliver\w*|tracking|shipp\w+|courier",
    "account": r"passwords?|log ?in|sign[ -]?in|locked|two-factor",
    "technical": r"errors?|crash\w*|bugs?|outage|timeouts?|not working",
}
PRESSING = r"(?<!not )urgent(?:ly)?|asap|immediately|outage|lawyer|chargeback"
PRIORITIES = [("low", 72), ("normal", 24), ("high", 4), ("urgent", 1)]
PLAN_STEPS = {"free": 0, "standard": 1, "enterprise": 2}


def phrases(pattern: str, message: str) -> set[str]:
    return set(re.findall(rf"\b(?:{pattern})\b", message))


def execute(input_data: dict[str, Any]) -> dict[str, Any]:
    message = " ".join(input_data["message"].casefold().split())
    if not re.search(r"\w", message):
        raise SkillRefusal("EMPTY_TICKET", "The message holds no text.")
    found = {queue: phrases(pattern, message) for queue, pattern in QUEUES.items()}
    pressing = phrases(PRESSING, message)
    queue, step = max(found, key=lambda name: len(found[name])), PLAN_STEPS[input_data["plan"]] + bool(pressing)
    if found["security"]:
        queue, step = "security", len(PRIORITIES) - 1
    priority, hours = PRIORITIES[step]
    return {
        "queue": queue if found[queue] else "general",
        "priority": priority,
        "reply_within_hours": hours,
        "signals": sorted(found[queue] | pressing),
    }
