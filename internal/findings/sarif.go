package findings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"slices"
	"strings"

	"berth/internal/i18n"
	"berth/internal/manifest"
	"berth/internal/problem"
)

type sarifObject = map[string]any

func sarifText(text string) sarifObject { return sarifObject{"text": text} }

// sarifMessage escapes what SARIF would take for a link or a placeholder.
func sarifMessage(text string) sarifObject {
	return sarifText(strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text))
}

var sarifLevels = map[Severity]string{Error: "error", Warning: "warning", Info: "note"}

// SARIF gives the list in that format's version 2.1.0. What could not be seen is among the invocation's notifications.
func (l *List) SARIF(version, cluster string, lang i18n.Language) any {
	rules, results, notifications := []sarifObject{}, []sarifObject{}, []sarifObject{}
	for _, code := range l.Codes {
		rules = append(rules, sarifObject{
			"id": code.Code, "shortDescription": sarifText(code.Title.In(lang)), "fullDescription": sarifText(code.Why.In(lang)),
			"help": sarifText(code.Why.In(lang)), "defaultConfiguration": sarifObject{"level": sarifLevels[code.Severity]},
		})
	}
	for _, f := range l.Rows {
		f.Cluster = cmp.Or(f.Cluster, cluster)
		result := f.sarif(lang)
		result["ruleIndex"] = slices.IndexFunc(l.Codes, func(code CodeCounts) bool { return code.Code == f.Code })
		results = append(results, result)
	}
	successful := true
	notify := func(in, id string, msg i18n.Text, fails bool) {
		level := map[bool]string{false: "warning", true: "error"}[fails]
		notifications = append(notifications, sarifObject{"level": level, "descriptor": sarifObject{"id": id}, "message": sarifMessage(cmp.Or(in, cluster) + ": " + msg.In(lang))})
		successful = successful && !fails
	}
	for _, gap := range l.Gaps {
		notify(gap.Cluster, string(gap.Reason), gap.Msg, gap.Unexamined())
	}
	for _, warning := range l.Warnings {
		notify(warning.Cluster, string(warning.Code), warning.Msg, warning.Unexamined())
	}
	return sarifObject{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": []sarifObject{{
		"tool":        sarifObject{"driver": sarifObject{"name": "Berth", "version": version, "rules": rules}},
		"invocations": []sarifObject{{"executionSuccessful": successful, "toolExecutionNotifications": notifications}},
		"results":     results,
	}}}
}

// Unexamined reports whether workloads that the caller may list were left out, so that the list is no pass.
func (g Gap) Unexamined() bool { return g.Reason != problem.Forbidden }

// Unexamined reports whether a whole cluster, or its nodes, were not seen, so that the list is no pass.
func (w ClusterWarning) Unexamined() bool {
	return slices.Contains([]problem.Code{problem.PlacementUnknown, problem.ClusterDown, problem.LacksRights}, w.Code)
}

func (f *Finding) sarif(lang i18n.Language) sarifObject {
	msg := i18n.T("%s: %s", f.Kind+" "+f.Namespace+"/"+f.Name, f.Msg)
	if len(f.Fixes) > 0 {
		msg = i18n.AndThen(msg, i18n.T("Fix: %s", f.Fixes[0].Summary))
	}
	address := path.Join(f.Cluster, f.Group, f.Kind, f.Namespace, f.Name, f.Template)
	location := sarifObject{"logicalLocations": []sarifObject{{"name": f.Name, "fullyQualifiedName": address, "kind": "resource"}}}
	sum := sha256.Sum256([]byte(address + "/" + string(f.Code)))
	result := sarifObject{
		"ruleId": f.Code, "level": sarifLevels[f.Severity], "message": sarifMessage(msg.In(lang)), "locations": []sarifObject{location},
		"partialFingerprints": sarifObject{"berth/v1": hex.EncodeToString(sum[:16])},
	}
	switch {
	case f.File == manifest.Stdin && f.Source != "":
		// A pull request shows the template. Which of its lines was rendered to that one is not known.
		location["physicalLocation"] = sarifPlace(f.Source, 1)
		result["relatedLocations"] = []sarifObject{{"physicalLocation": sarifPlace(f.File, f.Line)}}
	case f.File != "":
		location["physicalLocation"] = sarifPlace(f.File, f.Line)
	}
	return result
}

func sarifPlace(file string, line int) sarifObject {
	uri := &url.URL{Path: strings.Trim(file, "<>")}
	if path.IsAbs(file) {
		uri.Scheme = "file"
	}
	return sarifObject{"artifactLocation": sarifObject{"uri": uri.String()}, "region": sarifObject{"startLine": line}}
}
