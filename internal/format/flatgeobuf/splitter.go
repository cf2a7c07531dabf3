package flatgeobuf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/geoparq/geoparq/internal/decode"
)

// chunk is a run of whole features, each after its size.
type chunk struct {
	decode.Buffer
	first int64 // how many features come before it
}

// splitter cuts the stream into chunks. It is the only serial stage, so it looks at nothing but sizes.
type splitter struct {
	decode.Cutter
	fileSize int64  // -1 if it is not known
	declared uint64 // the header's count, or 0
	most     int    // features in a chunk

	count int64
}

// mostFeatures bounds a chunk's rows, in which a null takes a byte though it takes none in the file.
func mostFeatures(columns int) int { return decode.ChunkSize / max(columns, 32) }

// featureSize returns the size, with its prefix, of the feature with which data starts.
func featureSize(data []byte) int64 { return prefixSize + int64(binary.LittleEndian.Uint32(data)) }

func (s *splitter) fill(c *chunk) error {
	c.first = s.count
	err := s.Next(&c.Buffer, s.cut)
	if errors.Is(err, io.EOF) && s.declared != 0 && s.declared != uint64(s.count) {
		return fmt.Errorf("its header counts %d features, but it has %d", s.declared, s.count)
	}
	return err
}

// cut counts the whole features at the start of data, and returns where they end.
func (s *splitter) cut(data []byte, last bool) (end int, err error) {
	var size int64
	for features := 0; features < s.most && len(data)-end >= prefixSize; features++ {
		size = featureSize(data[end:])
		if size > int64(len(data)-end) {
			break
		}
		end += int(size)
		s.count++
	}
	switch {
	case end > 0 || len(data) == 0:
		return end, nil
	case last || s.fileSize >= 0 && size > s.fileSize:
		return 0, s.truncated()
	case size > int64(s.Feed.MaxRowSize):
		return 0, fmt.Errorf("feature %d: %w", s.count+1, s.Feed.TooLarge(size))
	}
	return 0, nil
}

func (s *splitter) truncated() error {
	if s.declared == 0 {
		return fmt.Errorf("it is truncated: it ends inside feature %d", s.count+1)
	}
	return fmt.Errorf("its header counts %d features, but it has %d and part of another: it is truncated or damaged",
		s.declared, s.count)
}
