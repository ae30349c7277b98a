name: add_business_days
version: 1.0.0
description: Move a date by working days, skipping weekends and holidays. Use when promising a deadline or a delivery.
category: time
tags: [date, deadline, calendar, sla]
input_schema:
  type: object
  required: [start, days]
  additionalProperties: false
  properties:
    start: {type: string, format: date, description: "The day to start from, as YYYY-MM-DD."}
    days: {type: integer, minimum: -2000, maximum: 2000, description: Working days to add; negative goes back.}
    holidays: {type: array, maxItems: 500, items: {type: string, format: date}, default: [], description: Other days off.}
    weekend:
      type: array
      maxItems: 6
      items: {type: string, enum: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]}
      default: [saturday, sunday]
      description: The days off in every week.
output_schema:
  type: object
  required: [date, weekday, calendar_days]
  properties:
    date: {type: string, format: date}
    weekday: {type: string}
    calendar_days: {type: integer, description: The distance from the start.}
execution_mode: edge
runtime_constraints: {timeout_ms: 2000, idempotent: true}
security_policy: {data_classification: public}
sla: {availability: 99.9%, p99_ms: 250}
health_probe: {command: python probe.py, expected_stdout_contains: monday}
examples:
  - input: {start: "2026-04-02", days: 3, holidays: ["2026-04-03", "2026-04-06"]}
    output: {date: '2026-04-09', weekday: thursday, calendar_days: 7}
