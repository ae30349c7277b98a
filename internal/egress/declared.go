package egress

import (
	"cmp"
	"net"
	"regexp"
	"strings"
)

var (
	hostVariable = regexp.MustCompile(`(?i)^(.*?)(HOSTS?|HOSTNAME|HOSTADDR|SERVERS?|ADDR|ADDRESS|ENDPOINT|DOMAIN)$`)
	urlParts     = regexp.MustCompile(`^(?:jdbc:)?([a-zA-Z][a-zA-Z0-9.-]*)(?:\+[\w+]+)?://([^/?#]*)[^?]*\??(.*)$`)
	dsnHost      = regexp.MustCompile(`(?i)(?:^|[\s;&])(?:host|hostaddr|server|data source)\s*=\s*['"]?(?:tcp:)?([^\s;&'"]+)`)
	dsnPort      = regexp.MustCompile(`(?i)(?:^|[\s;&])port\s*=\s*['"]?([\d,]+)`)
	commaPort    = regexp.MustCompile(`,(\d+)$`)

	usualPorts = map[string]string{
		"http": "80", "https": "443", "ws": "80", "wss": "443", "postgres": "5432", "postgresql": "5432",
		"mysql": "3306", "mariadb": "3306", "redis": "6379", "rediss": "6379", "mongodb": "27017",
		"amqp": "5672", "amqps": "5671",
	}
)

// declaredRules reads a manifest's egress entries, and the hosts that a skill's settings name.
func declaredRules(entries []string, settings map[string]string) (rules []rule) {
	add := func(entries []string) {
		for _, entry := range entries {
			// Most settings name no host. A range is for the operator alone to give.
			if r, err := parseRule(entry); err == nil && !strings.Contains(entry, "/") {
				rules = append(rules, r)
			}
		}
	}
	add(entries)
	for name := range settings {
		add(hostsIn(name, settings))
	}
	return rules
}

func hostsIn(name string, settings map[string]string) []string {
	value := strings.TrimSpace(settings[name])
	if parts := urlParts.FindStringSubmatch(value); parts != nil {
		hosts, query := parts[2][strings.LastIndex(parts[2], "@")+1:], parts[3]
		scheme := strings.ToLower(parts[1])
		if !strings.HasPrefix(scheme, "postgres") && !strings.HasPrefix(scheme, "mysql") {
			query = "" // Only a database's URL says where to connect in its query.
		}
		hosts, _, _ = strings.Cut(hosts, ";")
		return withPorts(cmp.Or(submatch(dsnHost, query), hosts), cmp.Or(submatch(dsnPort, query), usualPorts[scheme]))
	}
	var found []string
	for _, match := range dsnHost.FindAllStringSubmatch(value, -1) {
		found = append(found, withPorts(commaPort.ReplaceAllString(match[1], ":$1"), submatch(dsnPort, value))...)
	}
	if found != nil {
		return found
	}
	if parts := hostVariable.FindStringSubmatch(name); parts != nil {
		return withPorts(value, cmp.Or(settings[parts[1]+"PORT"], settings[parts[1]+"port"]))
	}
	for entry := range strings.SplitSeq(value, ",") {
		if _, _, err := net.SplitHostPort(entry); err == nil {
			found = append(found, strings.TrimSpace(entry))
		}
	}
	return found
}

// withPorts gives a port to each host in a list that has none. One port serves for all of them.
func withPorts(hostList, portList string) []string {
	hosts, ports := strings.Split(hostList, ","), strings.Split(portList, ",")
	for i, host := range hosts {
		hosts[i] = strings.TrimSpace(host)
		port := strings.TrimSpace(ports[min(i, len(ports)-1)])
		if _, _, err := net.SplitHostPort(hosts[i]); err != nil && port != "" {
			hosts[i] = net.JoinHostPort(strings.Trim(hosts[i], "[]"), port)
		}
	}
	return hosts
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
