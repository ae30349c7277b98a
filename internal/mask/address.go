package mask

import "strings"

func isLocal(c byte) bool  { return isWord(c) || strings.IndexByte("._%+-", c) >= 0 }
func isDomain(c byte) bool { return isWord(c) || c == '-' || c == '.' }

// address hides the mail address around an @.
func (s *scanner) address(at int) {
	from := s.spanBack(at, isLocal)
	// An apostrophe within a name, as in o'brien.
	if s.at(from-1) == '\'' && isLetter(s.at(from-2)) {
		from = s.spanBack(from-1, isLocal)
	}
	if from == at {
		from = s.spanBack(at, isHan)
	}
	in := isDomain
	if isHan(s.at(at + 1)) {
		in = func(c byte) bool { return isHan(c) || isDomain(c) }
	}
	domain := strings.TrimRight(s.text[at+1:s.span(at+1, in)], ".-")
	to := at + 1 + len(domain)
	// A name with a version, such as lodash@4.17.21, has no letters after its last dot.
	dot := strings.LastIndexByte(domain, '.')
	whole := dot > 0 && !isDigit(domain[dot+1])
	cut := s.cutAt(to) || s.at(to) == '.' && s.cutAt(to+1) || to == len(s.text) && dot < 0 && !isDigit(s.at(at+1))
	// A number before the @ may be hidden already.
	if (from < at || s.done == at && at > 0) && (whole || cut) {
		s.hide(from, to, Address)
	}
}
