package main

import (
	"math"
	"math/rand/v2"
)

// example pairs a word's vector with the probability that should be predicted from it.
type example struct {
	values []float32
	target float32
}

// regression is a logistic regression on word vectors.
type regression struct {
	weights []float32
	bias    float32
}

func (r *regression) logOdds(values []float32) float32 { return dot(r.weights, values) + r.bias }

// fit trains a regression by stochastic gradient descent.
func fit(examples []example, dimensions int) regression {
	r := regression{weights: make([]float32, dimensions)}
	random := rand.New(rand.NewPCG(1, 1))
	steps := min(40*len(examples), 1_000_000)
	for step := range steps {
		e := examples[random.IntN(len(examples))]
		change := (1 - float32(step)/float32(steps)) * (e.target - sigmoid(r.logOdds(e.values)))
		addScaled(r.weights, e.values, change/2)
		r.bias += change / 50
	}
	return r
}

// grade maps log-odds from -span to span onto the values 1 to top.
func grade(logOdds, span float32, top int) int {
	return min(max(int((logOdds+span)/(2*span)*float32(top))+1, 1), top)
}

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(float64(-x)))) }

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func addScaled(dst, src []float32, scale float32) {
	for i, x := range src {
		dst[i] += scale * x
	}
}
