package i18n

import "strings"

// A Language is a language tag that Berth has words for. A private-use subtag, as in zh-CN-x-ui, names the Client.
// With none, the words are those for a caller of the API.
type Language string

// The languages on offer.
const (
	English Language = "en"
	Chinese Language = "zh-CN"
)

// A Client makes requests for someone who never sees them, and to whom a parameter's name would mean nothing.
type Client string

// The clients that have wordings of their own in clients.yaml.
const (
	UI  Client = "ui"
	CLI Client = "cli"
)

const clientSubtag = "-x-"

// Languages lists every way in which a text can be worded.
var Languages = []Language{English, Chinese, English.For(UI), Chinese.For(UI), English.For(CLI), Chinese.For(CLI)}

// For gives the language as a client's users read it.
func (l Language) For(client Client) Language { return l.Base() + clientSubtag + Language(client) }

// Base gives the language without its client.
func (l Language) Base() Language {
	base, _, _ := strings.Cut(string(l), clientSubtag)
	return Language(base)
}

func (l Language) client() Client {
	_, client, _ := strings.Cut(string(l), clientSubtag)
	return Client(client)
}

// Accepted gives the one of Languages that is nearest to the first tag of an Accept-Language header.
func Accepted(header string) Language {
	tag, _, _ := strings.Cut(strings.ToLower(header), ",")
	tag, _, _ = strings.Cut(tag, ";")
	lang := English
	if strings.HasPrefix(tag, "zh") {
		lang = Chinese
	}
	if client := Language(strings.TrimSpace(tag)).client(); client == UI || client == CLI {
		return lang.For(client)
	}
	return lang
}
