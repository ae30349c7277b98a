name: profile_csv
version: 1.0.0
description: "Summarise each column of a CSV table: type, gaps and range. Use when checking data before an import."
category: data
tags: [csv, spreadsheet, data quality, statistics]
estimated_cost: {token_usage: 150, compute_ms: 20}
input_schema:
  type: object
  required: [table]
  additionalProperties: false
  properties:
    table: {type: string, minLength: 1, maxLength: 1000000, description: "CSV text: a header and up to 1,000 rows."}
    delimiter: {type: string, enum: [",", ";", "\t", "|"], default: ",", description: What separates the columns.}
output_schema:
  type: object
  required: [rows, columns]
  properties:
    rows: {type: integer}
    columns:
      type: array
      items:
        type: object
        required: [name, type, missing, distinct]
        properties:
          name: {type: string}
          type: {type: string, enum: [number, date, text, empty]}
          missing: {type: integer}
          distinct: {type: integer}
          min: {type: [number, string]}
          max: {type: [number, string]}
          mean: {type: number}
runtime_constraints: {timeout_ms: 5000, idempotent: true}
security_policy: {data_classification: internal}
billing_metrics: {unit: per_row, base_cost_cents: 0.02, max_units: 1000}
examples:
  - input:
      table: |
        city,ordered,total
        Lisbon,2026-03-02,19.5
        Osaka,2026-03-04,
        Lisbon,2026-03-09,40.5
    output:
      rows: 3
      columns:
        - {name: city, type: text, missing: 0, distinct: 2}
        - {name: ordered, type: date, missing: 0, distinct: 3, min: '2026-03-02', max: '2026-03-09'}
        - {name: total, type: number, missing: 1, distinct: 2, min: 19.5, max: 40.5, mean: 30.0}
