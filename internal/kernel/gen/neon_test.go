package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

func TestADisassemblerReadsEveryWordAsItsComment(t *testing.T) {
	assembly, err := os.ReadFile("../asm_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(assembly)) {
		code, want, _ := strings.Cut(strings.TrimSpace(line), " // ")
		if !strings.HasPrefix(code, "WORD") {
			continue
		}
		var word uint32
		if _, err := fmt.Sscanf(code, "WORD $0x%x", &word); err != nil {
			t.Fatalf("%s: %v", code, err)
		}
		decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
		if err != nil {
			t.Fatalf("%s: %v", code, err)
		}
		if got := arm64asm.GNUSyntax(decoded); got != want {
			t.Errorf("%s is %q, not %q", code, got, want)
		}
		seen[strings.Fields(want)[0]] = true
	}
	for _, e := range encodings {
		if !seen[strings.Fields(e.syntax)[0]] {
			t.Errorf("no kernel uses %q, so it is unchecked", e.syntax)
		}
	}
}
