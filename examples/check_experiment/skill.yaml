name: check_experiment
version: 1.0.0
description: Tell whether an A/B test's difference in conversion is real. Use when deciding which variant to ship.
category: data
tags: [a/b test, significance, conversion, statistics]
input_schema:
  type: object
  required: [control, variant]
  additionalProperties: false
  properties:
    control:
      type: object
      description: The group that saw the original.
      required: [visitors, conversions]
      properties:
        visitors: {type: integer, minimum: 1, maximum: 1000000000000, description: People in the group.}
        conversions: {type: integer, minimum: 0, description: Those who converted.}
    variant:
      type: object
      description: The group that saw the change.
      required: [visitors, conversions]
      properties:
        visitors: {type: integer, minimum: 1, maximum: 1000000000000, description: People in the group.}
        conversions: {type: integer, minimum: 0, description: Those who converted.}
    confidence: {type: number, minimum: 0.8, maximum: 0.999, default: 0.95, description: How sure the verdict must be.}
output_schema:
  type: object
  required: [winner, p_value, difference, interval]
  properties:
    winner: {type: string, enum: [control, variant, undecided]}
    p_value: {type: number}
    difference: {type: number, description: The variant's rate minus the control's.}
    interval: {type: array, items: {type: number}, description: The difference's lower and upper bounds.}
runtime_constraints: {timeout_ms: 2000, idempotent: true}
security_policy: {data_classification: public}
billing_metrics: {unit: per_call, base_cost_cents: 12}
examples:
  - input:
      control: {visitors: 5000, conversions: 200}
      variant: {visitors: 5000, conversions: 260}
    output:
      winner: variant
      p_value: 0.0042
      difference: 0.012
      interval: [0.0038, 0.0202]
