// Package network holds what the clients of web servers and clouds share: connections, retries and safe errors.
package network

import (
	"errors"
	"net/http"
	"sync"
	"time"
)

const (
	// MaxConnections is how many requests are made for one file at a time.
	MaxConnections = 16
	maxRedirects   = 10
)

// Tune sets the limits that every transport keeps to.
func Tune(t *http.Transport) {
	t.MaxIdleConnsPerHost = 2 * MaxConnections
	t.ResponseHeaderTimeout = maxSilence
}

// Client returns the shared client. It gives bodies as they are sent, since a range of gzip cannot be unpacked.
var Client = sync.OnceValue(func() *http.Client {
	transport := &http.Transport{
		Proxy:              http.ProxyFromEnvironment,
		IdleConnTimeout:    time.Minute,
		DisableCompression: true,
	}
	Tune(transport)
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect}
})

func checkRedirect(next *http.Request, before []*http.Request) error {
	next.Header.Del("Referer") // it would carry a signed query
	if len(before) >= maxRedirects {
		return errors.New("it redirects too many times")
	}
	return nil
}
