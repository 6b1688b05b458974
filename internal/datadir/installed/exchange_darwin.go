package installed

import (
	"os"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error {
	return os.NewSyscallError("renamex_np "+b, unix.RenamexNp(a, b, unix.RENAME_SWAP))
}
