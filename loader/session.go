package loader

import (
	"fmt"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plugin"
)

// taint is the highest classification that a session has seen, and whose data that was.
type taint struct {
	level plugin.Level
	// soleSource is the plugin that all the classified data came from, or nil if some came from elsewhere.
	soleSource *grant
}

// admit refuses code that could carry the session's data to a place that is not fit for it.
func (t taint) admit(g *grant) error {
	hasHosts := g.trusted || len(g.endpoints) > 0
	lacksClearance := t.level > plugin.Public && hasHosts && !g.vouched && !t.comesOnlyFrom(g)
	if g.label < t.level || lacksClearance {
		return writeDown{g, t.level}
	}
	return nil
}

// comesOnlyFrom also holds for a later version of the source, unless that has gained a host.
func (t taint) comesOnlyFrom(g *grant) bool {
	source := t.soleSource
	return source != nil && g != nil && source.name == g.name && source.origin == g.origin && source.reachesAllOf(g)
}

// session is the taint, and the channel that it is held to.
type session struct {
	channel plugin.Level

	mu    sync.Mutex
	taint taint
}

func newSession(start, channel string) (s *session, err error) {
	s = &session{}
	if s.taint.level, err = plugin.ParseLevel(start); err != nil {
		return nil, fmt.Errorf("taint: %w", err)
	}
	if s.channel, err = plugin.ParseLevel(channel); err != nil {
		return nil, fmt.Errorf("channel: %w", err)
	}
	return s, nil
}

// Taint returns the session's taint.
func (l *Loader) Taint() string { return l.session.current().level.String() }

// EscalateTaint raises the session's taint, for data that reached the agent some other way. A lower level does not lower it.
func (l *Loader) EscalateTaint(classification string) error {
	return l.session.escalate(classification, nil)
}

func (s *session) escalate(classification string, source *grant) error {
	level, err := plugin.ParseLevel(classification)
	if err == nil {
		s.raise(level, source)
	}
	return err
}

func (s *session) current() taint {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taint
}

// raise notes that the session has seen data of a level. source is nil unless that is a plugin's.
func (s *session) raise(level plugin.Level, source *grant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case level == plugin.Public:
		return
	case s.taint.level == plugin.Public:
		s.taint.soleSource = source
	case !s.taint.comesOnlyFrom(source):
		s.taint.soleSource = nil
	}
	s.taint.level = max(s.taint.level, level)
}

func (s *session) checkChannel() error {
	if level := s.current().level; level > s.channel {
		return fmt.Errorf("result withheld: the session's taint is %s, and the channel is classified %s", level, s.channel)
	}
	return nil
}
