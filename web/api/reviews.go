package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/app/reviews"
	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// Review is one person's opinion of a skill.
type Review struct {
	ID           string     `json:"id"`
	Author       string     `json:"author"`
	Team         string     `json:"team"`
	Version      string     `json:"version"`
	Stars        int        `json:"stars"`
	Text         string     `json:"text"`
	CreatedAt    time.Time  `json:"created_at"`
	EditedAt     *time.Time `json:"edited_at,omitempty"`
	Answer       string     `json:"answer,omitempty" doc:"From the skill's team."`
	AnsweredAt   *time.Time `json:"answered_at,omitempty"`
	Hidden       bool       `json:"hidden" doc:"Only its author and curators get a hidden review."`
	HiddenReason string     `json:"hidden_reason,omitempty"`
}

// Reviews is a page of a skill's reviews, with figures over all that are not hidden.
type Reviews struct {
	List[Review]
	Rating *float64       `json:"rating" doc:"The mean; null if there are none."`
	Count  int            `json:"count"`
	Spread map[string]int `json:"spread" doc:"How many gave each number of stars."`
}

func (a *API) mountReviews() {
	const tag, one = "Reviews", "/skills/{name}/reviews/{id}"
	route(a, op{"list-reviews", http.MethodGet, "/skills/{name}/reviews", 0, tag, "List a skill's reviews"}, a.listSkillReviews)
	route(a, op{"write-review", http.MethodPut, "/skills/{name}/review", 0, tag, "Write or edit your review"}, a.writeReview)
	action(a, op{"delete-review", http.MethodDelete, "/skills/{name}/review", 0, tag, "Delete your review"}, a.deleteReview)
	route(a, op{"answer-review", http.MethodPut, one + "/answer", 0, tag, "Answer a review of your skill"}, a.answerReview)
	route(a, op{"hide-review", http.MethodPost, one + "/hide", 0, tag, "Hide a review"}, a.hideReview)
	route(a, op{"unhide-review", http.MethodPost, one + "/unhide", 0, tag, "Show a hidden review again"}, a.unhideReview)
}

type listReviewsInput struct {
	SkillPath
	Paged
	Stars int `query:"stars" doc:"Only those with this many stars."`
}

func (a *API) listSkillReviews(ctx context.Context, actor authz.Actor, in *listReviewsInput) (Reviews, error) {
	listed, err := a.app.Reviews.List(ctx, actor, in.Name, in.Stars, in.page())
	rating := marketplace.RatingOf(listed.Spread.Totals())
	out := Reviews{List: listOf(listed.Page, reviewOf), Rating: meanOf(rating), Count: rating.Count, Spread: map[string]int{}}
	for i, count := range listed.Spread {
		out.Spread[strconv.Itoa(i+1)] = count
	}
	return out, err
}

type writeReviewInput struct {
	SkillPath
	Body struct {
		Stars   int    `json:"stars" doc:"From 1 to 5."`
		Text    string `json:"text,omitempty"`
		Version string `json:"version,omitempty" doc:"One that your team has called. The one that it took up last unless given."`
	}
}

func (a *API) writeReview(ctx context.Context, actor authz.Actor, in *writeReviewInput) (Review, error) {
	r, err := a.app.Reviews.Write(ctx, actor, in.Name, reviews.Opinion(in.Body))
	return reviewOf(r), err
}

func (a *API) deleteReview(ctx context.Context, actor authz.Actor, in *SkillPath) error {
	return a.app.Reviews.Delete(ctx, actor, in.Name)
}

// ReviewPath names one of a skill's reviews.
type ReviewPath struct {
	SkillPath
	IDPath
}

type answerReviewInput struct {
	ReviewPath
	Body struct {
		Answer string `json:"answer" doc:"An empty one withdraws the answer."`
	}
}

func (a *API) answerReview(ctx context.Context, actor authz.Actor, in *answerReviewInput) (Review, error) {
	r, err := a.app.Reviews.Answer(ctx, actor, in.Name, in.number(), in.Body.Answer)
	return reviewOf(r), err
}

type hideReviewInput struct {
	ReviewPath
	Body struct {
		Reason string `json:"reason" doc:"Shown to the review's author."`
	}
}

func (a *API) hideReview(ctx context.Context, actor authz.Actor, in *hideReviewInput) (Review, error) {
	r, err := a.app.Reviews.Hide(ctx, actor, in.Name, in.number(), in.Body.Reason)
	return reviewOf(r), err
}

func (a *API) unhideReview(ctx context.Context, actor authz.Actor, in *ReviewPath) (Review, error) {
	r, err := a.app.Reviews.Unhide(ctx, actor, in.Name, in.number())
	return reviewOf(r), err
}

func reviewOf(r query.Review) Review {
	return Review{
		ID: id(r.ID), Author: r.Author, Team: r.Team, Version: r.Version, Stars: r.Stars, Text: r.Text, CreatedAt: r.CreatedAt, EditedAt: r.EditedAt,
		Answer: r.Answer, AnsweredAt: r.AnsweredAt, Hidden: r.Hidden(), HiddenReason: r.HiddenReason,
	}
}

func meanOf(rating marketplace.Rating) *float64 {
	if rating.Count == 0 {
		return nil
	}
	return &rating.Mean
}
