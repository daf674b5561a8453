package gateway

import (
	"net/http"

	"github.com/weir-gateway/weir/internal/meter"
	"github.com/weir-gateway/weir/internal/price"
)

// A Purse caps what some calls from inside cost together, beside the budgets. Their retries, fallbacks and side
// calls draw on it too.
type Purse interface {
	// Reserve sets amount aside if that much is left, and returns what was left before.
	Reserve(amount price.USD) (left price.USD, err error)
	// Settle puts an attempt's cost in the place of its reservation.
	Settle(reserved, cost price.USD)
}

// cappedOutput is the output limit of a call that has none, unless its model writes less. Without one, a single
// call would reserve all of the cap.
const cappedOutput = 8192

// draw reserves the most that the attempt can cost, with a lower output limit if only that fits.
func (a *attempt) draw() (reserved price.USD, err error) {
	if a.price == nil {
		return 0, refusal(http.StatusBadRequest, "model_unpriced", "A cost cap applies, and the %s model %q has no price.", a.target.Provider, a.target.Model)
	}
	if a.request.MaxOutput == 0 && a.generates() {
		if _, err := a.lowerOutput(cappedOutput); err != nil {
			return 0, err
		}
	}
	demand := a.demand(true)
	amount := a.bound(demand)
	left, err := a.purse.Reserve(amount)
	if err != nil || amount <= left {
		return amount, err
	}
	fits := a.fittingOutput(&meter.Refusal{Obstacle: meter.TooCostly, Left: left + a.costBefore}, demand)
	if lowered, err := a.lowerOutput(fits); err != nil {
		return 0, err
	} else if lowered {
		return a.draw()
	}
	return 0, refusal(http.StatusPaymentRequired, "cost_cap_reached", "The call may cost up to %s USD, and %s USD of the cost cap is left.", amount, left)
}
