package manifest

import (
	"math/big"
	"strings"
)

var priorityWords = map[string]float64{"low": 0.25, "medium": 0.5, "normal": 0.5, "high": 0.75, "critical": 1}

func (r *reader) readExpectations() {
	cost := r.at("estimated_cost")
	r.m.EstimatedCost = EstimatedCost{
		Tokens:    cost.field("token_usage").whole(0, maxCount, 0),
		ComputeMS: cost.field("compute_ms").whole(0, maxCount, 0),
		NetworkMS: cost.field("network_ms").whole(0, maxCount, 0),
	}
	sla := r.at("sla")
	r.m.SLA = SLA{Availability: sla.field("availability").availability(), P99MS: sla.field("p99_ms").whole(1, hourMS, 0)}
	r.m.Priority = r.at("business_priority").priority()
}

// availability reads 0.999, 99.9 and "99.9%" alike.
func (v value) availability() float64 {
	percent := false
	if v.is(stringNode) {
		bare := *v.node
		bare.text, percent = strings.CutSuffix(strings.TrimSpace(bare.text), "%")
		v.node = &bare
	}
	n := v.number()
	if n == nil {
		return 0
	}
	if percent || !within(n, 0, 1) {
		n.Quo(n, big.NewRat(100, 1))
	}
	if n.Sign() <= 0 || !within(n, 0, 1) {
		v.refuse("cannot be "+v.node.text, "Use a share of the time, such as 0.999 or 99.9%.")
	}
	share, _ := n.Float64()
	return share
}

func (v value) priority() *float64 {
	if !v.given() {
		return nil
	}
	if priority, ok := priorityWords[strings.ToLower(v.node.text)]; ok {
		return &priority
	}
	if v.is(numberNode) || plainNumber.MatchString(v.node.text) {
		if n := v.number(); n != nil && within(n, 0, 1) {
			priority, _ := n.Float64()
			return &priority
		}
	}
	v.refuse("cannot be "+quote(v.node.text), "Use a number from 0 to 1, or low, medium, high or critical.")
	return nil
}
