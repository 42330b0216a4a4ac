package graphs

// Numbering numbers keys from 0, in the order in which they are first met. Its zero value is ready.
type Numbering[K comparable] struct {
	Keys    []K // by number
	numbers map[K]int32
}

// Add gives a key's number, and reports whether the key is new.
func (n *Numbering[K]) Add(key K) (number int, isNew bool) {
	if known, found := n.numbers[key]; found {
		return int(known), false
	}
	if n.numbers == nil {
		n.numbers = map[K]int32{}
	}
	n.numbers[key] = int32(len(n.Keys))
	n.Keys = append(n.Keys, key)
	return len(n.Keys) - 1, true
}

// Of is [Numbering.Add] for the number alone.
func (n *Numbering[K]) Of(key K) int {
	number, _ := n.Add(key)
	return number
}

// Len is how many keys have been met.
func (n *Numbering[K]) Len() int { return len(n.Keys) }

// All yields the keys in order, with those that are met meanwhile. A loop over it that
// numbers each key's successors is a breadth-first search.
func (n *Numbering[K]) All(yield func(int, K) bool) {
	for number := 0; number < len(n.Keys) && yield(number, n.Keys[number]); {
		number++
	}
}
