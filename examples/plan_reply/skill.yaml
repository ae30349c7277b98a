name: plan_reply
version: 1.0.0
description: Route a ticket, date its resolution and find a help article. Use when preparing the first reply to a customer.
category: support
tags: [ticket, reply, composed]
estimated_cost: {token_usage: 120, compute_ms: 25}
input_schema:
  type: object
  required: [message, received_on]
  additionalProperties: false
  properties:
    message: {type: string, minLength: 1, maxLength: 20000, description: "The ticket's subject and body, in English."}
    received_on: {type: string, format: date, description: "The day it came, as YYYY-MM-DD."}
output_schema:
  type: object
  required: [queue, priority, resolve_by]
  properties:
    queue: {type: string}
    priority: {type: string}
    resolve_by: {type: string, format: date}
    article: {type: string, description: The help-centre heading that fits best. Missing if none was found.}
dependencies:
  - {skill_name: triage_ticket, min_version: 1.0.0, max_version: 1.*.*}
  - {skill_name: add_business_days, min_version: 1.0.0, max_version: 1.*.*}
  - {skill_name: retrieve_knowledge, min_version: 1.0.0, max_version: 1.*.*}
ignore_failure_for: [retrieve_knowledge]
runtime_constraints: {timeout_ms: 8000, idempotent: true}
security_policy: {data_classification: internal}
billing_metrics: {unit: per_call, base_cost_cents: 2.5}
examples:
  - input: {message: "How long does a refund take?", received_on: "2026-04-02"}
    output: {queue: billing, priority: normal, resolve_by: "2026-04-07", article: Refunds}
