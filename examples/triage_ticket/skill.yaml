name: triage_ticket
version: 1.0.0
description: Pick a queue and a priority for a support ticket. Use when a customer's message needs routing.
category: support
tags: [ticket, routing, priority, classify]
estimated_cost: {token_usage: 100, compute_ms: 5}
input_schema:
  type: object
  required: [message]
  additionalProperties: false
  properties:
    message: {type: string, minLength: 1, maxLength: 20000, description: "The ticket's subject and body, in English."}
    plan:
      type: string
      enum: [free, standard, enterprise]
      default: standard
      description: The customer's plan. Enterprise raises the priority by one step.
output_schema:
  type: object
  required: [queue, priority, reply_within_hours, signals]
  properties:
    queue: {type: string, enum: [security, billing, shipping, account, technical, general]}
    priority: {type: string, enum: [low, normal, high, urgent]}
    reply_within_hours: {type: integer}
    signals: {type: array, items: {type: string}, description: The phrases that decided it.}
runtime_constraints: {timeout_ms: 2000, idempotent: true}
security_policy: {data_classification: internal}
billing_metrics: {unit: per_call, base_cost_cents: 0.75}
examples:
  - input: {message: "I was charged twice and need a refund urgently.", plan: enterprise}
    output:
      queue: billing
      priority: urgent
      reply_within_hours: 1
      signals: [charged, refund, urgently]
  - input: {message: "Where is my parcel? The tracking page is empty."}
    output:
      queue: shipping
      priority: normal
      reply_within_hours: 24
      signals: [parcel, tracking]
