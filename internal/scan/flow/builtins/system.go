package builtins

func useVariable(c *call) { c.UseEntry(c.Stringify(c.Arg(0))) }

func readVariable(c *call) {
	useVariable(c)
	giveSecret(c, environmentSource)
}

func giveSecret(c *call, source string) cell {
	secret := c.Cell(c.NewData())
	c.MarkSecret(secret, source)
	c.Heap().Flow(secret, c.Result)
	return secret
}

// usesFiles is the behaviour of a function whose first arguments are paths. Beyond those, it is a mixer.
func usesFiles(paths int) behaviour {
	return behaviour{model: func(c *call) {
		for i := range paths {
			c.UseEntry(c.Stringify(c.Arg(i)))
		}
	}}
}

var readsFile = behaviour{takes: "_tf", model: func(c *call) {
	c.UseEntry(c.Stringify(c.Arg(0)))
	contents := giveSecret(c, "a file is read here")
	c.Detached().CallBack(c.ArgsFrom(1), 0, c.Caught(0), contents)
}}
