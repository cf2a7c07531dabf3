package main

// The command reaches every cloud. A program that uses the library imports only those that it needs.
import (
	_ "github.com/geoparq/geoparq/convert/store/azure"
	_ "github.com/geoparq/geoparq/convert/store/gcs"
	_ "github.com/geoparq/geoparq/convert/store/s3"
)
