package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

// train makes a model from a tiny world in which the vectors of names point one way and those of towns another.
func train(t *testing.T) (names.Lexicon, names.Network) {
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	people, towns := strings.Fields("Anna Bernd Clara Unseen"), strings.Fields("Ulm Bonn Kiel Nowhere")
	vectors := bytes.NewBufferString("8 2\n")
	var words, texts strings.Builder
	for i := range people {
		for side, word := range []string{people[i], towns[i]} {
			vectors.WriteString(word + " ")
			if err := binary.Write(vectors, binary.LittleEndian, []float32{float32(side), float32(1 - side)}); err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&words, "%s -10 0\n", word)
		}
		if i < 3 {
			texts.WriteString(strings.Repeat(fmt.Sprintf(`{"text":"%s ist schön","spans":[{"start":0,"end":1,"type":"PERSON"}]}
				{"text":"%s ist schön"}`+"\n", people[i], towns[i]), 20))
		}
	}
	language := languageFiles{write("vectors", vectors.String()), write("words", words.String())}
	labelled := []string{write("texts", texts.String())}
	lexicon := lexiconCommand{German: language, English: language, Size: 100, Out: write("lexicon", ""), Texts: labelled}
	network := networkCommand{Epochs: 5, Rate: 0.02, Dropout: 0.1, Spelling: 0.4, Out: write("network", ""), Texts: labelled}
	network.Lexicon = output(t, lexicon.Run(), lexicon.Out)
	return network.Lexicon, output(t, network.Run(), network.Out)
}

func output(t *testing.T, err error, path string) []byte {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestAModelKnowsWordsThatOnlyTheVectorsHeld(t *testing.T) {
	lexicon, network := train(t)
	for word, want := range map[string]bool{"Unseen": true, "Nowhere": false} {
		text := []byte(word + " ist schön")
		var passage names.Passage
		passage.Read(lexicon, text, lex.Split(nil, text, 0))
		if score := network.Score(passage.Features(nil, lex.Pad)); score > 0 != want {
			t.Errorf("%s scores %.1f", word, score)
		}
	}
}

func TestEqualInputGivesEqualFiles(t *testing.T) {
	lexicon, network := train(t)
	lexiconAgain, networkAgain := train(t)
	if !bytes.Equal(lexicon, lexiconAgain) || !bytes.Equal(network, networkAgain) {
		t.Error("two runs differ")
	}
}
