package web

import (
	"strconv"

	"skillyard/internal/app/reviews"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/views"
)

const reviewsPerPage = 20

func showSkillReviews(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	page := views.SkillReviewsPage{
		SkillHead: head, Form: v.form, FormOf: v.id(),
		MayAnswer: v.may(authz.AnswerReviews, authz.Team(head.Team.ID)), MayHide: v.may(authz.Curate, authz.Org()),
	}
	if stars := v.QueryParam("stars"); stars != "" {
		if page.Stars, err = strconv.Atoi(stars); err != nil {
			return fault.Field("stars", "The number of stars is not a number.")
		}
	}
	if page.Listed, err = v.app.Reviews.List(v.ctx, v.actor, head.Name, page.Stars, paging.Request{Limit: reviewsPerPage, Cursor: v.QueryParam("cursor")}); err != nil {
		return err
	}
	if page.Standing, err = v.app.Reviews.StandingOf(v.ctx, v.actor, head.Name); err != nil {
		return err
	}
	page.Pages, page.Cursor = v.pages(page.Listed.Next), v.QueryParam("cursor")
	return v.page("Reviews · "+head.Name, views.SkillReviews(page))
}

// reviewed ends a form of the Reviews tab, on the page of the list that it was sent from.
func (v *visit) reviewed(err error, done string) error {
	// The page has no form for someone who may not send it.
	if fault.Is(err, fault.Forbidden) {
		return err
	}
	if err != nil {
		return v.refuse(err, showSkillReviews)
	}
	to := v.skillURL("/reviews")
	if query := v.Request().URL.RawQuery; query != "" {
		to += "?" + query
	}
	return v.finish(nil, to, done)
}

func writeReview(v *visit) error {
	stars, _ := strconv.Atoi(v.Request().PostFormValue("stars")) // The use case refuses zero.
	_, err := v.app.Reviews.Write(v.ctx, v.actor, v.Param("name"), reviews.Opinion{Stars: stars, Text: v.Request().PostFormValue("text"), Version: v.Request().PostFormValue("version")})
	return v.reviewed(err, "Your review is saved.")
}

func deleteReview(v *visit) error {
	return v.finish(v.app.Reviews.Delete(v.ctx, v.actor, v.Param("name")), v.skillURL("/reviews"), "Your review is deleted.")
}

func answerReview(v *visit) error {
	r, err := v.app.Reviews.Answer(v.ctx, v.actor, v.Param("name"), v.id(), v.FormValue("answer"))
	if r.Answer == "" {
		return v.reviewed(err, "The review now has no answer.")
	}
	return v.reviewed(err, "Your answer is shown under the review.")
}

func hideReview(v *visit) error {
	_, err := v.app.Reviews.Hide(v.ctx, v.actor, v.Param("name"), v.id(), v.FormValue("reason"))
	return v.reviewed(err, "The review is hidden, and its author has been told why.")
}

func unhideReview(v *visit) error {
	_, err := v.app.Reviews.Unhide(v.ctx, v.actor, v.Param("name"), v.id())
	return v.finish(err, v.skillURL("/reviews"), "The review is shown again.")
}
