package celltext

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestAppendVerticesAgreesWithStrconv(t *testing.T) {
	if _, n, _ := AppendVertices(nil, append(make([]byte, 0, 99), "(1 2)"...), 1, 2, Spaced); n == 0 {
		t.Skip("there are no vector instructions")
	}
	const number = `-?[0-9.]+`
	numbers := regexp.MustCompile(number)
	random, all := rand.New(rand.NewPCG(1, 2)), 0
	for _, syntax := range []VertexSyntax{Spaced, Bracketed} {
		for ordinates := 2; ordinates <= 4; ordinates++ {
			vertex := ` ?` + number + strings.Repeat(`  ?`+number, ordinates-1)
			if syntax == Bracketed {
				vertex = ` ?\[ ?` + number + strings.Repeat(` ?, ?`+number, ordinates-1) + ` ?\]`
			}
			grammar := regexp.MustCompile(`^\(` + vertex + `(,` + vertex + `)*$`)
			for range 10_000 {
				text := randomVertices(random, ordinates, syntax)
				text = text[:len(text)-random.IntN(2)*random.IntN(len(text))]
				got, n, end := AppendVertices(make([]byte, 0, random.IntN(200)), text, 1, ordinates, syntax)
				var want []byte
				for _, digits := range numbers.FindAll(text[:end], -1) {
					v, err := strconv.ParseFloat(string(digits), 64)
					if err != nil {
						t.Fatalf("%s: took %s", text, digits)
					}
					want = binary.LittleEndian.AppendUint64(want, math.Float64bits(v))
				}
				isWhole := grammar.Match(text[:end]) && (syntax == Bracketed || text[end] == ',' || text[end] == ')')
				if all += n; !bytes.Equal(got, want) || len(got) != 8*n*ordinates || n > 0 && !isWhole {
					t.Fatalf("%s: %d vertices up to %d are %x, want %x", text, n, end, got, want)
				}
			}
		}
	}
	if all < 30_000 {
		t.Errorf("only %d vertices were read", all)
	}
}

// randomVertices returns a list of them in round brackets, with a fault now and then.
func randomVertices(random *rand.Rand, ordinates int, syntax VertexSyntax) []byte {
	space := func() string { return " "[:random.IntN(2)] }
	var vertices []string
	for range 5 {
		numbers := make([]string, ordinates)
		for i := range numbers {
			v := random.NormFloat64() * math.Pow10(random.IntN(9)-2)
			if numbers[i] = strconv.FormatFloat(v, 'f', random.IntN(19)-1, 64); random.IntN(10) == 0 {
				numbers[i] = string(randomNumeral(random))
			}
		}
		if syntax == Spaced {
			vertices = append(vertices, strings.Join(numbers, " "))
		} else {
			vertices = append(vertices, "["+space()+strings.Join(numbers, ","+space())+space()+"]")
		}
	}
	text := []byte("(" + strings.Join(vertices, ","+space()) + ")")
	text[1+random.IntN(len(text)-1)] = "0[], .-e"[random.IntN(8)]
	return slices.Grow(text, random.IntN(64))
}

func BenchmarkAppendVertices(b *testing.B) {
	for _, vertex := range []string{"-101.7536936 38.4736187,", "-101.75369361234567 38.473618712345678,"} {
		b.Run(vertex, func(b *testing.B) {
			text, room := []byte("("+strings.Repeat(vertex, 100)), make([]byte, 0, 1600)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				AppendVertices(room, text, 1, 2, Spaced)
			}
		})
	}
}
