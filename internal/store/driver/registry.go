package driver

import (
	"context"
	"fmt"
)

// Connector makes the client for a bucket. The settings come from the environment.
type Connector func(ctx context.Context, bucket string) (Bucket, error)

// importPaths names the package that registers each scheme.
var importPaths = map[string]string{
	"s3":     "github.com/geoparq/geoparq/convert/store/s3",
	"gs":     "github.com/geoparq/geoparq/convert/store/gcs",
	"azblob": "github.com/geoparq/geoparq/convert/store/azure",
}

var connectors = map[string]Connector{}

// Register makes a scheme usable. Only an init function may call it.
func Register(scheme string, connect Connector) { connectors[scheme] = connect }

// IsScheme reports whether URLs with a scheme name a bucket, whether or not the program has their driver.
func IsScheme(scheme string) bool { return importPaths[scheme] != "" }

// Find returns the connector for a bucket's scheme, or an error that names the import that the program lacks.
func Find(scheme string) (Connector, error) {
	connect, ok := connectors[scheme]
	if !ok {
		return nil, fmt.Errorf("this program has no driver for %s://; add: import _ %q", scheme, importPaths[scheme])
	}
	return connect, nil
}
