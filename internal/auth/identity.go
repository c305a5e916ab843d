package auth

import (
	"strings"

	"berth/internal/config"
	"berth/internal/k8s"
	"berth/internal/problem"
)

// callerOf maps an ID token's claims to a Kubernetes user and groups.
func callerOf(identity map[string]any, cfg *config.OIDC) (k8s.Caller, error) {
	name, _ := identity[cfg.UsernameClaim].(string)
	if !config.IsName(name) {
		return k8s.Caller{}, problem.New(problem.Unauthorized, "The identity provider sent no usable %q claim. Check oidc.scopes and oidc.usernameClaim.", cfg.UsernameClaim)
	}
	// Some providers send the flag as a string.
	if verified := identity["email_verified"]; cfg.UsernameClaim == "email" && verified != true && verified != "true" {
		return k8s.Caller{}, problem.New(problem.Unauthorized, "The identity provider has not verified your email address.")
	}
	caller := k8s.Caller{User: *cfg.Prefix + name}
	if reserved(caller.User) {
		return k8s.Caller{}, problem.New(problem.Unauthorized, "Kubernetes reserves names that start with \"system:\".")
	}
	groups, many := identity[cfg.GroupsClaim].([]any)
	if !many {
		groups = []any{identity[cfg.GroupsClaim]}
	}
	for _, claimed := range groups {
		if group, _ := claimed.(string); config.IsName(group) && !reserved(*cfg.Prefix+group) {
			caller.Groups = append(caller.Groups, *cfg.Prefix+group)
		}
	}
	return caller, nil
}

// reserved keeps a provider from naming system:masters where the operator has turned the prefix off.
func reserved(name string) bool { return strings.HasPrefix(name, "system:") }
