package manifest

import (
	"fmt"
	"strconv"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/fix"
)

// Declare offers to add a host to the manifest. That grants something, so it is never safe.
func (e *Exports) Declare(editor *fix.Editor, host plugin.Endpoint) []plugin.Fix {
	if _, err := plugin.ParseEndpoint(host.URL()); err != nil || e.Manifest == nil {
		return nil
	}
	entry, description := strconv.Quote(host.URL()), fmt.Sprintf("Let the plugin reach %s.", host.URL())
	if list := e.Manifest.Field("declaredEndpoints"); list != nil {
		return editor.AddItem(list.Place, entry, description)
	}
	return editor.AddField(e.Manifest.Place, "declaredEndpoints", "["+entry+"]", description, false)
}
