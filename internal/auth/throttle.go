package auth

import (
	"context"
	"crypto/sha256"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"berth/internal/problem"
)

const (
	// RetryAfter is how long a client that is held back waits for one more attempt.
	RetryAfter = 12 * time.Second
	// A client may fail this often at one account, and at all of them, before it has to wait.
	// No limit is on an account alone: a stranger could then lock its owner out.
	failuresPerAccount = 5
	failuresPerClient  = 30
	trackedFailures    = 16384
)

// A throttle slows down clients whose sign-ins fail.
type throttle struct {
	// slots bounds the checks in flight, and so how far parallel guesses can overshoot a limit.
	slots    chan struct{}
	failures *lru.Cache[[sha256.Size]byte, *rate.Limiter]
}

func newThrottle(slots int) *throttle {
	return &throttle{slots: make(chan struct{}, slots), failures: must(lru.New[[sha256.Size]byte, *rate.Limiter](trackedFailures))}
}

// attempt runs one sign-in check, unless the client has failed too often, and grants its session.
func (s *Service) attempt(ctx context.Context, t *throttle, address, account string, check func() (Session, error)) (Grant, error) {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return Grant{}, problem.New(problem.TooManyRequests, "Too many sign-ins are under way. Try again in a moment.").Because(ctx.Err())
	}
	client := clientOf(address)
	// The client's own limit comes first, so that a client that is held back adds nothing to the table.
	overall := t.allowance(client, failuresPerClient, RetryAfter/3)
	if overall.TokensAt(s.now()) < 1 {
		return Grant{}, heldBack()
	}
	atAccount := t.allowance(client+" "+account, failuresPerAccount, RetryAfter)
	if atAccount.TokensAt(s.now()) < 1 {
		return Grant{}, heldBack()
	}
	session, err := check()
	if err != nil {
		overall.ReserveN(s.now(), 1)
		atAccount.ReserveN(s.now(), 1)
		return Grant{}, err
	}
	return s.grant(session)
}

func (t *throttle) allowance(name string, burst int, every time.Duration) *rate.Limiter {
	key := sha256.Sum256([]byte(name)) // of one size, however long a name the client sends
	fresh := rate.NewLimiter(rate.Every(every), burst)
	if known, found, _ := t.failures.PeekOrAdd(key, fresh); found {
		t.failures.Get(key) // marks it as recently used
		return known
	}
	return fresh
}

// clientOf counts an IPv6 /64 as one client, since one host commonly holds all of it.
func clientOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

func heldBack() error {
	return problem.New(problem.TooManyRequests, "Too many sign-ins have failed. Wait a minute and try again.")
}
