package locate

import (
	"cmp"
	"compress/bzip2"
	"fmt"
	"io"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/geoparq/geoparq/internal/suggest"
)

const bzip2Method = 12

// unreadMethods names the ways to compress a member, by their numbers in the zip format, that have no decoder here.
var unreadMethods = map[uint16]string{
	1:  "Shrink",
	6:  "Implode",
	9:  "Deflate64",
	14: "LZMA",
	95: "xz",
	98: "PPMd",
}

var unzipZstd = zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(maxZstdWindow))

func registerMethods(directory *zip.Reader) {
	directory.RegisterDecompressor(bzip2Method, func(r io.Reader) io.ReadCloser {
		return io.NopCloser(bzip2.NewReader(r))
	})
	directory.RegisterDecompressor(zstd.ZipMethodWinZip, unzipZstd)
	directory.RegisterDecompressor(zstd.ZipMethodPKWare, unzipZstd)
}

func unreadMethod(member string, method uint16) error {
	name := cmp.Or(unreadMethods[method], fmt.Sprint("method ", method))
	return fmt.Errorf("%s is compressed with %s, which geoparq does not read; "+
		"unpack the zip first, as with 7-Zip's `7z x`, and give the folder", suggest.Quote(member), name)
}
