package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"

	"berth/internal/patch"
)

// This file reads the values of edit's flags as rules. Whether a rule is valid is for the API to say.

// A ruleParser is given a flag's value without the "-" that makes it a removal.
type ruleParser func(value string, removal bool) ([]patch.Rule, error)

const defaultWeight = 100

// splitParts cuts a value at its colons, which no key, value or selector can hold. A part that is a number is given apart.
func splitParts(value string) (first string, words []string, number any, err error) {
	parts := strings.Split(value, ":")
	for _, part := range parts[1:] {
		n, notNumber := strconv.Atoi(strings.TrimSpace(part))
		switch {
		case notNumber != nil && strings.TrimSpace(part) != "":
			words = append(words, strings.TrimSpace(part))
		case notNumber == nil && number != nil:
			return "", nil, nil, errors.New("it has two numbers")
		case notNumber == nil:
			number = n
		}
	}
	return strings.TrimSpace(parts[0]), words, number, nil
}

func keyAndValue(pair string) patch.Rule {
	key, value, found := strings.Cut(pair, "=")
	if !found {
		return patch.Rule{"key": strings.TrimSpace(key)}
	}
	return patch.Rule{"key": strings.TrimSpace(key), "value": strings.TrimSpace(value)}
}

// parseTaint reads KEY[=VALUE][:EFFECT], and for a toleration [:SECONDS].
func parseTaint(value string, _ bool) ([]patch.Rule, error) {
	pair, effects, seconds, err := splitParts(value)
	if err != nil {
		return nil, err
	}
	rule := keyAndValue(pair)
	if rule["key"] == "" || len(effects) > 1 {
		return nil, errors.New("write KEY=VALUE:EFFECT, as in gpu=true:NoSchedule")
	}
	if len(effects) > 0 {
		rule["effect"] = effects[0]
	}
	if seconds != nil {
		rule["tolerationSeconds"] = seconds
	}
	return []patch.Rule{rule}, nil
}

func parseToleration(value string, removal bool) ([]patch.Rule, error) {
	rules, err := parseTaint(value, removal)
	if err == nil && !removal && rules[0]["value"] == nil {
		rules[0]["operator"] = string(corev1.TolerationOpExists)
	}
	return rules, err
}

// parseLabels reads KEY=VALUE, or several with commas.
func parseLabels(value string, removal bool) (rules []patch.Rule, err error) {
	for pair := range strings.SplitSeq(value, ",") {
		rule := keyAndValue(pair)
		if rule["key"] == "" || rule["value"] == nil && !removal {
			return nil, errors.New("write KEY=VALUE to set a label, or KEY- to remove one")
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

var nodeOperators = map[selection.Operator]corev1.NodeSelectorOperator{
	selection.In: corev1.NodeSelectorOpIn, selection.Equals: corev1.NodeSelectorOpIn, selection.DoubleEquals: corev1.NodeSelectorOpIn,
	selection.NotIn: corev1.NodeSelectorOpNotIn, selection.NotEquals: corev1.NodeSelectorOpNotIn,
	selection.Exists: corev1.NodeSelectorOpExists, selection.DoesNotExist: corev1.NodeSelectorOpDoesNotExist,
	selection.GreaterThan: corev1.NodeSelectorOpGt, selection.LessThan: corev1.NodeSelectorOpLt,
}

// parseNodeAffinity reads a selector as a row for each requirement. A bare key removes a row whatever it asks of that key.
func parseNodeAffinity(selector string, weight any, removal bool) (rules []patch.Rule, err error) {
	requirements, err := labels.ParseToRequirements(selector)
	if err != nil {
		return nil, err
	}
	for _, r := range requirements {
		rule := patch.Rule{"key": r.Key()}
		if weight != nil {
			rule["weight"] = weight
		}
		if !removal || r.Operator() != selection.Exists {
			rule["operator"] = string(nodeOperators[r.Operator()])
		}
		if values := r.ValuesUnsorted(); len(values) > 0 {
			rule["values"] = values
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func parseRequired(value string, removal bool) ([]patch.Rule, error) {
	if removal {
		return parseNodeAffinity(value, 0, removal) // no weight would mean a preferred row too
	}
	return parseNodeAffinity(value, nil, removal)
}

func parsePreferred(value string, removal bool) ([]patch.Rule, error) {
	selector, words, weight, err := splitParts(value)
	if err != nil || len(words) > 0 || weight == 0 {
		return nil, errors.New("write SELECTOR or SELECTOR:WEIGHT, as in 'pool in (spot):50'")
	}
	if weight == nil {
		weight = defaultWeight
	}
	return parseNodeAffinity(selector, weight, removal)
}

// parsePodAffinity reads TOPOLOGY_KEY[:SELECTOR][:WEIGHT].
func parsePodAffinity(value string, removal bool) ([]patch.Rule, error) {
	key, selectors, weight, err := splitParts(value)
	if err != nil {
		return nil, err
	}
	rule := patch.Rule{"topologyKey": key}
	if weight != nil {
		rule["weight"] = weight
	}
	return []patch.Rule{rule}, setPodSelector(rule, selectors, removal)
}

// spreadOptions are the fields of a spread that are written NAME=VALUE.
var spreadOptions = []string{"minDomains", "nodeAffinityPolicy", "nodeTaintsPolicy", "matchLabelKeys"}

// parseSpread reads TOPOLOGY_KEY[:MAX_SKEW][:WHEN_UNSATISFIABLE][:SELECTOR][:OPTION=VALUE]...
func parseSpread(value string, removal bool) ([]patch.Rule, error) {
	key, words, skew, err := splitParts(value)
	if err != nil {
		return nil, err
	}
	rule := patch.Rule{"topologyKey": key}
	if !removal {
		rule["maxSkew"], rule["whenUnsatisfiable"] = 1, string(corev1.DoNotSchedule)
	}
	if skew != nil {
		rule["maxSkew"] = skew
	}
	var selectors []string
	for _, word := range words {
		switch option, setting, _ := strings.Cut(word, "="); {
		case strings.EqualFold(word, string(corev1.DoNotSchedule)), strings.EqualFold(word, string(corev1.ScheduleAnyway)):
			rule["whenUnsatisfiable"] = word
		case option == "matchLabelKeys":
			rule[option] = strings.Split(setting, ",")
		case slices.Contains(spreadOptions, option):
			rule[option] = setting
		default:
			selectors = append(selectors, word)
		}
	}
	return []patch.Rule{rule}, setPodSelector(rule, selectors, removal)
}

// setPodSelector makes a new rule without a selector one about the workload's own pods.
func setPodSelector(rule patch.Rule, selectors []string, removal bool) error {
	switch {
	case len(selectors) == 0 && !removal:
		rule["self"] = true
	case len(selectors) > 1:
		return errors.New("it has two selectors; join them with a comma")
	case len(selectors) == 1:
		// A mistyped word would pass for a label that pods must have, and make a rule about no pod.
		if !strings.ContainsAny(selectors[0], "=(!") {
			return fmt.Errorf("%q is not a word that this flag takes, nor a selector such as app=web", selectors[0])
		}
		selector, err := metav1.ParseToLabelSelector(selectors[0])
		if err != nil {
			return err
		}
		rule["labelSelector"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(selector)
		return err
	}
	return nil
}

// setting reads the value of one key of a section.
func setting(key string) ruleParser {
	return func(value string, removal bool) ([]patch.Rule, error) {
		if removal && value == "" {
			return []patch.Rule{{"key": key}}, nil
		}
		return []patch.Rule{{"key": key, "value": value}}, nil
	}
}
