//go:build !amd64

package vec

var (
	dots       = dotsPlain
	sawtooth   = sawtoothPlain
	largest    = largestPlain
	firstAbove = firstAbovePlain
	combine    = combinePlain
	columnMax  = columnMaxPlain
	eliminate  = eliminatePlain

	expectations = expectationsPlain
	clearances   = clearancesPlain
	firstAtLeast = firstAtLeastPlain
)
