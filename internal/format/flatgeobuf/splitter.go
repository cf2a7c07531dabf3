package flatgeobuf

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// chunk is a run of whole features, each after its size.
type chunk struct {
	data  []byte
	first int64 // how many features come before it
}

func (c *chunk) Size() int { return len(c.data) }

// splitter cuts the stream into chunks. It is the only serial stage, so it looks at nothing but sizes.
type splitter struct {
	stream   *locate.Stream
	feed     *decode.Feed
	fileSize int64  // -1 if it is not known
	declared uint64 // the header's count, or 0
	most     int    // features in a chunk

	count int64
	rest  []byte // what followed the last cut
	spare sync.Pool
}

// mostFeatures bounds a chunk's rows, in which a null takes a byte though it takes none in the file.
func mostFeatures(columns int) int { return decode.ChunkSize / max(columns, 32) }

func (s *splitter) next() (_ *chunk, err error) {
	defer func() { s.feed.Progress(s.stream.Progress()) }()
	c, _ := s.spare.Get().(*chunk)
	if c == nil {
		c = new(chunk)
	}
	if c.data, err = readUpTo(s.stream, append(c.data[:0], s.rest...), decode.ChunkSize); err != nil {
		return nil, err
	}
	if len(c.data) == 0 {
		if s.declared != 0 && s.declared != uint64(s.count) {
			return nil, fmt.Errorf("its header counts %d features, but it has %d", s.declared, s.count)
		}
		return nil, io.EOF
	}
	end, features := s.cut(c.data)
	if features == 0 {
		if c.data, err = s.finishFeature(c.data); err != nil {
			return nil, err
		}
		end, features = len(c.data), 1
	}
	c.data, s.rest = c.data[:end], append(s.rest[:0], c.data[end:]...)
	c.first, s.count = s.count, s.count+int64(features)
	return c, nil
}

// featureSize returns the size, with its prefix, of the feature with which data starts.
func featureSize(data []byte) int64 { return prefixSize + int64(binary.LittleEndian.Uint32(data)) }

// cut returns where the whole features at the start of data end, and how many they are.
func (s *splitter) cut(data []byte) (end, features int) {
	for ; features < s.most && len(data)-end >= prefixSize; features++ {
		size := featureSize(data[end:])
		if size > int64(len(data)-end) {
			break
		}
		end += int(size)
	}
	return end, features
}

// finishFeature reads the rest of a feature that is larger than a chunk.
func (s *splitter) finishFeature(start []byte) ([]byte, error) {
	if len(start) < decode.ChunkSize {
		return nil, s.truncated()
	}
	size := featureSize(start)
	if s.fileSize >= 0 && size > s.fileSize {
		return nil, s.truncated()
	}
	if size > int64(s.feed.MaxRowSize) {
		return nil, fmt.Errorf("feature %d: %w", s.count+1, s.feed.TooLarge())
	}
	if err := s.feed.Expect(int(size)); err != nil {
		return nil, err
	}
	whole, err := readUpTo(s.stream, start, int(size))
	if err == nil && len(whole) < int(size) {
		return nil, s.truncated()
	}
	return whole, err
}

func (s *splitter) truncated() error {
	if s.declared == 0 {
		return fmt.Errorf("it is truncated: it ends inside feature %d", s.count+1)
	}
	return fmt.Errorf("its header counts %d features, but it has %d and part of another: it is truncated or damaged", s.declared, s.count)
}

func (s *splitter) recycle(c *chunk) {
	if cap(c.data) <= 4*decode.ChunkSize {
		s.spare.Put(c)
	} else {
		c.data = nil
	}
}

// readUpTo extends data to a size, or to the end of the stream.
// Memory is taken as the bytes arrive, since a pipe cannot tell whether a size is true.
func readUpTo(stream io.Reader, data []byte, size int) ([]byte, error) {
	for len(data) < size {
		if len(data) == cap(data) {
			data = append(make([]byte, 0, min(size, max(4*len(data), decode.ChunkSize))), data...)
		}
		n, err := locate.Fill(stream, data[len(data):min(size, cap(data))])
		if data = data[:len(data)+n]; err == io.EOF { //nolint:errorlint // a wrapped EOF is a read that failed
			break
		} else if err != nil {
			return nil, err
		}
	}
	return data, nil
}
