//go:build !unix

package cli

import (
	"context"

	"github.com/triggerfish/triggerfish/analyzer"
)

// scanSmall needs a way to replace the running process.
func scanSmall(context.Context, string, *analyzer.Policy) *analyzer.Result { return nil }
