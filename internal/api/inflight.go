package api

import (
	"bytes"
	"io"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"berth/internal/problem"
	"berth/internal/quota"
)

// This file caps what requests hold at once. A caller's share has room for the costliest body that is allowed.

var (
	bodyLimit   = quota.Limit{PerCaller: 32 << 20, Total: 128 << 20}
	signInLimit = quota.Limit{PerCaller: 32 << 20, Total: 32 << 20}
	streamLimit = quota.Limit{PerCaller: 128, Total: 2048}
	// Each snapshot lists the whole cluster from its API server.
	snapshotLimit = quota.Limit{PerCaller: 2, Total: 4}
)

const (
	// smallBody costs less than its connection, and is not counted. Ordinary edits and sign-ins are therefore never refused.
	smallBody = 16 << 10
	// tokenCost is about how many bytes one JSON token of a rule takes when it is decoded.
	tokenCost = 48
)

type bodyKey struct{}

// A meteredBody counts bytes as they arrive, so a slow sender holds only what it has sent.
type meteredBody struct {
	io.Reader
	bodies, signIns *quota.Counter
	claim           *quota.Claim
}

// meterBody has a large body counted until its request is answered.
func (s *Server) meterBody(c *gin.Context) {
	if size := c.Request.ContentLength; size < 0 || size > smallBody {
		body := &meteredBody{bodies: &s.bodies, signIns: &s.signIns}
		c.Set(bodyKey{}, body)
		defer body.release()
		c.Next()
	}
}

// metered returns nil for a small body.
func metered(c *gin.Context) *meteredBody {
	value, _ := c.Get(bodyKey{})
	body, _ := value.(*meteredBody)
	return body
}

func (b *meteredBody) readAll(c *gin.Context, from io.Reader) ([]byte, error) {
	// Anyone can call the routes that sign in, so they must not draw on what signed-in callers need.
	if _, signedIn := c.Get(sessionKey{}); signedIn {
		b.claim = b.bodies.Claim(bodyLimit, callerOf(c).Name())
	} else {
		b.claim = b.signIns.Claim(signInLimit, "")
	}
	// A body of unknown length may yet be a small one.
	start, err := io.ReadAll(io.LimitReader(from, smallBody+1))
	if err != nil || len(start) <= smallBody {
		return start, err
	}
	b.Reader = io.MultiReader(bytes.NewReader(start), from)
	return io.ReadAll(b)
}

// countRules claims what a body of edits will take once it is decoded.
func (b *meteredBody) countRules(body []byte) error {
	if b == nil || len(body) <= smallBody {
		return nil
	}
	size, tokens := measureUntyped(trimmed(body))
	if size > maxBody {
		return problem.New(problem.TooLarge, "apart from its targets, the body is over %d MiB; send the change in parts", maxBody>>20)
	}
	return b.grow(tokens * tokenCost)
}

func (b *meteredBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if refusal := b.grow(int64(n)); refusal != nil {
		return 0, refusal
	}
	return n, err
}

func (b *meteredBody) grow(amount int64) error {
	if !b.claim.Grow(amount) {
		return problem.New(problem.TooManyRequests, "too many large requests are under way; nothing was done, so send this one again in a moment")
	}
	return nil
}

func (b *meteredBody) release() {
	if b != nil && b.claim != nil {
		b.claim.Release()
	}
}

// measureUntyped sizes up a body less its lists of targets. Those decode to about their own size, and rules to many
// times theirs. It counts closing brackets as tokens, and stops where decoding will report an error.
func measureUntyped(body []byte) (size, tokens int64) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))
	for skipped := int64(0); size <= maxBody; tokens++ {
		token, err := decoder.ReadToken()
		if size = decoder.InputOffset() - skipped; err != nil || decoder.StackDepth() == 0 {
			break
		}
		if decoder.StackDepth() == 1 && token.Kind() == '"' && (token.String() == "targets" || token.String() == "skip") && decoder.PeekKind() == '[' {
			if decoder.SkipValue() != nil {
				break
			}
			skipped = decoder.InputOffset() - size
		}
	}
	return size, min(tokens, maxBody/2)
}

// limitStreams counts a response that stays open.
func (s *Server) limitStreams(c *gin.Context) {
	claim := s.streams.Claim(streamLimit, callerOf(c).Name())
	if !claim.Grow(1) {
		s.fail(c, problem.New(problem.TooManyRequests,
			"too many streams are open: a user may have %d, and all users %d; close some, or try again in a moment", streamLimit.PerCaller, streamLimit.Total))
		return
	}
	defer claim.Release()
	c.Next()
}

// limitOptionalStreams is limitStreams for a route that streams only if it is asked to.
func (s *Server) limitOptionalStreams(c *gin.Context) {
	if wantsEvents(c) {
		s.limitStreams(c)
	}
}
