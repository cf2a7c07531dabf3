package parquetio

// trialEvery is how many row groups follow one choice of compression methods.
const trialEvery = 64

// Trial holds the compression method of each leaf, for a run of row groups. The first of
// them tries the methods, and the others wait for its choice, so no result depends on timing.
type Trial struct {
	choices []choice
	// leads says that this group is the first, which tries the methods.
	leads bool
}

type choice struct {
	method method // 0 until a page has been tried
	made   chan struct{}
}

// Trials hands out the Trial of each row group in turn. Every one must be passed to [Encoder.Encode].
type Trials struct {
	Table *Table

	current []choice
	count   int
}

// Next returns the Trial for the next row group.
func (t *Trials) Next() Trial {
	leads := t.count%trialEvery == 0
	t.count++
	if leads {
		t.current = make([]choice, len(t.Table.leaves))
		for i := range t.current {
			t.current[i].made = make(chan struct{})
		}
	}
	return Trial{t.current, leads}
}

// method returns the method for a page of a leaf's values.
func (t Trial) method(leaf int, try func() (method, error)) (_ method, err error) {
	c := &t.choices[leaf]
	if t.leads && c.method == 0 {
		c.method, err = try()
		close(c.made)
	}
	<-c.made
	return c.method, err
}

// end lets the other groups go on if the first one failed.
func (t Trial) end() {
	if !t.leads {
		return
	}
	for leaf := range t.choices {
		_, _ = t.method(leaf, func() (method, error) { return methodFast, nil })
	}
}
