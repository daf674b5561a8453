package names

import (
	"encoding/binary"
	"math"
)

// The size of the network. Each feature selects one of Rows rows of Width weights.
const (
	Rows  = traitRows + wordRows
	Width = 32

	traitRows = 1 << 14 // apart from the rows of words, which are many and would blur them
	wordRows  = 1 << 15
)

// Network is a neural network with one hidden layer, and is read in place. The rows of a token's features are summed,
// rectified and weighted to give a score. It holds the Width output weights as float32, then the rows, a byte a
// weight, with 128 for zero.
type Network []byte

// NewNetwork quantises and encodes a network.
func NewNetwork(rows *[Rows][Width]float32, output *[Width]float32) Network {
	var step [Width]float32
	for _, row := range rows {
		for j, w := range row {
			step[j] = max(step[j], w/127, -w/127, 1e-9)
		}
	}
	n := make(Network, 0, 4*Width+Rows*Width)
	for j, w := range output {
		n = binary.LittleEndian.AppendUint32(n, math.Float32bits(w*step[j]))
	}
	for _, row := range rows {
		for j, w := range row {
			n = append(n, byte(128+math.Round(float64(w/step[j]))))
		}
	}
	return n
}

// Score returns the log-odds that the token with these features, at most 256 of them, is part of a name.
func (n Network) Score(features []uint16) float32 {
	// Eight weights are added at once: the even and the odd bytes of a word, each spread over four 16-bit lanes.
	const lanes = 0x00ff00ff00ff00ff
	var even, odd [Width / 8]uint64
	for _, f := range features {
		row := (*[Width]byte)(n[4*Width+int(f)*Width:])
		for k := range even {
			w := binary.LittleEndian.Uint64(row[8*k:])
			even[k] += w & lanes
			odd[k] += w >> 8 & lanes
		}
	}
	var score float32
	for j := range Width {
		word := even[j/8]
		if j%2 == 1 {
			word = odd[j/8]
		}
		sum := int(uint16(word>>(j%8/2*16))) - 128*len(features)
		// The conversion forbids a fused multiply-add, which would round differently on some processors.
		score += float32(float32(max(sum, 0)) * math.Float32frombits(binary.LittleEndian.Uint32(n[4*j:])))
	}
	return score
}
