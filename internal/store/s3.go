package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// s3Bucket is a bucket of Amazon S3 or a compatible store.
type s3Bucket struct {
	client *s3.Client
	name   string
}

func connectS3(ctx context.Context, name string) (driver, error) {
	payer := strings.ToLower(os.Getenv("AWS_REQUEST_PAYER"))
	if payer != "" && payer != "requester" {
		return nil, fmt.Errorf("AWS_REQUEST_PAYER is %q; set it to requester, or unset it", payer)
	}
	httpClient := awshttp.NewBuildableClient().WithTransportOptions(tune)
	settings, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}), config.WithHTTPClient(httpClient))
	if err != nil {
		return nil, err
	}
	client := s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1") // which compatible stores take for "any"
		o.Retryer = awsretry.NewStandard(setS3Retries)
		if o.BaseEndpoint != nil {
			o.UsePathStyle = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
		if slices.Contains([]string{"yes", "true", "on", "1"}, strings.ToLower(os.Getenv("AWS_NO_SIGN_REQUEST"))) {
			o.Credentials = aws.AnonymousCredentials{}
		}
		if payer != "" {
			o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", payer))
		}
	})
	if endpoint, err := url.Parse(orZero(client.Options().BaseEndpoint)); err != nil || endpoint.RawQuery != "" {
		// The SDK's message would quote it, with any password.
		return nil, errors.New("AWS_ENDPOINT_URL, or the profile's endpoint, must be a valid URL without a query")
	}
	return s3Bucket{client, name}, nil
}

func setS3Retries(o *awsretry.StandardOptions) {
	o.MaxAttempts = attempts
	o.RateLimiter = ratelimit.None
	o.Retryables = append(o.Retryables,
		awsretry.RetryableHTTPStatusCode{Codes: map[int]struct{}{http.StatusTooManyRequests: {}}},
		awsretry.RetryableErrorCode{Codes: map[string]struct{}{"ConditionalRequestConflict": {}}},
	)
	o.Backoff = awsretry.BackoffDelayerFunc(func(failures int, err error) (time.Duration, error) {
		if s3Status(err) == http.StatusTooManyRequests {
			return max(pause(failures), writeInterval), nil
		}
		return pause(failures), nil
	})
}

// s3Status returns the status of the reply behind an error, or 0.
func s3Status(err error) int {
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return reply.HTTPStatusCode()
	}
	return 0
}

func (s3Bucket) limits() limits {
	return limits{parts: 10_000, formerlyEscaped: func(c byte) bool { return c < ' ' }}
}

func (s3Bucket) explain(err error) error {
	// The failure of a service that hands out credentials says nothing about the object.
	if _, reason, ok := strings.Cut(err.Error(), "get identity: "); ok {
		return fmt.Errorf("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, "+
			"or AWS_NO_SIGN_REQUEST=YES to read a public bucket (%s)", withoutSecrets(reason))
	}
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || reply.HTTPStatusCode() < http.StatusMultipleChoices {
		return nil
	}
	var detail string
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		detail = api.ErrorCode()
	}
	region := reply.Response.Header.Get("X-Amz-Bucket-Region")
	if region != "" && reply.HTTPStatusCode() <= http.StatusBadRequest {
		detail = "the bucket needs AWS_REGION=" + region
	}
	return statusError(reply.HTTPStatusCode(), detail)
}

func (b s3Bucket) head(ctx context.Context, key string) (attributes, error) {
	reply, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: &key})
	if err != nil {
		return attributes{}, err
	}
	return attributes{
		version:  version{orZero(reply.ContentLength), unquoted(orZero(reply.ETag))},
		encoding: orZero(reply.ContentEncoding),
		mark:     reply.Metadata[uploadMark],
	}, nil
}

func (b s3Bucket) read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, version, error) {
	request := &s3.GetObjectInput{Bucket: &b.name, Key: &key, Range: new(byteRange(offset, length))}
	reply, err := b.client.GetObject(ctx, request)
	if err != nil {
		return nil, version{}, err
	}
	size := wholeSize(orZero(reply.ContentRange), orZero(reply.ContentLength))
	return reply.Body, version{size, unquoted(orZero(reply.ETag))}, nil
}

func (b s3Bucket) list(ctx context.Context, l listing, visit func(listed) bool) error {
	err := b.listPages(ctx, l, visit)
	folder, name := path.Split(l.prefix)
	if name == "" || s3Status(err) != http.StatusBadRequest {
		return err
	}
	// A directory bucket lists only prefixes that end in a slash.
	wanted := l.prefix
	l.prefix = folder
	return b.listPages(ctx, l, func(o listed) bool { return !strings.HasPrefix(o.key, wanted) || visit(o) })
}

func (b s3Bucket) listPages(ctx context.Context, l listing, visit func(listed) bool) error {
	request := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &l.prefix, MaxKeys: &l.pageSize}
	if l.shallow {
		request.Delimiter = new(l.delimiter())
	}
	for pages := s3.NewListObjectsV2Paginator(b.client, request); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, o := range page.Contents {
			if !visit(listed{key: orZero(o.Key), size: orZero(o.Size)}) {
				return nil
			}
		}
	}
	return nil
}

func (b s3Bucket) remove(ctx context.Context, key string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: &key})
	return err
}

func (b s3Bucket) write(ctx context.Context, w writing, body io.Reader) error {
	request := &transfermanager.UploadObjectInput{
		Bucket:      &b.name,
		Key:         &w.key,
		Body:        body,
		ContentType: &w.contentType,
		Metadata:    map[string]string{uploadMark: w.mark},
	}
	if w.absent {
		request.IfNoneMatch = new("*")
	} else if w.tag != "" {
		request.IfMatch = new(quoted(w.tag))
	}
	uploader := &s3Uploader{Client: b.client}
	manager := transfermanager.New(uploader, func(o *transfermanager.Options) {
		o.PartSizeBytes = w.parts.size
		o.MultipartUploadThreshold = w.parts.size
		o.Concurrency = w.parts.atOnce
		o.RequestChecksumCalculation = b.client.Options().RequestChecksumCalculation
		o.FailTimeout = cleanupTime // or it would abort under the context that was cancelled
	})
	_, err := manager.UploadObject(ctx, request)
	return cmp.Or(uploader.completionErr, err)
}

// s3Uploader makes the requests of one upload for the SDK's transfer manager.
type s3Uploader struct {
	*s3.Client
	completionErr error
}

// CreateMultipartUpload waits for its reply even if the job stops, since an upload cannot be aborted without its id.
func (u *s3Uploader) CreateMultipartUpload(
	ctx context.Context, in *s3.CreateMultipartUploadInput, options ...func(*s3.Options),
) (*s3.CreateMultipartUploadOutput, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	return u.Client.CreateMultipartUpload(ctx, in, options...)
}

// PutObject commits an object of one part.
func (u *s3Uploader) PutObject(
	ctx context.Context, in *s3.PutObjectInput, options ...func(*s3.Options),
) (reply *s3.PutObjectOutput, err error) {
	err = commitS3(ctx, in.IfMatch, func() (err error) {
		if body, ok := in.Body.(io.Seeker); ok {
			if _, err := body.Seek(0, io.SeekStart); err != nil {
				return err
			}
		}
		reply, err = u.Client.PutObject(ctx, in, options...)
		return err
	})
	return reply, err
}

// CompleteMultipartUpload keeps a failure from the transfer manager, which would print it.
func (u *s3Uploader) CompleteMultipartUpload(
	ctx context.Context, in *s3.CompleteMultipartUploadInput, options ...func(*s3.Options),
) (*s3.CompleteMultipartUploadOutput, error) {
	u.completionErr = commitS3(ctx, in.IfMatch, func() error {
		_, err := u.Client.CompleteMultipartUpload(ctx, in, options...)
		return err
	})
	if u.completionErr != nil {
		ctx, cancel := cleanupContext(ctx)
		defer cancel()
		abort := &s3.AbortMultipartUploadInput{Bucket: in.Bucket, Key: in.Key, UploadId: in.UploadId}
		_, _ = u.AbortMultipartUpload(ctx, abort) // else it is left to the bucket's lifecycle rule
	}
	return &s3.CompleteMultipartUploadOutput{}, nil
}

// commitS3 sends the request that makes an object visible. ifMatch points into that request, or is nil.
func commitS3(ctx context.Context, ifMatch *string, send func() error) error {
	if err := beginCommit(ctx); err != nil {
		return err
	}
	err := send()
	if ifMatch == nil || s3Status(err) != http.StatusPreconditionFailed {
		return err
	}
	// Stores that are built on Ceph match a tag only without its quotes. It is the same condition.
	*ifMatch = unquoted(*ifMatch)
	if send() == nil {
		return nil
	}
	return err
}
