// Command onecall is the least that a program can do with the library. A test weighs it.
package main

import (
	"context"
	"log"
	"os"

	"github.com/geoparq/geoparq/convert"
)

func main() {
	report, err := convert.Run(context.Background(), convert.From(os.Args[1]), os.Args[2], convert.Options{})
	if err != nil {
		log.Fatal(err)
	}
	log.Print(report)
}
