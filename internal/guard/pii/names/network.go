package names

import (
	"encoding/binary"
	"math"
)

// The size of the network. Each feature selects one of Rows rows of Width weights.
const (
	Rows  = traitRows + wordRows
	Width = 32

	// Traits have rows apart from those of words, which are many and would blur them.
	traitRows = 1 << rowBits
	wordRows  = 1 << rowBits
	rowBits   = 15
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
	var score float32
	for column := 0; column < Width; column += 8 {
		var even, odd uint64
		for _, f := range features {
			at := 4*Width + int(f)*Width + column
			weights := binary.LittleEndian.Uint64(n[at : at+8])
			even += weights & lanes
			odd += weights >> 8 & lanes
		}
		for j := column; j < column+8; j, even, odd = j+1, odd, even>>16 {
			sum := int(uint16(even)) - 128*len(features)
			// The conversion forbids a fused multiply-add, which would round differently on some processors.
			score += float32(float32(max(sum, 0)) * math.Float32frombits(binary.LittleEndian.Uint32(n[4*j:])))
		}
	}
	return score
}
