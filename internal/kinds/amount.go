package kinds

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// An Amount is a count of pods or a percentage of them.
type Amount struct {
	Number  int32
	Percent bool
}

// ParseAmount reads a count or a percentage as people type it: 3, "3", "25%", " 25 % ".
// It refuses fractions, negative numbers and anything past 32 bits.
func ParseAmount(value any) (Amount, bool) {
	var text string
	switch value := value.(type) {
	case string:
		text = value
	case int:
		text = strconv.Itoa(value)
	case int64:
		text = strconv.FormatInt(value, 10)
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	digits, percent := strings.CutSuffix(strings.TrimSpace(strings.ReplaceAll(text, "％", "%")), "%")
	number, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 31)
	if err != nil {
		return Amount{}, false
	}
	return Amount{Number: int32(number), Percent: percent}, true
}

// Value is the amount as Kubernetes stores it: a number, or a string that ends in %.
func (a Amount) Value() any {
	if a.Percent {
		return strconv.Itoa(int(a.Number)) + "%"
	}
	return int64(a.Number)
}

func (a Amount) of(total int, roundUp bool) int {
	if !a.Percent {
		return int(a.Number)
	}
	percent := intstr.FromString(strconv.Itoa(int(a.Number)) + "%")
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&percent, total, roundUp) // well formed by construction
	return pods
}
