"""The skill's code. Packages that it needs go in a requirements.txt beside it."""

from typing import Any

from skillyard import SkillRefusal


def execute(input_data: dict[str, Any]) -> dict[str, Any]:
    """Answer one call. The input fits the schema, and has its defaults filled in."""
    name = input_data["name"].strip()
    if not name:
        raise SkillRefusal("BLANK_NAME", "The name holds only spaces.")
    return {"message": f"{input_data['greeting']}, {name}!"}
