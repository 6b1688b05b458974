package loader

import (
	"fmt"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/manifest"
)

// session is the taint, and the rules that depend on it.
type session struct {
	channel manifest.Level

	mu    sync.Mutex
	taint manifest.Level
}

func newSession(taint, channel string) (s *session, err error) {
	s = &session{}
	if s.taint, err = manifest.ParseLevel(taint); err != nil {
		return nil, fmt.Errorf("taint: %w", err)
	}
	if s.channel, err = manifest.ParseLevel(channel); err != nil {
		return nil, fmt.Errorf("channel: %w", err)
	}
	return s, nil
}

// Taint returns the session's taint.
func (l *Loader) Taint() string { return l.session.level().String() }

// EscalateTaint raises the session's taint, for data that reached the agent some other way. A lower level changes nothing.
func (l *Loader) EscalateTaint(classification string) error {
	level, err := manifest.ParseLevel(classification)
	if err == nil {
		l.session.raise(level)
	}
	return err
}

func (s *session) level() manifest.Level { return s.raise(manifest.Public) }

// raise returns the resulting taint.
func (s *session) raise(level manifest.Level) manifest.Level {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taint = max(s.taint, level)
	return s.taint
}

func (s *session) checkWriteDown(name string, classification manifest.Level) error {
	if taint := s.level(); classification < taint {
		return fmt.Errorf("no write-down: %s is classified %s, and the session's taint is %s", name, classification, taint)
	}
	return nil
}

func (s *session) checkChannel() error {
	if taint := s.level(); taint > s.channel {
		return fmt.Errorf("result withheld: the session's taint is %s, and the channel is classified %s", taint, s.channel)
	}
	return nil
}

// levels returns the classifications, in rising order.
func levels() []manifest.Level {
	return []manifest.Level{manifest.Public, manifest.Internal, manifest.Confidential, manifest.Restricted}
}

func levelNames() []string {
	var names []string
	for _, level := range levels() {
		names = append(names, level.String())
	}
	return names
}
