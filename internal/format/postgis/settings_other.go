//go:build !linux

package postgis

import "net"

// setUserTimeout does nothing, as in libpq, where the system has no TCP_USER_TIMEOUT.
func setUserTimeout(*net.Dialer, int) {}
