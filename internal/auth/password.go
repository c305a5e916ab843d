package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"berth/internal/k8s"
	"berth/internal/problem"
)

const (
	hashCost = 12
	// bcrypt reads no further.
	maxPasswordBytes = 72
)

// HashPassword makes the passwordHash of a user in the config file.
func HashPassword(password string) (string, error) {
	if password == "" {
		return "", errors.New("the password is empty")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), hashCost)
	if err != nil {
		return "", fmt.Errorf("hash the password: %w", err)
	}
	return string(hash), nil
}

// SignInWithPassword signs in a user of the config file. Failures count against the client's address.
func (s *Service) SignInWithPassword(ctx context.Context, address, username, password string) (Grant, error) {
	username = strings.TrimSpace(username)
	return s.attempt(ctx, s.local, address, username, func() (Session, error) {
		cfg := s.config.Current()
		user, listed := cfg.User(username)
		if !listed && len(cfg.Users) > 0 {
			user = cfg.Users[0] // so that an unknown name takes as long to refuse as a wrong password
		}
		wrong := bcrypt.CompareHashAndPassword([]byte(user.PasswordHash), []byte(password)) != nil
		if wrong || !listed || len(password) > maxPasswordBytes {
			return Session{}, problem.New(problem.Unauthorized, "The user name or the password is wrong.")
		}
		return Session{Caller: k8s.Caller{User: user.Name}, Source: FromPassword, passwordStamp: s.keys.stamp(user.PasswordHash)}, nil
	})
}

// asConfigured gives a password user the groups that they have now, if they are still a user.
func (s *Service) asConfigured(session *Session) (*Session, error) {
	user, listed := s.config.Current().User(session.Caller.User)
	if !listed || s.keys.stamp(user.PasswordHash) != session.passwordStamp {
		return nil, problem.New(problem.Unauthorized, "This account was removed, or its password has changed. Sign in again.")
	}
	current := *session
	current.Caller.Groups = user.Groups
	return &current, nil
}
