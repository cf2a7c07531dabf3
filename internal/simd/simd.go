// Package simd says whether the loops that are written in assembly can run. Each has a twin in Go for when they cannot.
package simd

import "golang.org/x/sys/cpu"

// HasAVX2 reports whether the processor has AVX2, and the instructions on bits that came with it.
// Tests clear it, to run the twins.
var HasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ
