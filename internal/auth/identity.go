package auth

import (
	"fmt"
	"slices"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// An identity holds a provider's claims about one person.
type identity map[string]any

// complete reports whether userinfo has nothing to add that Berth reads.
func (id identity) complete(cfg *config.OIDC) bool {
	return id[cfg.UsernameClaim] != nil && id[cfg.GroupsClaim] != nil && (cfg.UsernameClaim != "email" || id["email_verified"] != nil)
}

// emailRefused follows Kubernetes: the claim may be absent, and otherwise must be true. Some providers send a string.
func (id identity) emailRefused() bool {
	verified, sent := id["email_verified"]
	return sent && verified != true && verified != "true"
}

// overflowed reports whether the provider sent only a pointer to the groups, as Entra ID does past 200.
func (id identity) overflowed(groupsClaim string) bool {
	elsewhere, _ := id["_claim_names"].(map[string]any)
	return id[groupsClaim] == nil && elsewhere[groupsClaim] != nil
}

func (id identity) groups(cfg *config.OIDC) (groups []string) {
	claimed, many := id[cfg.GroupsClaim].([]any)
	if !many {
		claimed = []any{id[cfg.GroupsClaim]}
	}
	for _, value := range claimed {
		if group, _ := value.(string); config.IsName(group) && !config.IsReserved(*cfg.Prefix+group) {
			groups = append(groups, *cfg.Prefix+group)
		}
	}
	return groups
}

// caller maps the claims to a Kubernetes user and groups.
func (id identity) caller(cfg *config.OIDC) (k8s.Caller, error) {
	name, _ := id[cfg.UsernameClaim].(string)
	user := *cfg.Prefix + name
	switch {
	case !config.IsName(name):
		return k8s.Caller{}, problem.New(problem.Unauthorized, "The identity provider sent no usable %q claim. Check oidc.scopes and oidc.usernameClaim.", cfg.UsernameClaim)
	case cfg.UsernameClaim == "email" && id.emailRefused():
		return k8s.Caller{}, problem.New(problem.Unauthorized, "The identity provider has not verified your email address.")
	case config.IsReserved(user):
		return k8s.Caller{}, problem.New(problem.Unauthorized, "Kubernetes reserves names that start with \"system:\".")
	case id.overflowed(cfg.GroupsClaim):
		return k8s.Caller{}, problem.New(problem.Unauthorized,
			"%s is in too many groups for the identity provider to send them. An administrator can have it send only the groups that are assigned to Berth.", user)
	case len(cfg.AllowedGroups) > 0 && id[cfg.GroupsClaim] == nil:
		return k8s.Caller{}, problem.New(problem.Forbidden,
			"The identity provider named no group of %s. Ask an administrator to add you to one that may use Berth, or to check oidc.scopes and oidc.groupsClaim.", user)
	}
	return admit(k8s.Caller{User: user, Groups: id.groups(cfg)}, cfg)
}

// admit applies allowedGroups and actAs to someone whom the provider has vouched for.
func admit(caller k8s.Caller, cfg *config.OIDC) (k8s.Caller, error) {
	caller.ActAs = cfg.ActAs
	if len(cfg.AllowedGroups) == 0 {
		return caller, nil
	}
	claimed := caller.Groups
	caller.Groups = slices.DeleteFunc(cfg.ClusterGroups(), func(group string) bool { return !slices.Contains(claimed, group) })
	if len(caller.Groups) == 0 {
		return k8s.Caller{}, problem.New(problem.Forbidden, "%s is in no group that may use Berth. Ask an administrator to add you to one.", caller.User).
			Because(fmt.Errorf("oidc.allowedGroups has none of %.2000s", fmt.Sprint(claimed)))
	}
	return caller, nil
}
