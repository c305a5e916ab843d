package auth

import (
	"context"
	"strings"

	"berth/internal/k8s"
	"berth/internal/problem"
)

// SignInWithToken signs in the holder of a Kubernetes token, for that cluster alone.
// The client is a stranger so far, and so is not told which clusters exist or where they are.
func (s *Service) SignInWithToken(ctx context.Context, address, cluster, token string) (Grant, error) {
	token = strings.Join(strings.Fields(strings.TrimPrefix(strings.TrimSpace(token), "Bearer ")), "") // as pasted from a terminal
	return s.attempt(ctx, s.remote, address, cluster, func() (Session, error) {
		refusal := problem.New(problem.Unauthorized, "No cluster of that name accepts this token. Check the name, and that the token has not expired.")
		if token == "" {
			return Session{}, refusal
		}
		user, groups, err := s.whoami(ctx, cluster, token)
		if problem.Is(err, problem.ClusterUnavailable) {
			return Session{}, problem.New(problem.ClusterUnavailable, "The cluster could not be asked about this token. Try again later.").Because(err)
		}
		if err != nil || user == "system:anonymous" {
			return Session{}, refusal.Because(err)
		}
		return Session{Caller: k8s.Caller{User: user, Groups: groups, Token: token, Cluster: cluster}, Source: FromKubernetes}, nil
	})
}
