package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

// azureContainer is a container of Azure Blob Storage, with or without Data Lake's directories.
type azureContainer struct{ client *container.Client }

func connectAzure(_ context.Context, name string) (driver, error) {
	retries := policy.RetryOptions{MaxRetries: attempts - 1, RetryDelay: firstPause, MaxRetryDelay: longPause}
	client, err := newAzureClient(name, &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport:       &http.Client{Transport: webClient().Transport}, // the SDK's own would unpack a range of gzip
		Retry:           retries,
		PerCallPolicies: []policy.Policy{azureCommitPolicy{}},
	}})
	return azureContainer{client}, err
}

// newAzureClient takes the first credentials that the environment has.
func newAzureClient(name string, options *container.ClientOptions) (*container.Client, error) {
	account := os.Getenv("AZURE_STORAGE_ACCOUNT")
	key := os.Getenv("AZURE_STORAGE_KEY")
	token := os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	connection := cmp.Or(os.Getenv("AZURE_STORAGE_CONNECTION_STRING"), os.Getenv("AZURE_STORAGEBLOB_CONNECTIONSTRING"))
	hasKey := account != "" && key != ""
	if connection != "" && !hasKey && token == "" {
		return container.NewClientFromConnectionString(connection, name, options)
	}
	account = cmp.Or(account, connectionSetting(connection, "AccountName"))
	if account == "" {
		return nil, fmt.Errorf("set AZURE_STORAGE_ACCOUNT to the account that holds the container %s", name)
	}
	service, err := azureService(account, connectionSetting(connection, "DefaultEndpointsProtocol"))
	if err != nil {
		return nil, err
	}
	location := service.JoinPath(name)
	location.RawQuery = strings.TrimPrefix(token, "?")
	switch {
	case hasKey:
		credential, err := container.NewSharedKeyCredential(account, key)
		if err != nil {
			return nil, fmt.Errorf("AZURE_STORAGE_KEY: %w", err)
		}
		return container.NewClientWithSharedKeyCredential(location.String(), credential, options)
	case token != "":
		return container.NewClientWithNoCredential(location.String(), options)
	}
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return container.NewClient(location.String(), credential, options)
}

// connectionSetting returns one value of a connection string, or "".
func connectionSetting(connection, name string) string {
	for setting := range strings.SplitSeq(connection, ";") {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}

// azureService returns the address of an account's blobs.
func azureService(account, defaultProtocol string) (*url.URL, error) {
	isEmulator, _ := strconv.ParseBool(os.Getenv("AZURE_STORAGE_IS_LOCAL_EMULATOR"))
	isCDN, _ := strconv.ParseBool(os.Getenv("AZURE_STORAGE_IS_CDN"))
	service := &url.URL{
		Scheme: strings.ToLower(cmp.Or(os.Getenv("AZURE_STORAGE_PROTOCOL"), defaultProtocol, "https")),
		Host:   cmp.Or(os.Getenv("AZURE_STORAGE_DOMAIN"), "blob.core.windows.net"),
	}
	switch {
	case isEmulator:
		service.Path = "/" + account
	case !isCDN:
		service.Host = account + "." + service.Host
	}
	isLocal := service.Hostname() == "localhost" || net.ParseIP(service.Hostname()).IsLoopback()
	if service.Scheme != "https" && (service.Scheme != "http" || !isEmulator || !isLocal) {
		return nil, errors.New("AZURE_STORAGE_PROTOCOL must be https, except for an emulator on this machine")
	}
	return service, nil
}

// azureCommitPolicy sees the commit of an upload, which the SDK makes by itself.
type azureCommitPolicy struct{}

func (azureCommitPolicy) Do(request *policy.Request) (*http.Response, error) {
	raw := request.Raw()
	if raw.Method == http.MethodPut && raw.URL.Query().Get("comp") != "block" {
		if err := beginCommit(raw.Context()); err != nil {
			return nil, err
		}
	}
	return request.Next()
}

func (azureContainer) limits() limits {
	return limits{
		parts:           50_000,
		reserved:        `\`, // which becomes a slash
		formerlyEscaped: func(c byte) bool { return c < ' ' || strings.IndexByte("\"#%?\\\x7f", c) >= 0 },
	}
}

func (azureContainer) explain(err error) error {
	reply, ok := errors.AsType[*azcore.ResponseError](err)
	switch {
	case !ok:
		return nil
	case reply.ErrorCode == "BlobAlreadyExists": // a 409, where the other clouds say 412
		return statusError(http.StatusPreconditionFailed, reply.ErrorCode)
	}
	return statusError(reply.StatusCode, reply.ErrorCode)
}

// azureMetadata looks an entry up in any letter case, since headers do not keep it.
func azureMetadata(metadata map[string]*string, name string) string {
	for key, value := range metadata {
		if strings.EqualFold(key, name) {
			return orZero(value)
		}
	}
	return ""
}

// isAzureDirectory knows the empty blobs that stand for directories in Data Lake Gen2, and in Hadoop's driver.
func isAzureDirectory(metadata map[string]*string) bool {
	return strings.EqualFold(azureMetadata(metadata, "hdi_isfolder"), "true")
}

func (c azureContainer) head(ctx context.Context, key string) (attributes, error) {
	reply, err := c.client.NewBlobClient(key).GetProperties(ctx, nil)
	if err != nil {
		return attributes{}, err
	}
	if isAzureDirectory(reply.Metadata) {
		return attributes{}, statusError(http.StatusNotFound, "it is a directory")
	}
	return attributes{
		version:  version{orZero(reply.ContentLength), unquoted(string(orZero(reply.ETag)))},
		encoding: orZero(reply.ContentEncoding),
		mark:     azureMetadata(reply.Metadata, uploadMark),
	}, nil
}

func (c azureContainer) read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, version, error) {
	request := &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: length}}
	reply, err := c.client.NewBlobClient(key).DownloadStream(ctx, request)
	if err != nil {
		return nil, version{}, err
	}
	size := wholeSize(orZero(reply.ContentRange), orZero(reply.ContentLength))
	return reply.Body, version{size, unquoted(string(orZero(reply.ETag)))}, nil
}

func (c azureContainer) list(ctx context.Context, l listing, visit func(listed) bool) error {
	pages := c.client.NewListBlobsHierarchyPager(l.delimiter(), &container.ListBlobsHierarchyOptions{
		Prefix:     &l.prefix,
		MaxResults: &l.pageSize,
		Include:    container.ListBlobsInclude{Metadata: true},
	})
	for pages.More() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, item := range orZero(page.Segment).BlobItems {
			properties := orZero(item.Properties)
			if isAzureDirectory(item.Metadata) || orZero(properties.ResourceType) == "directory" {
				continue
			}
			mark := azureMetadata(item.Metadata, uploadMark)
			if !visit(listed{orZero(item.Name), orZero(properties.ContentLength), mark}) {
				return nil
			}
		}
	}
	return nil
}

func (c azureContainer) remove(ctx context.Context, key string) error {
	_, err := c.client.NewBlobClient(key).Delete(ctx, nil)
	return err
}

func (c azureContainer) write(ctx context.Context, w writing, body io.Reader) error {
	var conditions blob.ModifiedAccessConditions
	if w.absent {
		conditions.IfNoneMatch = new(azcore.ETagAny)
	} else if w.tag != "" {
		conditions.IfMatch = new(azcore.ETag(quoted(w.tag)))
	}
	_, err := c.client.NewBlockBlobClient(w.key).UploadStream(ctx, body, &blockblob.UploadStreamOptions{
		BlockSize:        w.parts.size,
		Concurrency:      w.parts.atOnce,
		Metadata:         map[string]*string{uploadMark: &w.mark},
		HTTPHeaders:      &blob.HTTPHeaders{BlobContentType: &w.contentType},
		AccessConditions: &blob.AccessConditions{ModifiedAccessConditions: &conditions},
	})
	return err
}
