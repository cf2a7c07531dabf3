package postgis

import (
	"cmp"
	"net"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// setUserTimeout bounds how long sent data may go unacknowledged.
func setUserTimeout(dialer *net.Dialer, milliseconds int) {
	dialer.Control = func(network, _ string, conn syscall.RawConn) error {
		if !strings.HasPrefix(network, "tcp") {
			return nil
		}
		var optionErr error
		err := conn.Control(func(socket uintptr) {
			optionErr = unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, milliseconds)
		})
		return cmp.Or(err, optionErr)
	}
}
