"""The health probe: one sum whose answer is known."""

from add_business_days import add_business_days

print(add_business_days("2026-04-03", 1, [], ["saturday", "sunday"])["data"]["weekday"])
