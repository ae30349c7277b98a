name: find_duplicates
version: 1.0.0
description: Group names that are the same but for typos, case or order. Use when cleaning a customer or supplier list.
category: data
tags: [deduplicate, fuzzy match, crm, data quality]
estimated_cost: {token_usage: 100, compute_ms: 50}
input_schema:
  type: object
  required: [names]
  additionalProperties: false
  properties:
    names:
      type: array
      minItems: 2
      maxItems: 300
      items: {type: string, minLength: 1, maxLength: 100}
      description: The names to compare.
    threshold: {type: number, minimum: 0.5, maximum: 1, default: 0.88, description: How alike two names must be; 1 allows no typo.}
output_schema:
  type: object
  required: [groups]
  properties:
    groups:
      type: array
      items:
        type: object
        required: [names, positions]
        properties:
          names: {type: array, items: {type: string}}
          positions: {type: array, items: {type: integer}, description: "Places in the input, from 0."}
runtime_constraints: {timeout_ms: 10000, idempotent: true}
security_policy: {data_classification: internal}
billing_metrics: {unit: per_call, base_cost_cents: 6}
examples:
  - input:
      names: [Example Trading Ltd, Sample Café, "TRADING, EXAMPLE", sample cafe inc., Exampel Trading, Demo Freight]
    output:
      groups:
        - names: [Example Trading Ltd, 'TRADING, EXAMPLE', Exampel Trading]
          positions: [0, 2, 4]
        - names: [Sample Café, sample cafe inc.]
          positions: [1, 3]
