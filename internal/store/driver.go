package store

import (
	"context"
	"io"
)

// driver is one bucket, through its cloud's SDK. Keys reach the store exactly as they are given.
// It retries passing faults itself, and returns the SDK's errors.
type driver interface {
	// head describes an object.
	head(ctx context.Context, key string) (attributes, error)
	// read starts to read a part of an object's bytes as they are stored.
	read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, version, error)
	// list calls visit for each object, in any order, until that returns false.
	list(ctx context.Context, l listing, visit func(listed) bool) error
	// write calls [beginCommit] before the request that makes the object visible. After a failure it drops the parts.
	write(ctx context.Context, w writing, body io.Reader) error
	remove(ctx context.Context, key string) error

	// explain returns a [refusal] for a reply of failure, advice for an error that it knows, and otherwise nil.
	explain(err error) error
	limits() limits
}

// connectors makes the driver for a bucket, by the scheme of its URL. The settings come from the environment.
var connectors = map[string]func(ctx context.Context, bucket string) (driver, error){
	"s3":     connectS3,
	"gs":     connectGoogle,
	"azblob": connectAzure,
}

// limits is what a cloud cannot store.
type limits struct {
	// parts is the most in one object, or 0 for any number.
	parts int64
	// reserved holds the characters that the cloud would change in a key.
	reserved string
	// formerlyEscaped reports whether geoparq 0.1 wrote a character of a key as an escape.
	formerlyEscaped func(c byte) bool
}

// attributes describes an object.
type attributes struct {
	version
	encoding string // its Content-Encoding
	mark     string // its metadata entry uploadMark
}

// listing asks for the objects whose keys start with a prefix.
type listing struct {
	prefix   string
	shallow  bool // only those with no slash after the prefix
	pageSize int32
}

func (l listing) delimiter() string {
	if l.shallow {
		return "/"
	}
	return ""
}

// listed is an object in a listing.
type listed struct {
	key  string
	size int64
	mark string // "" if it has none, or the cloud's listings do not tell
}

// writing asks for an object to be written.
type writing struct {
	key         string
	contentType string
	mark        string
	parts       partPlan
	condition
}

// condition is what must be at a key for a write to happen. The zero value lets it replace anything.
type condition struct {
	absent bool
	tag    string // of the version to replace
}
