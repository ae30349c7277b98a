package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"
)

// catalogue times searches and pages as the catalogue grows.
func catalogue(ctx context.Context, r *rig, o options) error {
	return r.install(ctx, o, "catalogue", func(in installation) error { return growCatalogue(ctx, r, o, in) })
}

func growCatalogue(ctx context.Context, r *rig, o options, in installation) (err error) {
	operator, visitor := in.admin, shopper{server: in.server}
	if visitor.key, err = operator.openShop(ctx, "model", fmt.Sprintf(echoManifest+"endpoints: {http: %q}\n", "model", r.upstream.url), ""); err != nil {
		return err
	}
	if visitor.cookies, err = operator.signInMember(ctx, "model-buyer"); err != nil {
		return err
	}
	stock := newStock()
	fmt.Println("One request at a time, over all rounds together. Times are in milliseconds.")
	fmt.Printf("%8s  %-22s %9s %8s %8s %11s\n", "skills", "request", "requests", "p50", "p95", "server CPU")
	for _, size := range []int{10_000, 100_000} {
		if err := stock.growTo(ctx, in.database, size); err != nil {
			return err
		}
		if err := visitor.measure(ctx, stock, time.Duration(o.rounds)*o.round); err != nil {
			return err
		}
	}
	return nil
}

// shopper uses the API as an agent, and the portal as a member of its team.
type shopper struct {
	server  *process
	key     string
	cookies []*http.Cookie
}

func (s shopper) measure(ctx context.Context, stock *stock, length time.Duration) error {
	// Until the server has read the new skills, it is indexing that would be timed.
	last := stock.names[len(stock.names)-1]
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := s.get(ctx, "/api/v1/skills?limit=1&q="+last, `"name":"`+last); err == nil {
			break
		} else if ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
	sorts := []string{"relevance", "rating", "updated", "usage", "price"}
	for _, request := range []struct {
		name, want string
		path       func(n int) string
	}{
		{"search, with facets", `"facets"`, func(n int) string { return "/api/v1/skills?limit=20&q=" + url.QueryEscape(stock.query(n)) }},
		{"page of results", "</html>", func(n int) string { return "/skills?q=" + url.QueryEscape(stock.query(n)) }},
		{"catalogue page", `href="/skills/`, func(n int) string { return "/skills?sort=" + sorts[n%len(sorts)] }},
		{"skill page", "message", func(int) string { return "/skills/" + stock.names[stock.random.IntN(len(stock.names))] }},
	} {
		var times []time.Duration
		cpuBefore, _ := s.server.cpuSeconds()
		for start := time.Now(); time.Since(start) < length; {
			path, sent := request.path(len(times)), time.Now()
			if err := s.get(ctx, path, request.want); err != nil {
				return err
			}
			times = append(times, time.Since(sent))
		}
		cpu, _ := s.server.cpuSeconds()
		slices.Sort(times)
		fmt.Printf("%8d  %-22s %9d %8.1f %8.1f %11.1f\n", len(stock.names), request.name, len(times),
			1e3*times[len(times)/2].Seconds(), 1e3*times[len(times)*95/100].Seconds(), 1e3*(cpu-cpuBefore)/float64(len(times)))
	}
	return nil
}

func (s shopper) get(ctx context.Context, path, want string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.server.url+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	for _, cookie := range s.cookies {
		request.AddCookie(cookie)
	}
	reply, err := fetch(request)
	if err == nil && !strings.Contains(string(reply), want) {
		return fmt.Errorf("the answer to %s lacks %s", path, want)
	}
	return err
}

// signInMember makes a member of a team, and returns the cookies of their session in the portal.
func (a admin) signInMember(ctx context.Context, team string) ([]*http.Cookie, error) {
	const email = "member@example.com"
	err := errors.Join(a.post(ctx, "/users", map[string]string{"email": email, "name": "Benchmark Member"}, nil),
		a.send(ctx, http.MethodPut, "/teams/"+team+"/members/"+email, "application/json", []byte(`{"role":"member"}`), nil))
	if err != nil {
		return nil, err
	}
	return a.signIn(ctx, email)
}

func (a admin) signIn(ctx context.Context, email string) ([]*http.Cookie, error) {
	var link struct{ URL string }
	jar, err := cookiejar.New(nil)
	err = errors.Join(err, a.post(ctx, "/users/"+email+"/password-links", struct{}{}, &link))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, link.URL, strings.NewReader("password="+rand.Text()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	response, err := (&http.Client{Jar: jar, Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	return jar.Cookies(request.URL), response.Body.Close()
}
