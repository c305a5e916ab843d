package client

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An Event is one of a job's stream.
type Event struct {
	Name string
	Data jsontext.Value
}

// Events gives a job's events up to the one named done. A stream that ends before that is an error.
func (c *Client) Events(ctx context.Context, r Request) iter.Seq2[Event, error] {
	r.Accept = "text/event-stream"
	return func(yield func(Event, error) bool) {
		response, err := c.Open(ctx, r)
		if err != nil {
			yield(Event{}, err)
			return
		}
		defer response.Body.Close()
		for lines, name := bufio.NewReader(response.Body), ""; ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				yield(Event{}, fmt.Errorf("the stream from %s broke off (%w)", c.base, err))
				return
			}
			switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
			case "event":
				name = value
			case "data":
				if !yield(Event{name, jsontext.Value(value)}, nil) || name == "done" {
					return
				}
			}
		}
	}
}
