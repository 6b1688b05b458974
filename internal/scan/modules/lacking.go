package modules

import "github.com/triggerfish/triggerfish/internal/scan/source"

// putOff keeps an installed file from being analysed as own code, at length and in vain, while its package may be yet to come.
func (p *Program) putOff(module *Module) {
	if p.lacks != nil && p.lacks() && module.Package == nil && source.IsInstalled(module.Name) {
		module.Fault = source.FaultIn(module.Name, "a package is yet to be fetched", "")
	}
}
