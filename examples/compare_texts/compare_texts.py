"""List the differences between two drafts, word by word."""

from difflib import SequenceMatcher
from typing import Any

CONTEXT_WORDS = 4


def compare_texts(before: str, after: str) -> dict[str, Any]:
    old, new = before.split(), after.split()
    matcher = SequenceMatcher(a=old, b=new)
    changes = [
        {
            "follows": " ".join(old[max(0, old_start - CONTEXT_WORDS):old_start]),
            "removed": " ".join(old[old_start:old_end]),
            "added": " ".join(new[new_start:new_end]),
        }
        for action, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if action != "equal"
    ]
    return {"similarity": round(matcher.ratio(), 4), "changes": changes}
