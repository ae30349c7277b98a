"""Prepares the first reply to a ticket, by calling three other skills."""

from typing import Any

from skillyard import execute_skill

WORKING_DAYS = {"urgent": 0, "high": 1, "normal": 3, "low": 5}
LONGEST_QUERY = 1000


def plan_reply(message: str, received_on: str) -> dict[str, Any]:
    triage = execute_skill("triage_ticket", {"message": message})
    due = execute_skill("add_business_days", {"start": received_on, "days": WORKING_DAYS[triage["priority"]]})
    plan = {"queue": triage["queue"], "priority": triage["priority"], "resolve_by": due["date"]}

    # This is None if the search fails, because ignore_failure_for names it.
    found = execute_skill("retrieve_knowledge", {"query": message[:LONGEST_QUERY], "top_k": 1})
    if found and found["passages"]:
        plan["article"] = found["passages"][0]["heading"]
    return plan
