package column

import (
	"math"
	"math/big"
	"math/bits"
)

// A Sum adds numbers without rounding or overflow, so their order does not matter, and adding a
// number's negative takes it out again. It can hold the squares of doubles. The zero value is 0.
type Sum struct {
	// Limb i counts units of 2^(limbBits*i + lowestPower). Its spare bits collect carries.
	limbs    [sumLimbs]int64
	from, to int // the limbs that may not be zero
	added    int // terms since the carries were last passed up
}

const (
	limbBits    = 32
	lowestPower = -68 * limbBits
	sumLimbs    = 144
)

// Decompose returns a whole number and a power of two whose product is f.
func Decompose(f float64) (mantissa int64, power int) {
	word := math.Float64bits(f)
	mantissa, power = int64(word&(1<<52-1)), int(word>>52&0x7ff)
	if power > 0 {
		mantissa |= 1 << 52
	}
	if f < 0 {
		mantissa = -mantissa
	}
	return mantissa, max(power, 1) - 1075
}

// AddFloat adds a finite double.
func (s *Sum) AddFloat(f float64) { s.AddScaled(Decompose(f)) }

// AddWide adds n times 2^power.
func (s *Sum) AddWide(n Wide, power int) {
	s.AddScaled(n.Low, power)
	if !n.Fits() {
		s.AddScaled(n.High, power+64)
		s.AddScaled(n.Low>>63&1, power+64) // Low was taken as signed
	}
}

// AddScaled adds n times 2^power.
func (s *Sum) AddScaled(n int64, power int) {
	if n == 0 {
		return
	}
	i, shift := (power-lowestPower)/limbBits, uint(power-lowestPower)%limbBits
	s.limbs[i] += int64(uint32(n << shift))
	s.limbs[i+1] += int64(uint32(n >> (limbBits - shift)))
	s.limbs[i+2] += n >> (2*limbBits - shift)
	if s.to == 0 || i < s.from {
		s.from = i
	}
	s.to = max(s.to, i+3)
	if s.added++; s.added == 1<<29 {
		s.carry()
	}
}

// Merge adds another sum.
func (s *Sum) Merge(other *Sum) {
	for i := other.from; i < other.to; i++ {
		s.AddScaled(other.limbs[i], i*limbBits+lowestPower)
	}
}

// Reset makes the sum 0.
func (s *Sum) Reset() {
	clear(s.limbs[s.from:s.to])
	s.from, s.to, s.added = 0, 0, 0
}

// carry leaves the sign in the top limb, and less than 2^limbBits in every limb.
func (s *Sum) carry() {
	for i := s.from; i < s.to; i++ {
		if up := s.limbs[i] >> limbBits; i+1 < s.to || up != 0 && up != -1 {
			s.limbs[i+1] += up
			s.limbs[i] -= up << limbBits
			s.to = max(s.to, i+2)
		}
	}
	s.added = 0
}

func (s *Sum) negate() {
	for i := s.from; i < s.to; i++ {
		s.limbs[i] = -s.limbs[i]
	}
}

// leading returns the top 128 bits of the sum's size, which are worth 2^power each.
// The last of them is set if any that were left out is.
func (s *Sum) leading() (high, low uint64, power int, negative bool) {
	if s.carry(); s.to > 0 && s.limbs[s.to-1] < 0 {
		negative = true
		s.negate()
		s.carry()
		defer s.negate()
	}
	i := s.to
	for ; i > s.from && high>>limbBits == 0; i-- {
		high, low = high<<limbBits|low>>limbBits, low<<limbBits|uint64(s.limbs[i-1])
	}
	for _, limb := range s.limbs[s.from:i] {
		low |= uint64(min(limb, 1))
	}
	return high, low, i*limbBits + lowestPower, negative
}

// Float returns the double nearest to a sum of doubles, and reports whether that is finite.
func (s *Sum) Float() (float64, bool) {
	high, low, power, negative := s.leading()
	extra := bits.Len64(high)
	f := math.Ldexp(float64(high<<(64-extra)|low>>extra|min(low<<(64-extra), 1)), power+extra)
	if negative {
		f = -f
	}
	return f, !math.IsInf(f, 0)
}

// Big sets n to the whole number that, times 2^power, is the sum.
func (s *Sum) Big(n *big.Int) (power int) {
	var limb big.Int
	n.SetInt64(0)
	for i := s.to - 1; i >= s.from; i-- {
		n.Lsh(n, limbBits).Add(n, limb.SetInt64(s.limbs[i]))
	}
	return s.from*limbBits + lowestPower
}
