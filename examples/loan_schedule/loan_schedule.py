"""Amortise a fixed-rate loan in decimal arithmetic."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from agent_skills_governance.utils import standardize_output


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def loan_schedule(principal: str, annual_rate_percent: float, months: int) -> dict[str, Any]:
    balance, rate, months = Decimal(principal), Decimal(str(annual_rate_percent)) / 1200, int(months)
    payment = to_cents(balance / sum((1 + rate) ** -month for month in range(1, months + 1)))
    if payment <= to_cents(balance * rate):
        return standardize_output(
            status="error", error_code="TERM_TOO_LONG", error_message="A payment would repay less than a cent."
        )
    schedule: list[dict[str, Any]] = []
    total_interest = Decimal(0)
    while balance:
        month, interest = len(schedule) + 1, to_cents(balance * rate)
        # The last payment takes up what rounding has left.
        paid = balance + interest if month == months else min(payment, balance + interest)
        balance, total_interest = balance + interest - paid, total_interest + interest
        schedule.append({"month": month, "payment": str(paid), "interest": str(interest), "balance": str(balance)})
    data = {"monthly_payment": str(payment), "total_interest": str(total_interest), "schedule": schedule}
    return standardize_output(status="success", data=data)
