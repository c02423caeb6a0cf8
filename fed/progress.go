package fed

// Progress is told how far a named stage has come. Calls may be concurrent.
type Progress func(stage string, done, total int)

// Of returns the reporter for one stage. It works on a nil Progress too.
func (p Progress) Of(stage string) func(done, total int) {
	return func(done, total int) {
		if p != nil {
			p(stage, done, total)
		}
	}
}

// Within returns a Progress that puts a prefix before each stage's name.
func (p Progress) Within(prefix string) Progress {
	return func(stage string, done, total int) { p.Of(prefix+stage)(done, total) }
}
