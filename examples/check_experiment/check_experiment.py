"""A two-sided z-test of two conversion rates."""

from math import sqrt
from statistics import NormalDist
from typing import Any

from agent_skills_governance.utils import standardize_output

# Below this many expected conversions, or non-conversions, the normal approximation misleads.
MIN_EXPECTED = 5


def check_experiment(control: dict[str, int], variant: dict[str, int], confidence: float) -> dict[str, Any]:
    if any(group["conversions"] > group["visitors"] for group in (control, variant)):
        return standardize_output(
            status="error", error_code="IMPOSSIBLE_RATE", error_message="A group has more conversions than visitors."
        )
    sizes = control["visitors"], variant["visitors"]
    rates = control["conversions"] / sizes[0], variant["conversions"] / sizes[1]
    pooled = (control["conversions"] + variant["conversions"]) / sum(sizes)
    if min(sizes) * min(pooled, 1 - pooled) < MIN_EXPECTED:
        return standardize_output(
            status="error", error_code="TOO_LITTLE_DATA", error_message="Let the experiment run longer."
        )

    normal, difference = NormalDist(), rates[1] - rates[0]
    p_value = 2 * normal.cdf(-abs(difference) / sqrt(pooled * (1 - pooled) * sum(1 / size for size in sizes)))
    spread = sqrt(sum(rate * (1 - rate) / size for rate, size in zip(rates, sizes)))
    margin = normal.inv_cdf((1 + confidence) / 2) * spread
    leader = "variant" if difference > 0 else "control"
    data = {
        "winner": leader if p_value < 1 - confidence else "undecided",
        "p_value": round(p_value, 4),
        "difference": round(difference, 4),
        "interval": [round(difference - margin, 4), round(difference + margin, 4)],
    }
    return standardize_output(status="success", data=data)
