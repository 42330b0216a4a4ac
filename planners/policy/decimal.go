package policy

import (
	"encoding/binary"
	"math/bits"
)

const eachByte = 0x0101010101010101

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// appendShortDecimals reads numbers such as -14.8198, each followed by one space, for
// as long as it can, and returns the rest of the text. APPL writes millions of them.
// Up to eight characters after the sign fit one word, and are converted all at once.
// One division of exact integers then gives the correctly rounded value.
func appendShortDecimals(values []float64, text []byte) (_ []float64, rest []byte) {
	at := 0
	for at+10 <= len(text) {
		start, sign := at, 1.0
		if text[at] == '-' {
			start, sign = at+1, -1
		}
		word := binary.LittleEndian.Uint64(text[start:])
		length := firstIndex(word, ' ')
		whole := min(firstIndex(word, '.'), length)
		digits := length
		if whole < length { // close up over the point
			before := uint64(1)<<(8*whole) - 1
			word, digits = word&before|word>>8&^before, length-1
		}
		word = (word ^ '0'*eachByte) << (64 - 8*digits) // the first digit is the lowest byte, so zeros lead
		if digits == 0 || text[start+length] != ' ' || (word|(word+6*eachByte))&(0xf0*eachByte) != 0 {
			break
		}
		values = append(values, sign*float64(eightDigits(word))/powersOfTen[digits-whole])
		at = start + length + 1
	}
	return values, text[at:]
}

// firstIndex finds a character among the bytes of a word, or returns 8.
func firstIndex(word uint64, c byte) int {
	word ^= uint64(c) * eachByte
	return bits.TrailingZeros64((word-eachByte)&^word&(0x80*eachByte)) / 8
}

// eightDigits joins neighbouring digits into pairs, then fours, then all eight.
func eightDigits(word uint64) int64 {
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64((word*10000 + word>>32) & 0xffffffff)
}
