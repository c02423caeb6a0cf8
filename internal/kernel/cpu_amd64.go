//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func availableLevels() []int {
	switch x86 := &cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return []int{portable}
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL:
		return []int{portable, avx2, avx512}
	default:
		return []int{portable, avx2}
	}
}
