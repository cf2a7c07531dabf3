package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/geoparq/geoparq/internal/option"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// printText prints text in which names and values from files cannot act on the terminal.
func printText(w io.Writer, text string) { _ = writeText(w, text) }

func writeText(w io.Writer, text string) error {
	var safe strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' {
			safe.WriteRune(r)
		} else {
			safe.WriteString(suggest.Line(string(r)))
		}
	}
	_, err := io.WriteString(w, safe.String())
	return err
}

func printNotes(notes ...string) {
	for _, note := range notes {
		printText(os.Stderr, "note: "+option.AsFlags(suggest.Line(note))+"\n")
	}
}

// hideSecrets returns a message with each argument in it as it may be shown. The flag parser repeats what it refuses.
func hideSecrets(message string, arguments []string) string {
	for _, argument := range arguments {
		if strings.HasPrefix(argument, "-") {
			_, argument, _ = strings.Cut(argument, "=")
		}
		if shown := store.Display(argument); shown != argument {
			redactor := strings.NewReplacer(strconv.Quote(argument), strconv.Quote(shown), argument, shown)
			message = redactor.Replace(message)
		}
	}
	return message
}

// printResult prints a verb's result on stdout, for people or as one line of JSON.
func printResult(result fmt.Stringer, asJSON bool) (err error) {
	if asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(result)
	} else {
		err = writeText(os.Stdout, result.String())
	}
	if err != nil {
		return failure{err}
	}
	return nil
}
