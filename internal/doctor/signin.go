package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"berth/internal/auth"
	"berth/internal/config"
	"berth/internal/k8s"
)

// Users are those whom a config has Berth impersonate. With oidc.actAs, one member of every allowed group stands for all.
func Users(cfg *config.Config) []k8s.Caller {
	var users []k8s.Caller
	for _, user := range cfg.Users {
		users = append(users, k8s.Caller{User: user.Name, Groups: user.Groups})
	}
	if cfg.OIDC != nil && cfg.OIDC.ActAs != "" {
		users = append(users, k8s.Caller{User: stranger, ActAs: cfg.OIDC.ActAs, Groups: cfg.OIDC.ClusterGroups()})
	}
	return users
}

// ExamineSignIn checks the identity provider, and that a new colleague would need no change.
func ExamineSignIn(ctx context.Context, cfg *config.OIDC) *Report {
	r := &Report{Title: "sign-in"}
	switch answered, err := auth.CheckProvider(ctx, cfg); {
	case err == nil:
		r.add(OK, "the provider answers at %s", cfg.Issuer)
	case answered:
		r.add(Fail, "oidc.issuer is not the provider's issuer: %.300q", err.Error())
	default:
		r.add(Note, "the provider does not answer from here: %s", err)
	}
	if len(cfg.AllowedGroups) > 0 {
		r.add(OK, "members of %s may sign in", strings.Join(cfg.AllowedGroups, ", "))
	} else {
		r.add(Note, "without oidc.allowedGroups everyone at the provider may sign in, and Berth must be able to impersonate each of their groups")
	}
	if cfg.ActAs == "" {
		r.add(Note, "without oidc.actAs Berth must be able to impersonate each person; check one with --user NAME")
	}
	return r
}

// checkSharedUser looks for rights that are bound to the user whom everyone acts as, and so to no group.
func (r *Report) checkSharedUser(ctx context.Context, c *k8s.Cluster, user k8s.Caller, workloads []k8s.Resource) error {
	if user.ActAs == "" {
		return nil
	}
	user.Groups = nil
	allowed, err := c.CanEach(ctx, user, rightsOn(workloads, "list", "patch"))
	if slices.Contains(allowed, true) {
		r.add(Note, "%s has rights on workloads without any group, so everyone who signs in has them", user.ActAs)
	}
	return err
}

func describeUser(user k8s.Caller) string {
	if user.ActAs == "" {
		return user.User
	}
	return fmt.Sprintf("%s, with %s", user.ActAs, strings.Join(append(slices.Clone(user.Groups), "the extra "+k8s.UserExtra), ", "))
}
