package intent

// A long text is read a window at a time, since its words take several times its size. The overlap holds any sign and what denies it.
// Neither counts blank space, which could otherwise part the words of a sign.
const window, overlap = 1 << 20, 32 << 10

// byWindow returns the requests that judge finds in the windows of a text.
func (j *Judge) byWindow(text string, judge func(part string) []Request) (requests []Request) {
	if len(text) <= window {
		return judge(text)
	}
	for start, end := 0, 0; start < len(text) && len(requests) < j.Limit; start = end {
		end = advance(text, start, window)
		from := retreat(text, start, overlap)
		for _, request := range judge(text[from:advance(text, end, overlap)]) {
			request.Start, request.End = from+request.Start, from+request.End
			if start <= request.Start && request.Start < end {
				requests = append(requests, request)
			}
		}
	}
	return requests
}

// advance returns the offset that is a number of bytes farther on, not counting blank ones.
func advance(text string, at, count int) int {
	for ; at < len(text) && count > 0; at++ {
		if text[at] > ' ' {
			count--
		}
	}
	return at
}

// retreat is advance, backwards.
func retreat(text string, at, count int) int {
	for ; at > 0 && count > 0; at-- {
		if text[at-1] > ' ' {
			count--
		}
	}
	return at
}
