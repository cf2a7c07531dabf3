package crs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxDepth is about twice the depth of the deepest real CRS.
const maxDepth = 16

// A node is KEYWORD[values and nodes].
type node struct {
	keyword  string
	values   []string
	children []*node
}

func (n *node) is(keywords ...string) bool { return slices.Contains(keywords, n.keyword) }

// child returns the first child with one of the keywords, or nil. Like the other getters, it accepts a nil node.
func (n *node) child(keywords ...string) *node {
	if all := n.all(keywords...); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (n *node) all(keywords ...string) (found []*node) {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		if child.is(keywords...) {
			found = append(found, child)
		}
	}
	return found
}

func (n *node) name() string { return n.value(0) }

func (n *node) value(i int) string {
	if n == nil || i >= len(n.values) {
		return ""
	}
	return n.values[i]
}

func (n *node) number(i int) (float64, error) {
	// PROJ ends numbers in ESRI's dialect with ".0", even after an exponent.
	text := cmp.Or(strings.TrimSuffix(n.value(i), ".0"), n.value(i))
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("%s %.60q has %.30q in place of a number", n.keyword, n.name(), n.value(i))
	}
	return number, nil
}

func (n *node) id() *id {
	if stated := n.child("ID", "AUTHORITY"); stated != nil {
		return &id{strings.ToUpper(stated.name()), code(stated.value(1))}
	}
	return nil
}

// parseWKT reads a list of nodes, because ESRI writes a compound CRS as two side by side.
func parseWKT(text string) ([]*node, error) {
	s := scanner{text: text}
	var root node
	for s.skipSpace(); s.at < len(text); s.skipSpace() {
		start := s.at
		if err := s.item(&root, 0); err != nil {
			return nil, err
		}
		if len(root.values) > 0 {
			s.at = start
			return nil, s.expected("a keyword and its bracket")
		}
		s.accept(",")
	}
	return root.children, nil
}

type scanner struct {
	text string
	at   int
}

const space = " \t\r\n"

func (s *scanner) skipSpace() { s.at = len(s.text) - len(strings.TrimLeft(s.text[s.at:], space)) }

// accept consumes the next character if it is one of those given.
func (s *scanner) accept(characters string) bool {
	s.skipSpace()
	if s.at == len(s.text) || strings.IndexByte(characters, s.text[s.at]) < 0 {
		return false
	}
	s.at++
	return true
}

func (s *scanner) expected(what string) error {
	if s.at == len(s.text) {
		return fmt.Errorf("the CRS is not valid WKT: it ends where %s should be", what)
	}
	return fmt.Errorf("the CRS is not valid WKT: byte %d should start %s, but starts %.20q",
		s.at+1, what, s.text[s.at:])
}

// item adds one value or node to parent.
func (s *scanner) item(parent *node, depth int) error {
	if s.accept(`"`) {
		return s.quoted(parent)
	}
	start := s.at
	for s.at < len(s.text) && isWordByte(s.text[s.at]) {
		s.at++
	}
	word := s.text[start:s.at]
	switch {
	case word == "":
		return s.expected("a value")
	case !s.accept("[("):
		parent.values = append(parent.values, word)
		return nil
	case depth == maxDepth:
		return fmt.Errorf("the CRS is WKT nested more than %d deep", maxDepth)
	}
	n := &node{keyword: strings.ToUpper(word)}
	parent.children = append(parent.children, n)
	for more := true; more; more = s.accept(",") {
		if err := s.item(n, depth+1); err != nil {
			return err
		}
	}
	if !s.accept("])") {
		return s.expected("a comma or a closing bracket")
	}
	return nil
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_+-.:", c) >= 0
}

// quoted reads up to the closing quote. A doubled quote stands for one.
func (s *scanner) quoted(parent *node) error {
	for start := s.at; s.at < len(s.text); s.at++ {
		if strings.HasPrefix(s.text[s.at:], `""`) {
			s.at++
		} else if s.text[s.at] == '"' {
			parent.values = append(parent.values, strings.ReplaceAll(s.text[start:s.at], `""`, `"`))
			s.at++
			return nil
		}
	}
	return s.expected("a closing quote")
}
