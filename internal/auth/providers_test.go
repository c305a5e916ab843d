package auth

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"berth/internal/k8s"
	"berth/test/idp"
)

// recipe is the config that docs/providers.md gives under a heading, pointed at the mock.
func recipe(t *testing.T, provider *idp.Provider, heading string) string {
	t.Helper()
	found := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```yaml\n(oidc:.*?)```").FindSubmatch(must(os.ReadFile("../../docs/providers.md")))
	if found == nil {
		t.Fatalf("docs/providers.md has no recipe for %s", heading)
	}
	return regexp.MustCompile(`issuer: .*`).ReplaceAllLiteralString(string(found[1]), "issuer: "+provider.Issuer()) +
		fmt.Sprintf("  clientID: %q\n  clientSecret: %q\n  redirectURL: http://127.0.0.1/auth/oidc/callback\n", provider.ClientID, provider.ClientSecret)
}

func TestEachProvidersRecipeFitsItsClaims(t *testing.T) {
	const email, objectID = "ann@example.com", "0b1f6c52-7d3e-4a89-9c41-5e2a8d70f3b6"
	type claims = idp.Claims
	okta := claims{"email": email, "preferred_username": email, "ver": 1, "amr": []string{"pwd"}}
	entraUserinfo := claims{"name": "Ann"}
	for _, c := range []struct {
		provider, name    string
		idToken, userinfo claims
		// group is the one that reaches the cluster. With none, the refusal holds the words.
		group, words string
	}{
		{"Okta", "groups and email_verified are in userinfo alone",
			okta, claims{"email": email, "email_verified": true, "groups": []string{"Everyone", "platform"}}, "oidc:platform", ""},
		{"Okta", "userinfo says that the email is not verified",
			okta, claims{"email": email, "email_verified": false, "groups": []string{"platform"}}, "", "not verified"},
		{"Okta", "no groups claim is set up", okta, claims{"email_verified": true}, "", "oidc.groupsClaim"},
		{"Entra ID", "groups are object IDs, and there is no email_verified",
			claims{"preferred_username": email, "ver": "2.0", "groups": append(objectIDs(199), objectID)}, entraUserinfo, "oidc:" + objectID, ""},
		{"Entra ID", "past 200 groups there is only a pointer", claims{
			"preferred_username": email, "_claim_names": claims{"groups": "src1"}, "_claim_sources": claims{"src1": claims{"endpoint": "never-asked"}},
		}, entraUserinfo, "", "too many groups"},
		{"Google", "the Workspace domain stands for a group",
			claims{"email": email, "email_verified": true, "hd": "example.com"}, nil, "oidc:example.com", ""},
		{"Google", "a personal account has no domain, whatever its address",
			claims{"email": email, "email_verified": true}, claims{"email": email, "email_verified": true}, "", "named no group"},
		{"Keycloak", "groups are full paths",
			claims{"email": email, "email_verified": true, "typ": "ID", "groups": []string{"/platform", "/platform/oncall"}}, nil, "oidc:/platform", ""},
		{"Keycloak", "a subgroup of the same name is another group",
			claims{"email": email, "email_verified": true, "groups": []string{"/guests/platform"}}, nil, "", "in no group that may use Berth"},
		{"Keycloak", "a new account is not verified",
			claims{"email": email, "email_verified": false, "groups": []string{"/platform"}}, nil, "", "not verified"},
		{"Dex", "GitHub teams are ORG:TEAM",
			claims{"email": email, "email_verified": true, "groups": []string{"example:docs", "example:platform"}}, nil, "oidc:example:platform", ""},
	} {
		t.Run(c.provider+": "+c.name, func(t *testing.T) {
			provider := idp.Start(t)
			r := newRig(t, recipe(t, provider, c.provider))
			grant, err := r.signIn(provider, idp.Person{IDToken: c.idToken, Userinfo: c.userinfo})
			switch {
			case c.group == "":
				wantWords(t, err, c.words)
			case err != nil:
				t.Fatal(err)
			default:
				r.wantCaller(grant.Token, k8s.Caller{User: "oidc:" + email, ActAs: "berth-user", Groups: []string{c.group}})
			}
		})
	}
}
