package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

const (
	managers    = "owner maintainer"
	teamPeople  = managers + " member"
	teamReaders = teamPeople + " finance auditor curator"
	everyPerson = teamReaders + " outsider"
	everyone    = everyPerson + " agent"
)

type routeTable map[string]struct {
	roles string
	body  any
}

// whoMay lists every route with the roles, besides administrators, that are let in. The team
// roles are those of the team that the path names, which also owns the skill.
var whoMay = joined(whoMayMarket, whoMayRoles, whoMaySignOn, whoMayAccounts, whoMayAudit, whoMayPrivacy, whoMayAdoption)

func joined(tables ...routeTable) routeTable {
	all := routeTable{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

var whoMayMarket = routeTable{
	"GET /me":                                            {everyone, nil},
	"GET /notifications":                                 {everyPerson, nil},
	"GET /notifications/unread":                          {everyPerson, nil},
	"PATCH /notifications/{id}":                          {everyPerson, st.Object{"read": true}},
	"POST /notifications/read":                           {everyPerson, nil},
	"POST /notifications/{id}/read":                      {everyPerson, nil},
	"GET /users":                                         {"auditor", nil},
	"POST /users":                                        {"", st.Object{"email": "new@example.com", "name": "New"}},
	"PUT /users/{email}/role":                            {"", st.Object{"role": ""}},
	"POST /users/{email}/password-links":                 {"", nil},
	"GET /users/{email}/tokens":                          {"member", nil},
	"POST /users/{email}/tokens":                         {"member", st.Object{"name": "t"}},
	"DELETE /users/{email}/tokens/{id}":                  {"member", nil},
	"GET /teams":                                         {everyone, nil},
	"POST /teams":                                        {"", st.Object{"slug": "new", "name": "New"}},
	"GET /teams/{team}":                                  {teamReaders, nil},
	"GET /teams/{team}/members":                          {teamReaders, nil},
	"PUT /teams/{team}/members/{email}":                  {"owner", st.Object{"role": "member"}},
	"DELETE /teams/{team}/members/{email}":               {"owner", nil},
	"GET /teams/{team}/invitations":                      {"owner", nil},
	"POST /teams/{team}/invitations":                     {"owner", st.Object{"role": "member"}},
	"DELETE /teams/{team}/invitations/{id}":              {"owner", nil},
	"GET /teams/{team}/agents":                           {teamReaders, nil},
	"POST /teams/{team}/agents":                          {managers, st.Object{"name": "a"}},
	"PATCH /teams/{team}/agents/{id}":                    {managers, st.Object{}},
	"DELETE /teams/{team}/agents/{id}":                   {managers, nil},
	"GET /teams/{team}/feed-tokens":                      {teamReaders, nil},
	"POST /teams/{team}/feed-tokens":                     {managers, st.Object{"name": "f"}},
	"DELETE /teams/{team}/feed-tokens/{id}":              {managers, nil},
	"POST /tools/select":                                 {everyone, st.Object{"task": "echo"}},
	"GET /settings/selection":                            {everyone, nil},
	"PUT /settings/selection":                            {"", st.Object{"match": 40, "health": 35, "priority": 25}},
	"GET /teams/{team}/packs":                            {teamReaders, nil},
	"POST /teams/{team}/packs":                           {managers, st.Object{"name": "p"}},
	"GET /teams/{team}/packs/{id}":                       {teamReaders, nil},
	"PATCH /teams/{team}/packs/{id}":                     {managers, st.Object{}},
	"DELETE /teams/{team}/packs/{id}":                    {managers, nil},
	"GET /teams/{team}/secrets":                          {managers, nil},
	"PUT /teams/{team}/secrets/{name}":                   {managers, st.Object{"value": "v"}},
	"DELETE /teams/{team}/secrets/{name}":                {managers, nil},
	"GET /secrets/keys":                                  {"", nil},
	"POST /secrets/rotate":                               {"", nil},
	"GET /folders":                                       {"", nil},
	"PUT /skills/{name}/folders/{folder}":                {"", st.Object{"path": "nowhere"}},
	"DELETE /skills/{name}/folders/{folder}":             {"", nil},
	"POST /teams/{team}/skills":                          {managers, st.Form{"spec": "x"}},
	"POST /skills/register":                              {managers, st.Form{"spec": "x", "team": "maker"}},
	"POST /skills/{name}/versions/{version}/promote":     {managers, nil},
	"GET /skills/{name}/rollout":                         {everyone, nil},
	"GET /skills/{name}/release-events":                  {everyone, nil},
	"GET /skills/{name}/versions/{version}/shadow":       {managers, nil},
	"PUT /skills/{name}/versions/{version}/shadow":       {managers, nil},
	"DELETE /skills/{name}/versions/{version}/shadow":    {managers, nil},
	"GET /skills/{name}/versions/{version}/sunset":       {managers, nil},
	"PUT /skills/{name}/versions/{version}/sunset":       {managers, st.Object{"date": "2999-01-01"}},
	"POST /skills/{name}/rollback":                       {managers, nil},
	"POST /teams/{team}/skills/validate":                 {managers, st.Form{"spec": "x"}},
	"POST /skills/{name}/draft/publish":                  {managers, nil},
	"DELETE /skills/{name}/draft":                        {managers, nil},
	"PUT /skills/{name}/versions/{version}/status":       {managers, st.Object{"status": "active"}},
	"POST /skills/{name}/versions/{version}/load-test":   {managers, nil},
	"GET /skills/{name}/versions/{version}/bundle":       {teamPeople + " curator", nil},
	"POST /skills/{name}/disable":                        {managers, nil},
	"POST /skills/{name}/enable":                         {managers, nil},
	"POST /skills/{name}/terminate-active-runs":          {managers, nil},
	"GET /skills/{name}/breaker-events":                  {everyone, nil},
	"GET /skills/{name}/health":                          {everyone, nil},
	"GET /skills/{name}/health/timeline":                 {everyone, nil},
	"GET /skills/{name}/health/failures":                 {everyone, nil},
	"GET /health":                                        {everyone, nil},
	"GET /health/dependencies":                           {everyone, nil},
	"GET /alerts":                                        {everyone, nil},
	"POST /skills/{name}/alerts/{id}/acknowledge":        {managers, nil},
	"PUT /skills/{name}/alerts/{id}/mute":                {managers, st.Object{"minutes": 1}},
	"DELETE /skills/{name}/alerts/{id}/mute":             {managers, nil},
	"GET /skills/{name}/alert-rules":                     {teamPeople + " auditor curator", nil},
	"PATCH /skills/{name}/alert-rules":                   {managers, st.Object{}},
	"GET /skills/{name}/availability":                    {everyone, nil},
	"GET /skills/{name}/overrides":                       {teamReaders, nil},
	"PATCH /skills/{name}/overrides":                     {managers, st.Object{"overrides": st.Object{}}},
	"GET /skills/{name}/suggestions":                     {managers, nil},
	"POST /skills/{name}/suggestions/{kind}/apply":       {managers, nil},
	"GET /skills/{name}/diff":                            {everyone, nil},
	"GET /skills/{name}/reviews":                         {everyone, nil},
	"PUT /skills/{name}/review":                          {"", st.Object{"stars": 5}},
	"DELETE /skills/{name}/review":                       {everyone, nil},
	"PUT /skills/{name}/reviews/{id}/answer":             {managers, st.Object{"answer": "a"}},
	"POST /skills/{name}/reviews/{id}/hide":              {"curator", st.Object{"reason": "r"}},
	"POST /skills/{name}/reviews/{id}/unhide":            {"curator", nil},
	"POST /skills/{name}/handover":                       {managers, st.Object{}},
	"POST /skills/{name}/handover/accept":                {managers, nil},
	"DELETE /skills/{name}/handover":                     {managers, nil},
	"POST /skills/{name}/curation":                       {"curator", st.Object{"decision": "approve", "version": "1.0.0"}},
	"GET /curation/queue":                                {"curator", nil},
	"GET /curation/waivers":                              {"curator", nil},
	"POST /curation/waivers":                             {"curator", st.Object{"team": "maker", "skill": "a", "reason": "r"}},
	"DELETE /curation/waivers/{id}":                      {"curator", nil},
	"GET /settings/catalogue":                            {everyone, nil},
	"PUT /settings/catalogue":                            {"", st.Object{"require_review": false}},
	"GET /demand":                                        {managers + " curator outsider", nil},
	"GET /skills":                                        {everyone, nil},
	"GET /skills/{name}":                                 {everyone, nil},
	"GET /skills/{name}/openapi.json":                    {everyone, nil},
	"POST /skills/{name}/invoke":                         {teamPeople + " agent", st.Object{}},
	"GET /skills/{name}/subscribers":                     {teamReaders, nil},
	"POST /skills/{name}/subscribers/{id}/{decision}":    {managers, nil},
	"GET /teams/{team}/subscriptions":                    {teamReaders, nil},
	"POST /teams/{team}/subscriptions":                   {managers, st.Object{"skill": "echo"}},
	"GET /teams/{team}/subscriptions/{id}":               {teamReaders, nil},
	"PATCH /teams/{team}/subscriptions/{id}":             {managers, st.Object{}},
	"POST /teams/{team}/subscriptions/{id}/accept":       {managers, nil},
	"GET /skills/{name}/access":                          {teamReaders, nil},
	"PATCH /skills/{name}/access":                        {managers, st.Object{}},
	"DELETE /teams/{team}/subscriptions/{id}":            {managers, nil},
	"POST /teams/{team}/grants":                          {"finance", st.Object{"amount": "1", "memo": "m"}},
	"GET /budgets":                                       {teamPeople + " finance auditor outsider", nil},
	"GET /cost-centres":                                  {teamPeople + " finance auditor outsider", nil},
	"GET /budget-requests":                               {teamPeople + " finance auditor outsider", nil},
	"GET /teams/{team}/budget":                           {teamPeople + " finance auditor", nil},
	"GET /teams/{team}/caps":                             {teamPeople + " finance auditor", nil},
	"GET /reports":                                       {everyPerson, nil},
	"GET /reports/{id}":                                  {everyone, nil},
	"GET /report-schedules":                              {"finance auditor curator", nil},
	"PATCH /report-schedules/{cadence}":                  {"", st.Object{}},
	"POST /report-schedules/{cadence}/send":              {"", nil},
	"GET /teams/{team}/report-schedules":                 {teamReaders, nil},
	"PATCH /teams/{team}/report-schedules/{cadence}":     {managers, st.Object{}},
	"POST /teams/{team}/report-schedules/{cadence}/send": {managers, nil},
	"PATCH /teams/{team}/budget":                         {"finance", st.Object{}},
	"PUT /teams/{team}/cost-centre":                      {"finance", st.Object{"cost_centre": "A"}},
	"POST /teams/{team}/budget-requests":                 {managers, st.Object{"amount": "1", "reason": "r"}},
	"DELETE /teams/{team}/budget-requests/{id}":          {managers, nil},
	"POST /teams/{team}/budget-requests/{id}/approve":    {"finance", nil},
	"POST /teams/{team}/budget-requests/{id}/decline":    {"finance", nil},
	"PUT /teams/{team}/agents/{id}/cap":                  {managers, st.Object{"monthly_cap": "1"}},
	"DELETE /teams/{team}/agents/{id}/cap":               {managers, nil},
	"PUT /teams/{team}/subscriptions/{id}/cap":           {managers, st.Object{"monthly_cap": "1"}},
	"DELETE /teams/{team}/subscriptions/{id}/cap":        {managers, nil},
	"POST /budget-imports":                               {"finance", st.Form{"file": "x"}},
	"GET /budget-imports/template":                       {"finance", nil},
	"GET /budget-imports/{id}":                           {"finance", nil},
	"POST /budget-imports/{id}/apply":                    {"finance", nil},
	"GET /teams/{team}/balance":                          {teamPeople + " finance auditor", nil},
	"GET /billing/export":                                {teamPeople + " finance auditor outsider", nil},
	"GET /billing/export-schedules":                      {"finance auditor", nil},
	"POST /billing/export-schedules":                     {"finance", st.Object{"format": "csv"}},
	"DELETE /billing/export-schedules/{id}":              {"finance", nil},
	"GET /billing/export-files":                          {"finance auditor", nil},
	"GET /billing/export-files/{id}":                     {"finance auditor", nil},
	"GET /billing/journal-accounts":                      {"finance auditor", nil},
	"PUT /billing/journal-accounts":                      {"finance", st.Object{"expense": "1", "revenue": "2", "adjustments": "3"}},
	"GET /billing/teams":                                 {teamPeople + " finance auditor outsider", nil},
	"GET /billing/debts":                                 {teamPeople + " finance auditor outsider", nil},
	"GET /billing/by-cost-centre":                        {teamPeople + " finance auditor outsider", nil},
	"GET /billing/ledger":                                {teamPeople + " finance auditor outsider", nil},
	"GET /teams/{team}/spending":                         {teamPeople + " finance auditor", nil},
	"GET /teams/{team}/earnings":                         {teamPeople + " finance auditor", nil},
	"GET /teams/{team}/ledger":                           {teamPeople + " finance auditor", nil},
	"GET /calls":                                         {everyone, nil},
	"GET /calls/{id}":                                    {everyone, nil},
	"POST /calls/{id}/refund":                            {"finance", st.Object{"reason": "r"}},
	"GET /skills/{name}/refunds/preview":                 {"finance", nil},
	"POST /skills/{name}/refunds":                        {"finance", st.Object{"since": "2026-01-01", "until": "2026-01-02", "reason": "r"}},
	"POST /teams/{team}/adjustments":                     {"finance", st.Object{"direction": "down", "amount": "1", "reason": "r"}},
	"GET /billing/corrections":                           {"finance auditor", nil},
	"GET /billing/months":                                {"finance auditor", nil},
	"GET /billing/months/{month}/statements":             {"finance auditor", nil},
	"POST /billing/months/{month}/close":                 {"finance", nil},
	"GET /teams/{team}/statements":                       {teamPeople + " finance auditor", nil},
	"GET /teams/{team}/statements/{month}":               {teamPeople + " finance auditor", nil},
	"GET /ledger/last-check":                             {"finance auditor", nil},
	"GET /ledger/verify":                                 {"finance auditor", nil},
	"GET /audit":                                         {"auditor", nil},
	"GET /notifications/mail":                            {everyPerson, nil},
	"PUT /notifications/mail":                            {everyPerson, st.Object{"topics": []string{}}},
	"GET /teams/{team}/webhooks":                         {managers, nil},
	"POST /teams/{team}/webhooks":                        {managers, st.Object{}},
	"PATCH /teams/{team}/webhooks/{id}":                  {managers, st.Object{}},
	"DELETE /teams/{team}/webhooks/{id}":                 {managers, nil},
	"POST /teams/{team}/webhooks/{id}/test":              {managers, nil},
	"GET /teams/{team}/webhooks/{id}/deliveries":         {managers, nil},
	"GET /jobs":                     {"auditor", nil},
	"GET /jobs/failing":             {"auditor", nil},
	"POST /jobs/failing/{id}/retry": {"", nil},
}

func documentedRoutes(t *testing.T, server *st.Server) (routes []string) {
	response, err := server.HTTP.Get(server.URL + "/openapi.json")
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	var document struct{ Paths map[string]map[string]any }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&document))
	for path, methods := range document.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/api/v1"))
		}
	}
	slices.Sort(routes)
	return routes
}

func TestEachRouteLetsInJustItsRoles(t *testing.T) {
	admin := st.Start(t)
	admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1").Invoke("echo", st.Object{}).Want(http.StatusOK)
	admin.Team("elsewhere")
	callers := map[string]*st.Client{"admin": admin.Client, "agent": admin.Agent("maker"), "outsider": admin.Member("elsewhere", "owner")}
	for role := range strings.FieldsSeq(teamPeople) {
		callers[role] = admin.Member("maker", role)
	}
	for _, role := range []string{"finance", "auditor", "curator"} {
		callers[role] = admin.Person(role+"@example.com", role)
	}
	fill := strings.NewReplacer("{email}/deactivate", "nobody@maker.example/deactivate", "{key_id}", "999", "{team}", "maker", "{name}", "echo", "{version}", "1.0.0", "{email}", "member@maker.example", "{id}", "999", "{cadence}", "daily", "{decision}", "approve")

	for _, route := range documentedRoutes(t, admin) {
		rule, listed := whoMay[route]
		require.True(t, listed, "%s is not in the table of who may", route)
		method, path, _ := strings.Cut(fill.Replace(route), " ")
		admin.As("").Do(method, path, rule.body).WantError(http.StatusUnauthorized, "UNAUTHENTICATED")
		for role, caller := range callers {
			reply := caller.Do(method, path, rule.body)
			allowed := role == "admin" || slices.Contains(strings.Fields(rule.roles), role)
			require.Equal(t, allowed, reply.Status != http.StatusForbidden, "%s as %s: %s", route, role, reply.Body)
			require.Less(t, reply.Status, http.StatusInternalServerError, "%s as %s: %s", route, role, reply.Body)
		}
		admin.Post("/teams/maker/restore", nil).Want(http.StatusOK)
		admin.Do(http.MethodPut, "/teams/maker/members/member@maker.example", st.Object{"role": "member"}).Want(http.StatusOK)
	}
}
