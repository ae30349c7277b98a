package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"strings"

	"skillyard/internal/money"
)

// admin sets scenarios up through the API.
type admin struct{ url, token string }

// openShop publishes a skill as NAME-seller, and returns the key of an agent of NAME-buyer, which is funded and subscribed.
func (a admin) openShop(ctx context.Context, name, manifest, code string) (key string, err error) {
	seller, buyer := name+"-seller", name+"-buyer"
	var agent struct{ Key string }
	err = errors.Join(
		a.post(ctx, "/teams", map[string]string{"slug": seller, "name": seller}, nil),
		a.post(ctx, "/teams", map[string]string{"slug": buyer, "name": buyer}, nil),
		a.publish(ctx, seller, manifest, code),
		a.post(ctx, "/teams/"+buyer+"/subscriptions", map[string]string{"skill": name}, nil),
		a.post(ctx, "/teams/"+buyer+"/grants", map[string]string{"amount": "1000000", "memo": "Benchmark"}, nil),
		a.post(ctx, "/teams/"+buyer+"/agents", map[string]string{"name": "load"}, &agent))
	return agent.Key, err
}

func (a admin) checkBooks(ctx context.Context, name string, want money.Amount) error {
	var buyer, seller struct{ Held, Spent, Earned money.Amount }
	var verdict struct {
		OK       bool
		Problems []string
	}
	err := errors.Join(a.get(ctx, "/teams/"+name+"-buyer/balance", &buyer), a.get(ctx, "/teams/"+name+"-seller/balance", &seller),
		a.get(ctx, "/ledger/verify", &verdict))
	if err == nil && (buyer.Spent != want || seller.Earned != want || buyer.Held != 0 || !verdict.OK) {
		return fmt.Errorf("the calls cost %s, but the ledger shows %s spent, %s earned and %s held. %s",
			want, buyer.Spent, seller.Earned, buyer.Held, strings.Join(verdict.Problems, " "))
	}
	return err
}

func (a admin) publish(ctx context.Context, team, manifest, code string) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if err := errors.Join(form.WriteField("spec", manifest), form.WriteField("code", code), form.Close()); err != nil {
		return err
	}
	return a.send(ctx, http.MethodPost, "/teams/"+team+"/skills", form.FormDataContentType(), body.Bytes(), nil)
}

func (a admin) get(ctx context.Context, path string, reply any) error {
	return a.send(ctx, http.MethodGet, path, "application/json", nil, reply)
}

func (a admin) post(ctx context.Context, path string, body, reply any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return a.send(ctx, http.MethodPost, path, "application/json", encoded, reply)
}

func (a admin) send(ctx context.Context, method, path, contentType string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, a.url+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", contentType)
	answer, err := fetch(request)
	if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(answer, reply)
}
