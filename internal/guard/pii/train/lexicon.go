package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/weir-gateway/weir/internal/guard/pii/lex"
	"github.com/weir-gateway/weir/internal/guard/pii/names"
)

type lexiconCommand struct {
	German   languageFiles `embed:"" prefix:"german-"`
	English  languageFiles `embed:"" prefix:"english-"`
	Dutch    []string      `required:"" type:"existingfile" help:"Dutch words, one a line, proper nouns with a capital."`
	Given    []string      `required:"" type:"existingfile" help:"Lists of given names, one a line."`
	Surnames []string      `required:"" type:"existingfile" help:"Lists of surnames, one a line."`
	Places   []string      `required:"" type:"existingfile" help:"Lists of places, one a line."`
	Size     int           `default:"700000" help:"The most entries to keep."`
	Out      string        `required:"" help:"The file to write."`
	Texts    []string      `arg:"" type:"existingfile" help:"Labelled text as JSON Lines."`
}

type languageFiles struct {
	Vectors string `required:"" type:"existingfile" help:"Word vectors in word2vec's binary format."`
	Words   string `required:"" type:"existingfile" help:"Lines of word, log probability and Brown cluster, most frequent first."`
}

// vocabulary gathers what the sources say about each form.
type vocabulary map[names.Form]*entry

type entry struct {
	traits      names.Traits
	length      int
	probability [2]float64 // in German and English text
	uses        [3]float64 // in the labelled German, English and Dutch texts
	asPerson    float64    // how many of those uses are names
}

func (v vocabulary) add(word string) *entry {
	form := formOf(word)
	if v[form] == nil {
		v[form] = &entry{length: len(word)}
	}
	return v[form]
}

// both returns the word's entries in lower case and with a capital, adding the one that is missing.
func (v vocabulary) both(word string) [2]*entry {
	lower := v.add(strings.ToLower(word))
	capital := names.Form{Key: lex.KeyOf(word), Capital: true}
	if v[capital] == nil {
		v[capital] = &entry{length: len(word)}
	}
	return [2]*entry{lower, v[capital]}
}

func (e *entry) set(t names.Trait, value int) { e.traits = e.traits.With(t, value) }

func (c *lexiconCommand) Run() error {
	v := vocabulary{}
	documents, err := readDocuments(c.Texts)
	err = errors.Join(err,
		v.readWords(c.German.Words, names.German), v.readWords(c.English.Words, names.English),
		v.readLists(c.Given, names.GivenLists), v.readLists(c.Surnames, names.SurnameList),
		v.readLists(c.Places, names.PlaceList), v.readDutch(c.Dutch))
	if err != nil {
		return err
	}
	v.count(documents)
	if err := errors.Join(v.score(c.German.Vectors, names.German), v.score(c.English.Vectors, names.English)); err != nil {
		return err
	}
	kept := v.best(c.Size)
	log.Printf("kept %d of %d forms", len(kept), len(v))
	return os.WriteFile(c.Out, names.NewLexicon(kept), 0o644)
}

// readWords sets the traits that come from counting a large corpus.
func (v vocabulary) readWords(path string, language names.Trait) error {
	clusters := map[string]int{"0": 0}
	column := language / names.PerLanguage
	return eachLine([]string{path}, func(line string) error {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			return fmt.Errorf("%d fields, want 3", len(fields))
		}
		word, cluster := fields[0], fields[2]
		logProbability, err := strconv.ParseFloat(fields[1], 64)
		if err != nil {
			return err
		}
		if _, known := clusters[cluster]; !known {
			clusters[cluster] = len(clusters)
		}
		e := v.add(word)
		if e.probability[column] == 0 {
			e.set(language+names.Cluster, clusters[cluster])
		}
		e.probability[column] += math.Exp(logProbability)
		forms := v.both(word)
		lower, capital := forms[0].probability[column], forms[1].probability[column]
		for _, e := range forms {
			e.set(language+names.Frequency, grade(float32(math.Log(lower+capital))+14, 4.5, 3))
			e.set(language+names.Capitals, grade(float32(math.Log((capital+1e-9)/(lower+1e-9))), 4.5, 7))
		}
		return nil
	})
}

// readLists counts in trait how many lists hold each word. Of a name such as "van Dijk" the last word counts.
func (v vocabulary) readLists(paths []string, trait names.Trait) error {
	for _, path := range paths {
		seen := map[lex.Key]bool{}
		err := eachLine([]string{path}, func(line string) error {
			word := line[strings.LastIndexAny(line, " -'")+1:]
			if key := lex.KeyOf(word); !seen[key] {
				seen[key] = true
				for _, e := range v.both(word) {
					e.set(trait, e.traits.Get(trait)+1)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v vocabulary) readDutch(paths []string) error {
	return eachLine(paths, func(word string) error {
		trait := names.DutchWord
		if formOf(word).Capital {
			trait = names.DutchName
		}
		for _, e := range v.both(word) {
			e.set(trait, 1)
		}
		return nil
	})
}

// count notes how the labelled texts use each form, and marks the frequent words that give a language away.
func (v vocabulary) count(documents []document) {
	var totals [3]float64
	for _, d := range documents {
		language := map[string]int{"de": 0, "en": 1, "nl": 2}[d.Lang]
		for _, t := range d.tokens() {
			e, label := v[names.Form{Key: t.Key, Capital: t.Shape == lex.Title}], d.label(&t)
			if e == nil || t.Shape > lex.Title || label == unsure {
				continue
			}
			totals[language]++
			e.uses[language]++
			if label == person {
				e.asPerson++
			}
		}
	}
	for form, e := range v {
		for i := range totals {
			share := func(k int) float64 { return e.uses[(i+k)%3] / max(totals[(i+k)%3], 1) }
			if !form.Capital && share(0) > 1e-4 && share(0) > 5*(share(1)+share(2)) {
				e.set(names.Language, i+1)
			}
		}
	}
}

// score condenses each word's vector into four grades. A regression has too few weights to learn its examples by
// heart, so the grades are as good for words that no list and no labelled text holds.
func (v vocabulary) score(path string, language names.Trait) error {
	vectors, err := readVectors(path)
	if err != nil || len(vectors) == 0 {
		return err
	}
	for trait, target := range targets {
		var examples []example
		for _, vec := range vectors {
			if e := v[vec.form]; e != nil && vec.form.Capital {
				if p, ok := target(e); ok {
					examples = append(examples, example{vec.values, p})
				}
			}
		}
		r := fit(examples, len(vectors[0].values))
		for _, vec := range vectors {
			if e := v[vec.form]; e != nil {
				e.set(language+trait, grade(r.logOdds(vec.values)+1, 5, trait.Max()))
			}
		}
	}
	return nil
}

// targets tells for each grade what it should predict of a word, if the word can teach that.
var targets = map[names.Trait]func(*entry) (p float32, ok bool){
	names.GivenScore:   inList(names.GivenLists),
	names.SurnameScore: inList(names.SurnameList),
	names.PlaceScore:   inList(names.PlaceList),
	names.PersonScore: func(e *entry) (float32, bool) {
		uses := e.uses[0] + e.uses[1] + e.uses[2]
		return float32(e.asPerson / uses), uses > 0
	},
}

func inList(list names.Trait) func(*entry) (float32, bool) {
	return func(e *entry) (float32, bool) { return float32(min(e.traits.Get(list), 1)), true }
}
