name: compare_texts
version: 1.0.0
description: Show what was added, removed or replaced between two drafts. Use when reviewing an edited contract or page.
category: text
tags: [diff, redline, review]
estimated_cost: {token_usage: 100, compute_ms: 20}
input_schema:
  type: object
  required: [before, after]
  additionalProperties: false
  properties:
    before: {type: string, maxLength: 20000, description: The earlier draft.}
    after: {type: string, maxLength: 20000, description: The later draft.}
output_schema:
  type: object
  required: [similarity, changes]
  properties:
    similarity: {type: number, minimum: 0, maximum: 1, description: 1 means that only spacing differs.}
    changes:
      type: array
      items:
        type: object
        required: [follows, removed, added]
        properties:
          follows: {type: string, description: What comes just before the change in the earlier draft.}
          removed: {type: string}
          added: {type: string}
runtime_constraints: {timeout_ms: 5000, idempotent: true}
security_policy: {data_classification: internal}
billing_metrics: {unit: per_call, base_cost_cents: 1}
examples:
  - input:
      before: Payment is due within 30 days of delivery.
      after: Payment is due in full within 14 days of delivery.
    output:
      similarity: 0.7778
      changes:
        - {follows: Payment is due, removed: '', added: in full}
        - {follows: Payment is due within, removed: '30', added: '14'}
