//go:build !linux && !darwin

package installed

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
