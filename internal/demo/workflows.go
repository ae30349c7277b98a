package demo

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"

	"skillyard/internal/app/publishing"
	"skillyard/internal/app/workflows"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

const refundWorkflow = "promise_refund"

const refundSpec = `name: ` + refundWorkflow + `
version: 1.0.0
description: Route and date a refund, with an owner's approval above 100 (demo). Use when about to promise one.
category: support
tags: [refund, approval, workflow]
input_schema:
  type: object
  required: [message, amount, received_on]
  additionalProperties: false
  properties:
    message: {type: string, minLength: 1, maxLength: 1000, description: What the customer wrote.}
    amount: {type: number, exclusiveMinimum: 0, description: The amount to give back.}
    received_on: {type: string, format: date, description: "The day it came, as YYYY-MM-DD."}
output_schema:
  type: object
  required: [queue, pay_by]
  properties:
    queue: {type: string}
    pay_by: {type: string, format: date}
    approved_by: {type: [string, "null"], description: Null if the amount needed no approval.}
steps:
  - id: triage
    skill: triage_ticket
    input: {message: "${input.message}"}
  - id: check
    if: "${input.amount > 100}"
    approval:
      role: owner
      message: "Refund ${input.amount}? Priority ${steps.triage.priority}. The customer wrote: ${input.message}"
  - id: due
    skill: add_business_days
    input: {start: "${input.received_on}", days: "${steps.triage.priority == 'urgent' ? 1 : 5}"}
output:
  queue: "${steps.triage.queue}"
  pay_by: "${steps.due.date}"
  approved_by: "${steps.check == null ? null : steps.check.by}"
examples:
  - input: {message: "I was charged twice and need a refund.", amount: 40, received_on: "2026-04-02"}
    output: {queue: billing, pay_by: "2026-04-09", approved_by: null}
`

// refunds are the demo's runs. One with no answer is left waiting.
var refunds = []struct {
	message string
	amount  int
	answer  func(*workflows.Service, context.Context, authz.Actor, string, workflows.Decision) error
	reason  string
}{
	{"My parcel never came, and I want a refund.", 180, (*workflows.Service).Approve, "The carrier confirms the loss (demo)."},
	{"Please refund all of last year.", 2400, (*workflows.Service).Reject, "Outside the refund period (demo)."},
	{message: "I was charged twice and need a refund urgently.", amount: 340},
}

func publishAWorkflow(s *story) {
	s.on(days-1, maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Publishing.Publish(ctx, actor, support, publishing.Upload{Spec: []byte(refundSpec)})
		return err
	})
}

// runWorkflows really runs the steps, at the story's end. Its keys make it safe to repeat.
func (s *story) runWorkflows(ctx context.Context) error {
	s.clock.Set(s.until)
	member, err := personActor(s.app.DB.Read(ctx), memberEmail)
	if err != nil {
		return err
	}
	owner, err := personActor(s.app.DB.Read(ctx), ownerEmail)
	if err != nil {
		return err
	}
	for i, refund := range refunds {
		input, _ := json.Marshal(map[string]any{"message": refund.message, "amount": refund.amount, "received_on": s.until.Format("2006-01-02")}) // These always encode.
		result, err := s.app.Invoking.Invoke(ctx, member, "", refundWorkflow, gateway.Request{Input: input, Async: true, Purpose: purpose, IdempotencyKey: fmt.Sprint("demo refund ", i)})
		if err != nil {
			return err
		}
		if err := s.runUntilItRests(ctx, result.CallID); err != nil {
			return err
		}
		if refund.answer == nil {
			continue
		}
		err = refund.answer(s.app.Workflows, ctx, owner, result.CallID.String(), workflows.Decision{Step: "check", Reason: refund.reason})
		if err != nil && !fault.Is(err, fault.Conflict) {
			return err
		}
		if err := s.runUntilItRests(ctx, result.CallID); err != nil {
			return err
		}
	}
	return nil
}

// runUntilItRests stands in for the queue, which has not started yet. A run takes at most a turn for
// each of its three steps, and one for its output.
func (s *story) runUntilItRests(ctx context.Context, id uuid.UUID) error {
	for range 4 {
		if err := s.app.Deferring.Advance(ctx, id); err != nil {
			return err
		}
	}
	return nil
}
