package vec

func dotsPlain(dst, tiles []float32, tileSize int, terms []term) {
	for ; len(tiles) > 0; tiles, dst = tiles[tileSize:], dst[tileWidth:] {
		for half := 0; half < tileWidth; half += 8 { // eight sums fit in registers
			var s0, s1, s2, s3, s4, s5, s6, s7 float32
			for _, t := range terms {
				row, w := (*[8]float32)(tiles[int(t.offset)+half:]), t.weight
				s0, s1, s2, s3 = s0+w*row[0], s1+w*row[1], s2+w*row[2], s3+w*row[3]
				s4, s5, s6, s7 = s4+w*row[4], s5+w*row[5], s6+w*row[6], s7+w*row[7]
			}
			*(*[8]float32)(dst[half:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

func sawtoothPlain(dst, tiles []float32, tileSize int, terms []term, gains []float32, whole, penalty float32) {
	for ; len(tiles) > 0; tiles, dst, gains = tiles[tileSize:], dst[tileWidth:], gains[tileWidth:] {
		var ratios, masses [tileWidth]float32
		for _, t := range terms {
			for lane, p := range (*[tileWidth]float32)(tiles[t.offset:]) {
				masses[lane] += p
				if ratio := p * t.weight; ratio > ratios[lane] {
					ratios[lane] = ratio
				}
			}
		}
		for lane := range tileWidth {
			dst[lane] = (gains[lane] - penalty*max(whole-masses[lane], 0)) / ratios[lane]
		}
	}
}

func largestPlain(scores []float32) float32 {
	best := scores[0]
	for _, score := range scores {
		if score > best {
			best = score
		}
	}
	return best
}

func firstAbovePlain(scores []float32, threshold float32) int {
	for i, score := range scores {
		if score > threshold {
			return i
		}
	}
	return len(scores)
}

func combinePlain(dst, table []float64, rows []int32, weights []float64) {
	for column := 0; column < len(dst); column += RowMultiple {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for i, index := range rows {
			row, w := (*[RowMultiple]float64)(table[int(index)*len(dst)+column:]), weights[i]
			s0, s1, s2, s3 = s0+w*row[0], s1+w*row[1], s2+w*row[2], s3+w*row[3]
			s4, s5, s6, s7 = s4+w*row[4], s5+w*row[5], s6+w*row[6], s7+w*row[7]
		}
		*(*[RowMultiple]float64)(dst[column:]) = [RowMultiple]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func columnMaxPlain(dst, table []float64) {
	for table = table[copy(dst, table):]; len(table) > 0; table = table[len(dst):] {
		for i, x := range table[:len(dst)] {
			dst[i] = max(dst[i], x)
		}
	}
}

func eliminatePlain(table, pivot, factors []float64) {
	for i, factor := range factors {
		row := table[i*len(pivot):][:len(pivot)]
		for j, x := range pivot {
			row[j] -= factor * x
		}
	}
}
