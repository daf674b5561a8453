package cache

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

const sketchBits = 4096

// roundingError is the most that single precision takes from a cosine. Allowing for it lets equal
// vectors reach a threshold of 1.
const roundingError = 1e-6

// A sketch holds the signs of a vector's coordinates after a fixed random rotation. Two sketches
// differ in each bit with a probability of their vectors' angle over π (Charikar's SimHash). The
// rotation makes that so for any vectors, also sparse ones and those that share a large mean.
type sketch [sketchBits / 64]uint64

func sketchOf(vector []float32) (s sketch) {
	rotated := make([]float32, max(sketchBits, 1<<bits.Len(uint(len(vector)-1))))
	copy(rotated, vector)
	signs := rand.NewPCG(1, 2)
	for range 3 { // fewer rounds leave a sparse vector's pattern in the result
		for i, x := range rotated {
			rotated[i] = math.Float32frombits(math.Float32bits(x) ^ uint32(signs.Uint64())<<31)
		}
		hadamard(rotated)
	}
	for i, x := range rotated[:sketchBits] {
		s[i/64] |= uint64(math.Float32bits(x)>>31) << (i % 64)
	}
	return s
}

// hadamard is the unscaled Walsh-Hadamard transform. The length of v is a power of two.
func hadamard(v []float32) {
	for half := 1; half < len(v); half *= 2 {
		for start := 0; start < len(v); start += 2 * half {
			low, high := v[start:][:half], v[start+half:][:half]
			for i := range low {
				low[i], high[i] = low[i]+high[i], low[i]-high[i]
			}
		}
	}
}

// distance counts the bits that differ.
func (s *sketch) distance(other *sketch) (n int) {
	for i := range s {
		n += bits.OnesCount64(s[i] ^ other[i])
	}
	return n
}

// reach returns the distance within which the sketches of vectors this similar lie, in all but
// about one case of 30,000: the mean and four standard deviations.
func reach(cosine float64) int {
	p := math.Acos(max(-1, min(cosine, 1))) / math.Pi
	return int(math.Ceil(sketchBits*p + 4*math.Sqrt(sketchBits*p*(1-p))))
}

// normalized returns a copy of v with length 1, or nil if v is zero or not finite.
func normalized(v []float32) []float32 {
	length := math.Sqrt(dot(v, v))
	if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return nil
	}
	unit := make([]float32, len(v))
	for i, x := range v {
		unit[i] = float32(float64(x) / length)
	}
	return unit
}

// dot multiplies in single precision, for speed, and adds up in double, so that errors do not grow.
func dot(a, b []float32) (sum float64) {
	for ; len(a) >= 8 && len(b) >= 8; a, b = a[8:], b[8:] {
		sum += float64(a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] + a[4]*b[4] + a[5]*b[5] + a[6]*b[6] + a[7]*b[7])
	}
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}
