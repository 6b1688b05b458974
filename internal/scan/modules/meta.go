package modules

import (
	_ "embed" // for meta.ts
	"fmt"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// This file gives each file of a bundle an import.meta of its own.

const (
	metaName    = runtimeName + "/meta"
	ownMetaName = runtimeName + "/own-meta"
)

//go:embed meta.ts
var metaCode string

func metaOf(module *Module) syntax.Answer {
	return generated("import.meta of ", module,
		fmt.Sprintf("import { metaOf } from %q; export default metaOf(%s);", metaName, literal(module.Name)))
}
