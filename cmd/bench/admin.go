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
	seller := name + "-seller"
	if err := errors.Join(a.post(ctx, "/teams", map[string]string{"slug": seller, "name": seller}, nil), a.publish(ctx, seller, manifest, code)); err != nil {
		return "", err
	}
	return a.addBuyer(ctx, name+"-buyer", name)
}

// addBuyer makes a funded team that subscribes to a skill, and returns the key of its agent.
func (a admin) addBuyer(ctx context.Context, buyer, skill string) (key string, err error) {
	var agent struct{ Key string }
	err = errors.Join(
		a.post(ctx, "/teams", map[string]string{"slug": buyer, "name": buyer}, nil),
		a.post(ctx, "/teams/"+buyer+"/subscriptions", map[string]string{"skill": skill}, nil),
		a.post(ctx, "/teams/"+buyer+"/grants", map[string]string{"amount": "1000000", "memo": "Benchmark"}, nil),
		a.post(ctx, "/teams/"+buyer+"/agents", map[string]string{"name": "load"}, &agent))
	return agent.Key, err
}

func (a admin) checkBooks(ctx context.Context, name string, want money.Amount) error {
	return a.checkSales(ctx, name, want, want)
}

// checkSales is for a shop that has other buyers too.
func (a admin) checkSales(ctx context.Context, name string, spent, earned money.Amount) error {
	var buyer, seller struct{ Held, Spent, Earned money.Amount }
	var verdict struct {
		OK       bool
		Problems []string
	}
	err := errors.Join(a.get(ctx, "/teams/"+name+"-buyer/balance", &buyer), a.get(ctx, "/teams/"+name+"-seller/balance", &seller),
		a.get(ctx, "/ledger/verify", &verdict))
	if err == nil && (buyer.Spent != spent || seller.Earned != earned || buyer.Held != 0 || !verdict.OK) {
		return fmt.Errorf("the calls cost the buyer %s and all buyers %s, but the ledger shows %s spent, %s earned and %s held. %s",
			spent, earned, buyer.Spent, seller.Earned, buyer.Held, strings.Join(verdict.Problems, " "))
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
