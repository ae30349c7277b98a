name: redact_personal_data
version: 1.0.0
description: Mask emails, phone numbers, cards and IP addresses. Use when text is about to be logged or shared.
category: privacy
tags: [pii, mask, anonymise, gdpr]
estimated_cost: {token_usage: 80, compute_ms: 8}
input_schema:
  type: object
  required: [text]
  additionalProperties: false
  properties:
    text: {type: string, maxLength: 100000, description: The text to mask.}
    kinds:
      type: array
      minItems: 1
      items: {type: string, enum: [email, card, ip, phone]}
      default: [email, card, ip, phone]
      description: What to look for.
output_schema:
  type: object
  required: [text, masked]
  properties:
    text: {type: string}
    masked: {type: object, additionalProperties: {type: integer}, description: How many of each kind were masked.}
runtime_constraints: {timeout_ms: 3000, idempotent: true}
security_policy: {data_classification: confidential}
billing_metrics: {unit: per_call, base_cost_cents: 2}
examples:
  - input: {text: "Write to buyer@example.com or call +1 202 555 0143 about card 4111 1111 1111 1111."}
    output:
      text: Write to [EMAIL] or call [PHONE] about card [CARD].
      masked: {email: 1, phone: 1, card: 1}
  - input: {text: "Order 1234567890123456 came from 192.0.2.7 on 2026-03-02."}
    output:
      text: Order 1234567890123456 came from [IP] on 2026-03-02.
      masked: {ip: 1}
