package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/triggerfish/triggerfish/internal/packages/fetch"
)

// endingSignals leaves out those that the program was started to ignore, as under nohup.
var endingSignals = append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)

// deliveryTime is ample for a signal that the process sends itself to end it.
const deliveryTime = 100 * time.Millisecond

// stopFetchesOnExit leaves no npm, Deno or directory of a fetch behind. Call its result before the program ends.
//
// A signal is held back until the fetches have stopped, and then sent again. So it ends the program as it would have,
// unless a command is listening for it.
func stopFetchesOnExit() (finish func()) {
	signals, handled := make(chan os.Signal, 1), make(chan struct{})
	if runtime.GOOS != "windows" { // which cannot send a signal again, and whose Ctrl-C reaches npm too
		signal.Notify(signals, endingSignals...)
	}
	go func() {
		defer close(handled)
		received, signalled := <-signals
		if !signalled {
			return
		}
		fetch.Stop()
		signal.Stop(signals)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
			time.Sleep(deliveryTime)
		}
	}()
	return func() {
		fetch.Stop()
		signal.Stop(signals)
		close(signals)
		<-handled
	}
}

// untilSignal is for a command that ends by itself on a signal, with its own exit code.
func untilSignal(parent context.Context) (ctx context.Context, stop func()) {
	ctx, stopListening := signal.NotifyContext(parent, endingSignals...)
	return ctx, func() {
		if ctx.Err() == nil { // or else stopFetchesOnExit may yet send the signal again
			stopListening()
		}
	}
}
