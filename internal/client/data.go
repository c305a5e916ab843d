package client

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// perPage is the most that the API gives.
const perPage = 10_000

// Data gives the data of a reply.
func (c *Client) Data(ctx context.Context, r Request) (jsontext.Value, error) {
	response, err := c.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		Data jsontext.Value `json:"data"`
	}
	if err := json.UnmarshalRead(response.Body, &reply); err != nil {
		return nil, fmt.Errorf("the reply of %s broke off, or is not Berth's: %w", c.base, err)
	}
	if reply.Data == nil {
		return nil, fmt.Errorf("the reply of %s is not Berth's: it has no data", c.base)
	}
	return reply.Data, nil
}

// A page is the data of a list. Rest keeps its other fields.
type page struct {
	Count int              `json:"count"`
	Rows  []jsontext.Value `json:"rows"`
	Rest  jsontext.Value   `json:",embed"`
}

// AllPages gives the data of a list's first page, with the rows of every page.
func (c *Client) AllPages(ctx context.Context, r Request) (jsontext.Value, error) {
	query := url.Values{"perPage": {strconv.Itoa(perPage)}}
	maps.Copy(query, r.Query)
	r.Query = query
	var all page
	for number := 1; ; number++ {
		query.Set("page", strconv.Itoa(number))
		data, err := c.Data(ctx, r)
		if err != nil {
			return nil, err
		}
		next, err := Decode[page](data)
		if err != nil {
			return nil, err
		}
		if number == 1 && len(next.Rows) >= next.Count {
			return data, nil
		} else if number == 1 {
			all = *next
		} else if all.Rows = append(all.Rows, next.Rows...); len(next.Rows) == 0 || len(all.Rows) >= next.Count {
			return json.Marshal(all)
		}
	}
}

// Decode reads data as the type that its route answers with.
func Decode[T any](data jsontext.Value) (*T, error) {
	decoded := new(T)
	if err := json.Unmarshal(data, decoded); err != nil {
		return nil, fmt.Errorf("read Berth's reply: %w", err)
	}
	return decoded, nil
}
