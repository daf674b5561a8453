package report

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weir-gateway/weir/internal/tenancy"
)

func FuzzAPriceListThatWasReadSurvivesItsExport(f *testing.F) {
	f.Add("Provider;Model;Input;cache read;context_window;note\nOpenAI;-m;1.250,5;$0,125;128.000;x\n", true)
	f.Add("provider,model,input\nopenai,m,1.125\n", true)
	f.Fuzz(func(t *testing.T, file string, semicolons bool) {
		entries, err := ReadPrices([]byte(file))
		if err != nil || strings.Contains(file, "'") { // the guard against formulas
			return
		}
		export := PriceTable(tenancy.OwnPrices{Editable: entries}).CSV(semicolons)
		again, err := ReadPrices(export)
		if err != nil || !reflect.DeepEqual(byKey(again), byKey(entries)) {
			t.Errorf("%s came back as %v, %v", export, again, err)
		}
	})
}

func FuzzRatesThatWereReadCanBeStored(f *testing.F) {
	f.Add("Date,USD,JPY,\n13/02/2026,\"1,0842\",N/A,\n1 March 2026,N/A,1,\n")
	f.Fuzz(func(t *testing.T, file string) {
		list, err := ReadRates([]byte(file))
		seen := map[string]bool{}
		for i := 0; err == nil && i < len(list); i++ {
			if list[i].validate(time.Now()) != nil || seen[list[i].Date] {
				t.Errorf("got %v", list)
			}
			seen[list[i].Date] = true
		}
	})
}
