package search

import "strings"

// stopWords say nothing about what a skill does: grammar, the ends of contractions, and the courtesies of a request.
var stopWords = setOf(`
	a an the this that these those some any each such other another
	i me my mine myself we us our ours you your yours he him his she her it its they them their
	am is are was were be been being do does did doing have has had having
	can could will would shall should may might must
	and or but nor so if then than because as while whether also too very just not no
	of to in on at by for with from into onto about over under up out off through
	what which who whom whose when where why how there here
	s t d m ll re ve don doesn didn isn aren
	please kindly thanks thank hi hello hey want wants need needs like help tell give let know
	的 了 是 在 和 我 你 请 吗 把 一 个
`)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		set[w] = true
	}
	return set
}
