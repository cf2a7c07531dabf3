package clouds

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Fault is what the proxy does to a request.
type Fault int

// The faults.
const (
	None        Fault = iota
	Unavailable       // reply 503
	Forbid            // reply 403, which no client retries
	Drop              // close the connection, without passing the request on
	DropReply         // pass the request on, and close the connection in the middle of the reply
	Throttle          // reply 429
	Reject            // reply 400
	Mismatch          // reply 412
	Stall             // neither read the request nor reply
	StallReply        // pass the request on, and fall silent in the middle of the reply
)

var faultStatus = map[Fault]int{
	Unavailable: http.StatusServiceUnavailable,
	Forbid:      http.StatusForbidden,
	Throttle:    http.StatusTooManyRequests,
	Reject:      http.StatusBadRequest,
	Mismatch:    http.StatusPreconditionFailed,
}

// Proxy stands in front of a server.
type Proxy struct {
	// Endpoint is its URL.
	Endpoint string
	// Requests and Faults count all so far; Uploaded and Downloaded count the bytes in bodies.
	Requests, Faults, Uploaded, Downloaded atomic.Int64

	choose atomic.Pointer[func(*http.Request) Fault]
}

// Inject lets choose pick the fault for each request from now on. It is called concurrently; nil ends the faults.
func (p *Proxy) Inject(choose func(*http.Request) Fault) { p.choose.Store(&choose) }

// Flaky returns a choice for [Proxy.Inject] that fails requests in each passing way by turns, but none twice in a row.
func Flaky() func(*http.Request) Fault {
	var mutex sync.Mutex
	var turn int
	failed := map[string]bool{}
	return func(r *http.Request) Fault {
		mutex.Lock()
		defer mutex.Unlock()
		key := r.Method + r.RequestURI + rangeOf(r)
		failed[key] = !failed[key]
		if !failed[key] {
			return None
		}
		turn++
		fault := []Fault{Unavailable, Drop, DropReply, None}[turn%4]
		// No client can abort an upload whose id it never got, and fake-gcs-server appends a repeated chunk.
		if query := r.URL.Query(); fault == DropReply && (query.Has("uploads") || query.Has("upload_id")) {
			return Drop
		}
		return fault
	}
}

func rangeOf(r *http.Request) string { return r.Header.Get("Range") + r.Header.Get("X-Ms-Range") }

// NewProxy starts a proxy that lasts as long as the test.
func NewProxy(t testing.TB, server string) *Proxy {
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport = &http.Transport{DisableCompression: true, DisableKeepAlives: true}
	forward.ModifyResponse = func(r *http.Response) error {
		if next := r.Header.Get("Location"); next != "" { // where an upload goes on
			r.Header.Set("Location", strings.Replace(next, server, p.Endpoint, 1))
		}
		return nil
	}
	ended := make(chan struct{})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.Requests.Add(1)
		r.Body = countedBody{r.Body, &p.Uploaded}
		fault := None
		if choose := p.choose.Load(); choose != nil && *choose != nil {
			fault = (*choose)(r)
		}
		if fault != None {
			p.Faults.Add(1)
		}
		switch fault {
		case Unavailable, Forbid, Throttle, Reject, Mismatch:
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(faultStatus[fault])
		case Drop:
			panic(http.ErrAbortHandler)
		case DropReply:
			ranged := r.Method == http.MethodGet && rangeOf(r) != ""
			forward.ServeHTTP(&reply{ResponseWriter: w, proxy: p, ranged: ranged, drop: true}, r)
			panic(http.ErrAbortHandler)
		case Stall:
			<-ended
		case StallReply:
			forward.ServeHTTP(&reply{ResponseWriter: w, proxy: p, ranged: true, drop: true, silentUntil: ended}, r)
		case None:
			forward.ServeHTTP(&reply{ResponseWriter: w, proxy: p}, r)
		}
	}))
	t.Cleanup(front.Close)
	t.Cleanup(func() { close(ended) })
	p.Endpoint = front.URL
	return p
}

type countedBody struct {
	io.ReadCloser
	bytes *atomic.Int64
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.bytes.Add(int64(n))
	return n, err
}

// reply counts a body. To be dropped, that of a range is cut short and any other is never sent.
type reply struct {
	http.ResponseWriter
	proxy        *Proxy
	ranged, drop bool
	silentUntil  <-chan struct{} // if set, the drop waits for it
	sent         int
}

func (r *reply) WriteHeader(status int) {
	if r.drop && !r.ranged && status >= http.StatusOK {
		panic(http.ErrAbortHandler)
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *reply) Write(b []byte) (int, error) {
	if !r.drop {
		return r.send(b)
	}
	// The middle is that of the whole body, since it is chance in which pieces that arrives.
	length, err := strconv.Atoi(r.Header().Get("Content-Length"))
	if err != nil {
		length = len(b)
	}
	room := length/2 - r.sent
	if len(b) < room {
		return r.send(b)
	}
	_, _ = r.send(b[:room])
	_ = http.NewResponseController(r.ResponseWriter).Flush()
	if r.silentUntil != nil {
		<-r.silentUntil
	}
	panic(http.ErrAbortHandler)
}

func (r *reply) send(b []byte) (int, error) {
	r.sent += len(b)
	r.proxy.Downloaded.Add(int64(len(b)))
	return r.ResponseWriter.Write(b)
}
