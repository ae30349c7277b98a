name: retrieve_knowledge
version: 1.0.0
description: Find passages in the help-centre documents. Use when a customer asks about returns, shipping or billing.
category: support
tags: [knowledge base, retrieval, rag, faq]
estimated_cost: {token_usage: 120, compute_ms: 10}
input_schema:
  type: object
  required: [query]
  additionalProperties: false
  properties:
    query: {type: string, minLength: 1, maxLength: 1000, description: A question or a few keywords.}
    top_k: {type: integer, minimum: 1, maximum: 10, default: 3, description: The most passages to return.}
output_schema:
  type: object
  required: [passages]
  properties:
    passages:
      type: array
      description: Best first. Empty if nothing matches.
      items:
        type: object
        required: [source, heading, text, score]
        properties:
          source: {type: string, description: The document's file name.}
          heading: {type: string}
          text: {type: string}
          score: {type: number, description: Comparable only within one answer.}
runtime_constraints: {timeout_ms: 3000, idempotent: true}
security_policy: {data_classification: internal}
billing_metrics: {unit: per_call, base_cost_cents: 1.5}
examples:
  - input: {query: "How long does a refund take?", top_k: 1}
    output:
      passages:
        - source: returns.md
          heading: Refunds
          text: >-
            A refund takes up to five business days after the parcel reaches our warehouse.
            It goes back to the card or account that paid.
          score: 2.33
