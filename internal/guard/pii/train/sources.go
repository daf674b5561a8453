package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

// document is one line of labelled text.
type document struct {
	Lang   string
	Text   string
	Weight float32 // 1 if absent
	Spans  []struct {
		Start, End int
		Type       string
	}
}

// label is what a token teaches.
type label int

const (
	other label = iota
	person
	unsure // a span of type UNSURE teaches nothing
)

func (d *document) tokens() []lex.Token { return lex.Split(nil, []byte(d.Text), 0) }

func (d *document) label(t *lex.Token) label {
	for _, span := range d.Spans {
		switch {
		case t.End <= span.Start || span.End <= t.Start:
		case span.Type == "PERSON":
			return person
		case span.Type == "UNSURE":
			return unsure
		}
	}
	return other
}

func readDocuments(paths []string) ([]document, error) {
	var documents []document
	err := eachLine(paths, func(line string) error {
		documents = append(documents, document{Weight: 1})
		return json.Unmarshal([]byte(line), &documents[len(documents)-1])
	})
	return documents, err
}

// eachLine calls use for every line of the files that is not blank.
func eachLine(paths []string, use func(line string) error) error {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		number := 0
		for line := range bytes.Lines(content) {
			number++
			if line = bytes.TrimSpace(line); len(line) == 0 {
				continue
			}
			if err := use(string(line)); err != nil {
				return fmt.Errorf("%s:%d: %w", path, number, err)
			}
		}
	}
	return nil
}

func formOf(word string) names.Form {
	first, _ := utf8.DecodeRuneInString(word)
	return names.Form{Key: lex.KeyOf(word), Capital: unicode.IsUpper(first)}
}

// vector is a word's vector, scaled to length 1.
type vector struct {
	form   names.Form
	values []float32
}

// readVectors reads word2vec's binary format. Of the words that share a form it keeps the first.
func readVectors(path string) ([]vector, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := bufio.NewReaderSize(file, 1<<20)
	var count, dimensions uint
	if _, err := fmt.Fscanln(r, &count, &dimensions); err != nil {
		return nil, fmt.Errorf("%s: header: %w", path, err)
	}
	var vectors []vector
	seen := map[names.Form]bool{}
	raw := make([]byte, 4*dimensions)
	for range count {
		word, err := r.ReadString(' ')
		if err == nil {
			_, err = io.ReadFull(r, raw)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: vector of %q: %w", path, word, err)
		}
		if form := formOf(strings.TrimSpace(word)); !seen[form] {
			seen[form] = true
			vectors = append(vectors, vector{form, unitVector(raw)})
		}
	}
	return vectors, nil
}

func unitVector(raw []byte) []float32 {
	values := make([]float32, len(raw)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	length := float32(math.Sqrt(float64(dot(values, values)))) + 1e-9
	for i := range values {
		values[i] /= length
	}
	return values
}
