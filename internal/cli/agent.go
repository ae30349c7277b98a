package cli

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"skillyard/internal/agent"
	"skillyard/internal/agent/chat"
	"skillyard/internal/client"
	"skillyard/internal/money"
)

const minHistoryChars = 1000

type agentCommand struct {
	Task string `arg:"" help:"What needs doing, in quotes."`

	ModelURL     string        `name:"model-url" required:"" placeholder:"URL" group:"Model:" help:"An OpenAI-compatible API, such as http://localhost:11434/v1. It sees the task and every result."`
	Model        string        `required:"" placeholder:"NAME" group:"Model:" help:"A model that can call tools."`
	ModelKey     string        `placeholder:"KEY" group:"Model:" help:"That API's key, if it needs one."`
	ModelTimeout time.Duration `default:"5m" group:"Model:" help:"How long one answer may take."`

	MaxRounds    int           `default:"8" group:"Limits:" help:"Stop after this many rounds."`
	MaxSpend     string        `default:"1.00" group:"Limits:" help:"Stop before skills could cost more than this. 0 allows only free calls."`
	Skills       int           `default:"5" group:"Limits:" help:"How many skills to offer in a round."`
	ResultChars  int           `default:"8000" group:"Limits:" help:"Cut a longer result."`
	HistoryChars int           `default:"48000" group:"Limits:" help:"Summarise old rounds once the history is longer."`
	Wait         time.Duration `default:"2m" group:"Limits:" help:"How long to poll a pending call."`

	Pack      string `placeholder:"PACK" help:"Offer only the skills in this pack of your team's."`
	UserID    string `name:"user-id" placeholder:"ID" help:"The end user for whom the calls are made."`
	Purpose   string `placeholder:"TEXT" help:"Why the end user's data is used."`
	ConsentID string `name:"consent-id" placeholder:"ID" help:"The record of the end user's consent."`
	connection
	scriptable
}

func (c *agentCommand) Run(ctx context.Context, t Terminal) error {
	limits, err := c.limits()
	if err != nil {
		return err
	}
	log := agentLog{Terminal: t, quiet: c.JSON}
	model, err := chat.New(chat.Settings{URL: c.ModelURL, Model: c.Model, Key: c.ModelKey, Timeout: c.ModelTimeout, Waiting: log.waiting})
	if err != nil {
		return usage("--model-url %v.", err)
	}
	server, err := c.connect()
	if err != nil {
		return err
	}
	a := agent.Agent{Server: server, Model: model, Limits: limits, Pack: c.Pack, UserID: c.UserID, Purpose: c.Purpose, ConsentID: c.ConsentID, Observer: log}
	report, err := a.Run(ctx, strings.TrimSpace(c.Task))
	t.progress("")
	if c.JSON && (err == nil || ctx.Err() == nil) {
		return t.agentJSON(report, err)
	}
	if report.Answer != "" {
		t.say("%s", report.Answer)
	}
	if err == nil || len(report.Steps) > 0 {
		t.note("%s", agentTotals(report))
	}
	return err
}

func (c *agentCommand) limits() (limits agent.Limits, err error) {
	spend, err := money.Parse(c.MaxSpend)
	switch {
	case strings.TrimSpace(c.Task) == "" || !utf8.ValidString(c.Task):
		err = usage("Say what needs doing, in UTF-8: skillyard agent \"TASK\".")
	case strings.TrimSpace(c.Model) == "":
		err = usage("Name a model with --model.")
	case err != nil:
		err = usage("--max-spend %v.", err)
	case spend < 0 || c.Wait < 0:
		err = usage("--max-spend and --wait cannot be negative.")
	case c.MaxRounds < 1 || c.ResultChars < 1 || c.ModelTimeout <= 0:
		err = usage("--max-rounds, --result-chars and --model-timeout must be above zero.")
	case c.Skills < 1 || c.Skills > chat.MaxTools:
		err = usage("--skills must be from 1 to %d.", chat.MaxTools)
	case c.HistoryChars < minHistoryChars:
		err = usage("--history-chars must be at least %d.", minHistoryChars)
	}
	return agent.Limits{Rounds: c.MaxRounds, Spend: spend, Skills: c.Skills, ResultChars: c.ResultChars, HistoryChars: c.HistoryChars, Wait: c.Wait}, err
}

// agentJSON prints the report even after a failure, since money may have been spent.
func (t Terminal) agentJSON(report agent.Report, err error) error {
	if err == nil {
		t.json(struct {
			Status string `json:"status"`
			agent.Report
		}{"success", report})
		return nil
	}
	failed := problemOf(err)
	if refusal, remote := errors.AsType[*client.Error](err); remote {
		failed.Code = refusal.Code
	}
	t.json(struct {
		problem
		agent.Report
	}{failed, report})
	return errReported
}
