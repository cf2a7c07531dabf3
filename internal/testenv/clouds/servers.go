package clouds

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// The only credentials that the servers take. They are worth nothing anywhere else.
const (
	account = "geoparqtest"
	// Secret is the key to the account, in base64 because Azure needs that.
	Secret = "bm90LWEtcmVhbC1rZXk="
)

// server is started when first needed, and shared, since starting takes seconds.
type server struct {
	program string
	// arguments takes a private folder and free ports, of which the first is the one to serve on.
	arguments func(dir string, ports []string) []string

	once     sync.Once
	host     string
	err      error
	lifeline io.Closer // the server ends when this is closed, as it is when the test process ends
}

var servers = map[string]*server{
	"s3":     {program: "weed", arguments: seaweedArguments},
	"gs":     {program: "fake-gcs-server", arguments: fakeGCSArguments},
	"azblob": {program: "azurite-blob", arguments: azuriteArguments},
}

func seaweedArguments(dir string, ports []string) []string {
	return []string{
		"-logtostderr", "server", "-dir=" + dir,
		"-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-s3", "-s3.ip.bind=127.0.0.1", "-s3.localSocket=" + filepath.Join(dir, "s3.sock"),
		"-s3.port=" + ports[0], "-s3.port.grpc=" + ports[1], "-s3.port.iceberg=0",
		"-master.port=" + ports[2], "-master.port.grpc=" + ports[3],
		"-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-master.electionTimeout=1s",
		"-volume.port=" + ports[4], "-volume.port.grpc=" + ports[5],
		"-volume.max=2000", "-volume.minFreeSpace=0",
		"-filer.port=" + ports[6], "-filer.port.grpc=" + ports[7],
		"-filer.localSocket=" + filepath.Join(dir, "filer.sock"),
	}
}

func fakeGCSArguments(_ string, ports []string) []string {
	return []string{
		"-scheme=http", "-host=127.0.0.1", "-port=" + ports[0], "-public-host=127.0.0.1",
		"-backend=memory", "-log-level=error",
	}
}

func azuriteArguments(_ string, ports []string) []string {
	return []string{
		"--blobHost", "127.0.0.1", "--blobPort", ports[0],
		"--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent",
	}
}

// supervisor runs a server until its own input ends, and then removes the folder.
const supervisor = `dir=$1; shift; "$@" >"$dir/log" 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$dir"`

func (s *server) start() error {
	ports, err := freePorts(8)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "clouds")
	if err != nil {
		return err
	}
	cmd := exec.Command("sh", "-c", supervisor, "sh", dir, s.program)
	cmd.Args = append(cmd.Args, s.arguments(dir, ports)...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + dir,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + account,
		"AWS_SECRET_ACCESS_KEY=" + Secret,
		"AZURITE_ACCOUNTS=" + account + ":" + Secret,
	}
	if s.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.host = "127.0.0.1:" + ports[0]
	deadline := time.Now().Add(2 * time.Minute)
	for time.Now().Before(deadline) {
		if response, err := http.Get("http://" + s.host); err == nil {
			return response.Body.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	log, _ := os.ReadFile(filepath.Join(dir, "log"))
	s.lifeline.Close()
	return fmt.Errorf("%s did not start:\n%s", s.program, log)
}

func freePorts(n int) (ports []string, err error) {
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer l.Close()
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
