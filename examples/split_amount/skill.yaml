name: split_amount
version: 1.0.0
description: Share an amount by weights without losing a cent. Use when splitting a bill or allocating a cost.
category: finance
tags: [allocate, prorate, bill, rounding]
input_schema:
  type: object
  required: [amount, weights]
  additionalProperties: false
  properties:
    amount: {type: string, pattern: '^-?[0-9]{1,15}(\.[0-9]{1,6})?$', description: 'The amount to share, such as "100.00".'}
    weights:
      type: object
      minProperties: 1
      maxProperties: 1000
      additionalProperties: {type: number, minimum: 0, maximum: 1000000000000}
      description: Each party's weight, such as a headcount or a percentage.
    decimals: {type: integer, minimum: 0, maximum: 6, default: 2, description: The currency's decimal places.}
output_schema:
  type: object
  required: [shares]
  properties:
    shares: {type: object, additionalProperties: {type: string}, description: They add up to the amount exactly.}
runtime_constraints: {timeout_ms: 2000, idempotent: true}
security_policy: {data_classification: public}
examples:
  - input: {amount: "100.00", weights: {design: 1, sales: 1, support: 1}}
    output:
      shares: {design: '33.34', sales: '33.33', support: '33.33'}
