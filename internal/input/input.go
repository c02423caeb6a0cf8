// Package input marks the errors that are the user's to mend, such as a
// malformed file or a setting out of range, so that the command can tell them
// from failures.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Errorf formats an error as [fmt.Errorf] does and marks it as wrong input.
func Errorf(format string, args ...any) error {
	return mistake{fmt.Errorf(format, args...)}
}

// Is reports whether err, or an error that it wraps, came from this package.
func Is(err error) bool {
	_, ok := errors.AsType[mistake](err)
	return ok
}

// Range checks that least ≤ value ≤ most. NaN is in no range.
func Range[T cmp.Ordered](setting string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return Errorf("%s is %v; set it between %v and %v", setting, value, least, most)
}

// OneOf checks that value is among the choices.
func OneOf(setting, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return Errorf("%s is %q; choose one of %s", setting, value, strings.Join(choices, ", "))
}
