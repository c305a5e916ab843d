package kinds

import (
	"math"
	"math/big"
	"regexp"
	"testing"
)

// spelling is the grammar of an amount, stated independently of the parser.
var spelling = regexp.MustCompile(`^[\s\v\x{85}\p{Z}]*([0-9]+)[\s\v\x{85}\p{Z}]*([%％]?)[\s\v\x{85}\p{Z}]*$`)

func FuzzParseAmount(f *testing.F) {
	for _, seed := range []string{"0", "3", "25%", " 25 % ", "25％", "2.5%", "-1", "+1", "1e3", "0x10", "1_0", "2147483648", "%", "5%%"} {
		f.Add(seed, 2.5)
	}
	f.Fuzz(func(t *testing.T, text string, number float64) {
		var want Amount
		valid := false
		if parts := spelling.FindStringSubmatch(text); parts != nil {
			if digits, _ := new(big.Int).SetString(parts[1], 10); digits.BitLen() < 32 {
				want, valid = Amount{Number: int32(digits.Int64()), Percent: parts[2] != ""}, true
			}
		}
		if got, ok := ParseAmount(text); got != want || ok != valid {
			t.Fatalf("%q is %v, %v; want %v, %v", text, got, ok, want, valid)
		}
		if again, ok := ParseAmount(want.Value()); !ok || again != want {
			t.Fatalf("%v comes back as %v", want, again)
		}
		if got, ok := ParseAmount(number); ok && (float64(got.Number) != number || got.Percent) || !ok && number > 0 && number <= math.MaxInt32 && number == math.Trunc(number) {
			t.Fatalf("%v is %v, %v", number, got, ok)
		}
	})
}
