package parquetio

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// part is a column's type, or a piece of it, as readers understand it.
// Parquet has several ways to spell a list or a map, and they all give the same part.
type part struct {
	form     form
	node     Node
	nullable bool
	// key tells it from its siblings: the quoted name of a struct's field, or else its role.
	key string
	// children are the fields of a struct, the element of a list, or the key and value of a map.
	children []part
}

type form uint8

const (
	formValue form = iota
	formStruct
	formList
	formMap
)

// tree is a node with its children, as the file has them.
type tree struct {
	Node
	children []tree
}

func treeOf(nodes []Node) (t tree, rest []Node) {
	t.Node, rest = nodes[0], nodes[1:]
	for range t.NumChildren.V {
		var child tree
		child, rest = treeOf(rest)
		t.children = append(t.children, child)
	}
	return t, rest
}

func (t tree) repeats() bool { return t.RepetitionType.V == format.Repeated }

// partOf returns the type of a column whose nodes [Leaves] accepts.
func partOf(nodes []Node) part {
	t, _ := treeOf(nodes)
	return t.part()
}

func (t tree) part() part {
	if t.repeats() {
		return listOf(t.Node, t.content())
	}
	p := t.content()
	p.nullable = t.RepetitionType.V == format.Optional
	return p
}

// content returns the type of one of the node's values, whatever its repetition.
func (t tree) content() part {
	if len(t.children) == 0 {
		return part{form: formValue, node: t.Node}
	}
	logical := logicalType(t.Node)
	_, isList := logical.(*format.ListType)
	_, isMap := logical.(*format.MapType)
	entry := t.children[0]
	switch {
	case !isList && !isMap, len(t.children) > 1, !entry.repeats():
		return t.asStruct()
	case isMap && len(entry.children) == 2:
		key, value := entry.children[0].part(), entry.children[1].part()
		key.key, value.key = "key", "value"
		return part{form: formMap, node: t.Node, children: []part{key, value}}
	case entry.wrapsElementOf(t.Name):
		return listOf(t.Node, entry.children[0].part())
	}
	return listOf(t.Node, entry.content())
}

// wrapsElementOf reports whether the repeated node of a list is only its middle level.
// In old files it may be the element itself, which Parquet's backward-compatibility rules tell.
func (t tree) wrapsElementOf(list string) bool {
	return len(t.children) == 1 && !t.children[0].repeats() && t.Name != "array" && t.Name != list+"_tuple"
}

func (t tree) asStruct() part {
	p := part{form: formStruct, node: t.Node}
	seen := map[string]int{}
	for _, child := range t.children {
		field := child.part()
		field.key = strconv.Quote(child.Name)
		if seen[child.Name]++; seen[child.Name] > 1 {
			field.key += fmt.Sprintf(" (%d)", seen[child.Name])
		}
		p.children = append(p.children, field)
	}
	return p
}

func listOf(n Node, element part) part {
	element.key = "element"
	return part{form: formList, node: n, children: []part{element}}
}

// appendNodes spells a part in Parquet's standard way.
func (p part) appendNodes(nodes []Node, name string) []Node {
	repetition := format.Required
	if p.nullable {
		repetition = format.Optional
	}
	if p.form == formValue || p.form == formStruct {
		n := p.node
		n.Name, n.RepetitionType = name, thrift.New(repetition)
		nodes = append(nodes, n)
		for _, field := range p.children {
			nodes = field.appendNodes(nodes, field.node.Name)
		}
		return nodes
	}
	outer := groupNode(name, repetition, 1)
	middle := groupNode("list", format.Repeated, len(p.children))
	outer.FieldID = p.node.FieldID
	outer.LogicalType.Value, outer.ConvertedType = &format.ListType{}, thrift.New(deprecated.List)
	if p.form == formMap {
		middle.Name = "key_value"
		outer.LogicalType.Value, outer.ConvertedType = &format.MapType{}, thrift.New(deprecated.Map)
	}
	nodes = append(nodes, outer, middle)
	for _, child := range p.children {
		nodes = child.appendNodes(nodes, child.key)
	}
	return nodes
}

// route is the way from a column down to one of its leaves. On it each part
// is a step, which a null ends, and each list or map one more, which an empty one ends.
type route struct {
	// path names the leaf, in the same way however the column is spelled.
	path string
	// steps holds, for each definition level, how many steps an entry of that level has passed.
	steps []uint16
}

// routesOf returns the route of each leaf of a column.
func routesOf(nodes []Node) (routes []route) {
	var walk func(p part, r route, passed uint16)
	walk = func(p part, r route, passed uint16) {
		r.steps = slices.Clone(r.steps)
		if p.nullable {
			r.steps = append(r.steps, passed)
		}
		passed++
		switch p.form {
		case formValue:
			routes = append(routes, route{r.path, append(r.steps, passed)})
		case formList, formMap:
			r.steps = append(r.steps, passed)
			passed++
		}
		for _, child := range p.children {
			walk(child, route{r.path + "." + child.key, r.steps}, passed)
		}
	}
	walk(partOf(nodes), route{}, 0)
	return routes
}
