package printable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fedpriv/fedpriv/internal/printable"
)

func TestText(t *testing.T) {
	assert.Equal(t, `\x1b[2J\t\n\u009b\u202e`, printable.Text("\x1b[2J\t\n\u009b\u202e"))
	assert.Equal(t, "\ufffd", printable.Text("\x9b"))
	const harmless = "Amélie's \\ \"日本\" 👩\u200d🔬"
	assert.Equal(t, harmless, printable.Text(harmless))
}
