//go:build !unix

package fetch

import "os/exec"

func killWithChildren(*exec.Cmd) {}
