name: find_meeting_times
version: 1.0.0
description: Find office hours that several time zones share. Use when scheduling a call across countries.
category: time
tags: [meeting, time zone, schedule, calendar]
input_schema:
  type: object
  required: [date, zones]
  additionalProperties: false
  properties:
    date: {type: string, format: date, description: "The day in the first zone, as YYYY-MM-DD."}
    zones:
      type: array
      minItems: 1
      maxItems: 20
      items: {type: string, maxLength: 64}
      description: Time zone names, such as Europe/Berlin.
    minutes: {type: integer, minimum: 15, maximum: 480, default: 60, description: The meeting's length.}
    opens: {type: integer, minimum: 0, maximum: 23, default: 9, description: The local hour at which work starts.}
    closes: {type: integer, minimum: 1, maximum: 24, default: 17, description: The local hour at which work ends.}
output_schema:
  type: object
  required: [starts]
  properties:
    starts:
      type: array
      description: Each possible start, as the local time in every zone.
      items: {type: object, additionalProperties: {type: string}}
runtime_constraints: {timeout_ms: 2000, idempotent: true}
security_policy: {data_classification: public}
billing_metrics: {unit: per_call, base_cost_cents: 0.5}
examples:
  - input: {date: "2026-06-10", zones: [Europe/Berlin, America/New_York]}
    output:
      starts:
        - {Europe/Berlin: '2026-06-10T15:00+02:00', America/New_York: '2026-06-10T09:00-04:00'}
        - {Europe/Berlin: '2026-06-10T15:30+02:00', America/New_York: '2026-06-10T09:30-04:00'}
        - {Europe/Berlin: '2026-06-10T16:00+02:00', America/New_York: '2026-06-10T10:00-04:00'}
