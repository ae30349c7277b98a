"""Group near-identical names."""

import re
import unicodedata
from difflib import get_close_matches
from typing import Any

LEGAL_FORMS = frozenset("ag bv co corp gmbh inc limited llc ltd plc sa".split())


def comparable(name: str) -> str:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(sorted(set(re.findall(r"\w+", plain)) - LEGAL_FORMS)) or plain


def execute(input_data: dict[str, Any]) -> dict[str, Any]:
    names = input_data["names"]
    groups: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        key = comparable(name)
        nearest = get_close_matches(key, list(groups), n=1, cutoff=input_data["threshold"])
        groups.setdefault(nearest[0] if nearest else key, []).append(position)
    duplicates = [positions for positions in groups.values() if len(positions) > 1]
    return {"groups": [{"names": [names[i] for i in positions], "positions": positions} for positions in duplicates]}
