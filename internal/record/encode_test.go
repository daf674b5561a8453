package record

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// fill gives every field of v a value of its own.
func fill(v reflect.Value, n *int64) {
	*n++
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(*n, *n).UTC()))
	case v.CanInt():
		v.SetInt(*n)
	case v.CanUint():
		v.SetUint(uint64(*n % 256))
	case v.CanFloat():
		v.SetFloat(float64(*n) / 8)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("\"é\x00" + time.Duration(*n).String())
	case v.Kind() == reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value, n)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("a"), value)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, n)
		}
	default:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			fill(v.Index(i), n)
		}
	}
}

func TestEveryFieldIsWrittenAsTheStandardLibraryWouldWriteIt(t *testing.T) {
	entry, details := new(Entry), new(Details)
	fill(reflect.ValueOf(entry).Elem(), new(int64))
	fill(reflect.ValueOf(details).Elem(), new(int64))
	for _, v := range []interface{ appendJSON([]byte) []byte }{entry, details, &Entry{Attempts: make([]Attempt, 1)}, new(Details)} {
		if got, want := v.appendJSON(nil), must(json.Marshal(v)); string(got) != string(want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
