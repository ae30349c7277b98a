name: loan_schedule
version: 1.0.0
description: Work out a loan's monthly payments and interest. Use when quoting instalments, a lease or a mortgage.
category: finance
tags: [loan, amortisation, interest, instalments]
estimated_cost: {token_usage: 150, compute_ms: 5}
input_schema:
  type: object
  required: [principal, annual_rate_percent, months]
  additionalProperties: false
  properties:
    principal: {type: string, pattern: '^[0-9]{1,12}(\.[0-9]{1,2})?$', description: 'The amount borrowed, such as "1200.00".'}
    annual_rate_percent: {type: number, minimum: 0, maximum: 100, description: "The nominal yearly rate, compounded monthly."}
    months: {type: integer, minimum: 1, maximum: 600, description: The length of the loan.}
output_schema:
  type: object
  required: [monthly_payment, total_interest, schedule]
  properties:
    monthly_payment: {type: string}
    total_interest: {type: string}
    schedule:
      type: array
      items:
        type: object
        required: [month, payment, interest, balance]
        properties:
          month: {type: integer}
          payment: {type: string}
          interest: {type: string}
          balance: {type: string, description: What is still owed after this payment.}
runtime_constraints: {timeout_ms: 2000, idempotent: true}
security_policy: {data_classification: public}
billing_metrics: {unit: per_call, base_cost_cents: 4}
examples:
  - input: {principal: "1200.00", annual_rate_percent: 12, months: 3}
    output:
      monthly_payment: '408.03'
      total_interest: '24.08'
      schedule:
        - {month: 1, payment: '408.03', interest: '12.00', balance: '803.97'}
        - {month: 2, payment: '408.03', interest: '8.04', balance: '403.98'}
        - {month: 3, payment: '408.02', interest: '4.04', balance: '0.00'}
