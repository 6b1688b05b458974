// Package nopolicy is imported to keep the policy of whoever runs the tests out of them.
package nopolicy

import "os"

func init() { _ = os.Setenv("TRIGGERFISH_POLICY", os.DevNull) }
