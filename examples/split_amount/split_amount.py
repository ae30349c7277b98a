"""Share an amount by the largest-remainder method."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from skillyard import SkillRefusal


def execute(input_data: dict[str, Any]) -> dict[str, Any]:
    decimals = int(input_data["decimals"])
    units = Fraction(input_data["amount"]) * 10**decimals
    if units.denominator != 1:
        raise SkillRefusal("TOO_PRECISE", f"The amount has more than {decimals} decimal places.")
    weights = {party: Fraction(str(weight)) for party, weight in input_data["weights"].items()}
    total = sum(weights.values())
    if not total:
        raise SkillRefusal("NO_WEIGHT", "At least one weight must be above zero.")

    exact = {party: abs(units) * weight / total for party, weight in weights.items()}
    shares = {party: int(share) for party, share in exact.items()}
    most_rounded_down = sorted(exact, key=lambda party: (shares[party] - exact[party], party))
    for party in most_rounded_down[:int(abs(units)) - sum(shares.values())]:
        shares[party] += 1
    sign = -1 if units < 0 else 1
    return {"shares": {party: f"{Decimal(sign * share).scaleb(-decimals):f}" for party, share in shares.items()}}
