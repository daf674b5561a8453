// Package e2e tests the real binary against simulated providers.
package e2e

import (
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const chatPath = "/compat/chat/completions"
