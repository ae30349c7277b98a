package mask

import (
	"slices"
	"strings"
)

var (
	// keyPrefixes begin the keys of well-known services, and Skillyard's own.
	keyPrefixes = []string{
		"sk-", "sk_", "rk_live_", "whsec_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xapp-",
		"hf_", "npm_", "pypi-", "AKIA", "ASIA", "AIza", "LTAI", "ya29.", "eyJ", "sys_", "syt_", "syk_",
	}
	// A field's name ends in one of these, whatever its case, dashes and underscores.
	secretNames = []string{
		"password", "passwords", "passwordhash", "passwd", "pwd", "passphrase", "passcode", "secret", "secrets", "token", "apikey", "apikeys",
		"accesskey", "secretkey", "privatekey", "signingkey", "encryptionkey", "authorization", "cookie", "credential", "credentials", "cvv", "cvc",
	}
	numberNames = []string{
		"phone", "phones", "phonenumber", "phoneno", "mobile", "mobilenumber", "fax", "ssn", "socialsecuritynumber", "nationalid", "idcard", "idnumber", "taxid",
		"passport", "passportno", "passportnumber", "cardnumber", "cardno", "creditcard", "aadhaar", "iban",
	}
)

func isName(c byte) bool  { return isWord(c) || c == '_' || c == '-' }
func isToken(c byte) bool { return isName(c) || strings.IndexByte(".~+/=", c) >= 0 }

// secretByShape hides a key that begins with the word from at to end, or follows it.
func (s *scanner) secretByShape(at, end int) bool {
	const fewest, fewestIfCut = 16, 8
	word, next := s.text[at:end], s.at(end)
	switch {
	case next == ' ' && (word == "Bearer" || word == "bearer"):
		at = end + 1
	case next != '_' && next != '-' && next != '.' && len(word) < fewestIfCut:
		return false
	case !slices.ContainsFunc(keyPrefixes, func(prefix string) bool { return prefix[0] == word[0] && strings.HasPrefix(s.text[at:], prefix) }):
		return false
	}
	key := strings.TrimRight(s.text[at:s.span(at, isToken)], ".")
	// Words with dashes between them have neither digits nor capitals.
	if len(key) < fewestIfCut || len(key) < fewest && !s.cutAt(at+len(key)) ||
		!strings.ContainsFunc(key[1:], func(r rune) bool { return isDigit(byte(r)) || isUpper(byte(r)) }) {
		return false
	}
	s.hide(at, at+len(key), Hidden)
	return true
}

func (s *scanner) privateKey(at int) {
	const begin, end = "-----BEGIN ", "PRIVATE KEY-----"
	if !strings.HasPrefix(s.text[at:], begin) {
		return
	}
	head, _, found := strings.Cut(s.text[at:min(at+64, len(s.text))], end)
	if !found {
		return
	}
	body := at + len(head) + len(end)
	if length := strings.Index(s.text[body:], end); length >= 0 {
		s.hide(at, body+length+len(end), Hidden)
	} else {
		s.hide(at, len(s.text), Hidden)
	}
}

// namedValue hides what follows a colon or an equals sign, if the name before it says so.
func (s *scanner) namedValue(at int) {
	if strings.HasPrefix(s.text[at:], "://") {
		s.urlPassword(at + len("://"))
		return
	}
	nameEnd := s.spanBack(at, isSpace)
	quoted := isQuote(s.at(nameEnd - 1))
	if quoted {
		nameEnd--
	}
	label := s.labelFor(nameEnd)
	if label == "" {
		return
	}
	from := s.span(at+1, isSpace)
	to := s.valueEnd(from, label)
	if value := s.text[from:to]; value == "" || value == "null" || value == "true" || value == "false" || !quoted && value == Hidden ||
		label == Number && countDigits(value) < fewestCut {
		return
	}
	if isQuote(s.at(from)) {
		if from++; from == to {
			return
		}
	} else if quoted {
		quote := s.source[s.offset(nameEnd):s.offset(nameEnd+1)]
		label = quote + label + quote
	}
	s.hide(from, to, label)
}

// labelFor is empty unless the name that ends there is a secret's or a personal number's.
func (s *scanner) labelFor(end int) string {
	if s.at(end-2) == hanSecret && s.at(end-1) == han {
		return Hidden
	}
	start := s.spanBack(end, isName)
	// After a slash it is a path that an error is about.
	if end-start < 3 || s.at(start-1) == '/' {
		return ""
	}
	var buffer [32]byte
	name := buffer[:0]
	for i := max(start, end-len(buffer)); i < end; i++ {
		if isWord(s.text[i]) {
			name = append(name, s.text[i]|0x20)
		}
	}
	endsIn := func(suffix string) bool {
		return len(name) >= len(suffix) && name[len(name)-1] == suffix[len(suffix)-1] && string(name[len(name)-len(suffix):]) == suffix
	}
	switch {
	case slices.ContainsFunc(secretNames, endsIn) || string(name) == "pin":
		return Hidden
	case slices.ContainsFunc(numberNames, endsIn) || string(name) == "tel":
		return Number
	}
	return ""
}

// valueEnd leaves a closing quote outside the value.
func (s *scanner) valueEnd(from int, label string) int {
	switch c := s.at(from); {
	case isQuote(c):
		return s.closingQuote(from)
	case c == '{' || c == '[':
		return s.closingBracket(from)
	case label == Number && !isLetter(c):
		end := s.span(from, func(c byte) bool { return isDigit(c) || strings.IndexByte(" +-.()Xx", c) >= 0 })
		return from + len(strings.TrimRight(s.text[from:end], " .(-"))
	}
	isBare := func(c byte) bool { return c > ' ' && c != ellipsis && strings.IndexByte(`,;&"}`, c) < 0 }
	end := s.span(from, isBare)
	if scheme := s.text[from:end]; s.at(end) == ' ' && (scheme == "Bearer" || scheme == "Basic" || scheme == "Token") {
		return s.span(end+1, isBare)
	}
	return end
}

// closingQuote finds the quote that is escaped as deeply as the one at open, or else the end of the text.
func (s *scanner) closingQuote(open int) int {
	backslashes := func(at int) int { return s.offset(at+1) - s.offset(at) - 1 }
	depth := backslashes(open)
	for at := open + 1; at < len(s.text); at++ {
		if s.text[at] == s.text[open] && backslashes(at)%(2*depth+2) <= depth {
			return at
		}
	}
	return len(s.text)
}

func (s *scanner) closingBracket(open int) int {
	depth := 0
	for at := open; at < len(s.text); at++ {
		switch s.text[at] {
		case '"', '\'':
			at = s.closingQuote(at)
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(s.text)
}

// urlPassword hides the name and password before a URL's host.
func (s *scanner) urlPassword(from int) {
	authority := s.text[from:s.span(from, func(c byte) bool { return c > ' ' && strings.IndexByte(`/"?,`, c) < 0 })]
	if at := strings.LastIndexByte(authority, '@'); at > 0 {
		s.hide(from, from+at, Hidden)
		s.hide(from+at, from+at+1, "@")
	}
}

func countDigits(text string) (n int) {
	for i := range len(text) {
		if isDigit(text[i]) {
			n++
		}
	}
	return n
}
