package worker

// raiseStartingStacks parks a goroutine with a large frame. Go starts each goroutine with a stack
// of the average size in use, and esbuild would regrow a dozen small ones for every file.
func raiseStartingStacks() {
	go func() { park(0) }()
}

//go:noinline
func park(index int) byte {
	var frame [128 << 10]byte
	frame[index] = 1
	<-make(chan struct{})
	return frame[index/2]
}
