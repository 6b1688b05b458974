package installed

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error {
	err := unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
	if errors.Is(err, unix.EINVAL) { // from a file system without the flag, such as NFS
		return errors.ErrUnsupported
	}
	return os.NewSyscallError("renameat2 "+b, err)
}
