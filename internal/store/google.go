package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"cloud.google.com/go/storage"
	"github.com/googleapis/gax-go/v2"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iterator"
	"google.golang.org/api/option"
)

// googleBucket is a bucket of Google Cloud Storage. The tag of an object's version is its generation.
type googleBucket struct{ handle *storage.BucketHandle }

func connectGoogle(ctx context.Context, name string) (driver, error) {
	var transport http.RoundTripper = storedRanges{webClient().Transport}
	if os.Getenv("STORAGE_EMULATOR_HOST") == "" {
		credentials, err := google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
		if err != nil {
			const remedy = "run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS"
			return nil, fmt.Errorf("%w; %s", err, remedy)
		}
		transport = &oauth2.Transport{Base: transport, Source: credentials.TokenSource}
	}
	client, err := storage.NewClient(ctx, option.WithHTTPClient(&http.Client{Transport: transport}))
	if err != nil {
		return nil, err
	}
	client.SetRetry(
		storage.WithPolicy(storage.RetryAlways),
		storage.WithMaxAttempts(attempts),
		storage.WithBackoff(gax.Backoff{Initial: 2 * firstPause, Max: longPause}),
	)
	return googleBucket{client.Bucket(name)}, nil
}

// storedRanges hides the encoding of a range from the SDK. That takes a reply in gzip for one that starts at the
// object's first byte, and so skips bytes when it goes on after a broken connection.
type storedRanges struct{ base http.RoundTripper }

func (t storedRanges) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := t.base.RoundTrip(request)
	if err == nil && request.Header.Get("Range") != "" {
		reply.Header.Del("Content-Encoding")
		reply.Header.Del("X-Goog-Stored-Content-Encoding")
	}
	return reply, err
}

func (googleBucket) limits() limits {
	return limits{formerlyEscaped: func(c byte) bool { return c == '\n' || c == '\r' }}
}

func (googleBucket) explain(err error) error {
	if reply, ok := errors.AsType[*googleapi.Error](err); ok {
		return statusError(reply.Code, withoutSecrets(reply.Message))
	}
	if errors.Is(err, storage.ErrObjectNotExist) || errors.Is(err, storage.ErrBucketNotExist) {
		return statusError(http.StatusNotFound, "")
	}
	return nil
}

func (b googleBucket) head(ctx context.Context, key string) (attributes, error) {
	reply, err := b.handle.Object(key).Attrs(ctx)
	if err != nil {
		return attributes{}, err
	}
	return attributes{
		version:  version{reply.Size, strconv.FormatInt(reply.Generation, 10)},
		encoding: reply.ContentEncoding,
		mark:     reply.Metadata[uploadMark],
	}, nil
}

func (b googleBucket) read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, version, error) {
	object := b.handle.Object(key).ReadCompressed(true) // the server ignores ranges of what it unpacks
	r, err := object.NewRangeReader(ctx, offset, length)
	if err != nil {
		return nil, version{}, err
	}
	return r, version{r.Attrs.Size, strconv.FormatInt(r.Attrs.Generation, 10)}, nil
}

func (b googleBucket) list(ctx context.Context, l listing, visit func(listed) bool) error {
	objects := b.handle.Objects(ctx, &storage.Query{Prefix: l.prefix, Delimiter: l.delimiter()})
	objects.PageInfo().MaxSize = int(l.pageSize)
	for {
		o, err := objects.Next()
		if errors.Is(err, iterator.Done) {
			return nil
		} else if err != nil {
			return err
		}
		if o.Prefix == "" && !visit(listed{o.Name, o.Size, o.Metadata[uploadMark]}) {
			return nil
		}
	}
}

func (b googleBucket) remove(ctx context.Context, key string) error {
	return b.handle.Object(key).Delete(ctx)
}

func (b googleBucket) write(ctx context.Context, w writing, body io.Reader) error {
	object := b.handle.Object(w.key)
	if w.absent {
		object = object.If(storage.Conditions{DoesNotExist: true})
	} else if w.tag != "" {
		generation, err := strconv.ParseInt(w.tag, 10, 64)
		if err != nil {
			return err
		}
		object = object.If(storage.Conditions{GenerationMatch: generation})
	}
	ctx, abandon := context.WithCancel(ctx) // the only way to end a writer without committing it
	defer abandon()
	writer := object.NewWriter(ctx)
	writer.ContentType = w.contentType
	writer.Metadata = map[string]string{uploadMark: w.mark}
	writer.ChunkSize = int(w.parts.size)
	if _, err := io.Copy(writer, body); err != nil {
		return err
	}
	if err := beginCommit(ctx); err != nil {
		return err
	}
	return writer.Close()
}
