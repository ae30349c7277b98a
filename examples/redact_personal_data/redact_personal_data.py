"""Replace personal data that has a recognisable form with a label."""

import re
from collections import Counter
from typing import Any

OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
# The order matters: a card or an address can also look like a phone number.
PATTERNS = {
    "email": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+",
    "card": r"\b(?:\d{13,19}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5})\b",
    "ip": rf"(?<![\d.]){OCTET}(?:\.{OCTET}){{3}}(?!\.?\d)",
    "phone": r"\+\d(?:[ ().-]{0,2}\d){7,14}\b|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b",
}


def passes_luhn(number: str) -> bool:
    digits = [int(char) for char in reversed(number) if char.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def redact_personal_data(text: str, kinds: list[str]) -> dict[str, Any]:
    masked: Counter[str] = Counter()

    def mask(match: re.Match[str]) -> str:
        kind = str(match.lastgroup)
        if kind == "card" and not passes_luhn(match[0]):
            return match[0]
        masked[kind] += 1
        return f"[{kind.upper()}]"

    wanted = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in PATTERNS.items() if kind in kinds)
    return {"text": re.sub(wanted, mask, text, flags=re.ASCII), "masked": dict(masked)}
