//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// registries are where each CLI looks for a provider whose source names no host.
var registries = map[string]string{"tofu": "registry.opentofu.org", "terraform": "registry.terraform.io"}

func requireProvider(name, version string) string {
	const text = "terraform {\n  required_providers {\n" +
		"    %s = { source = \"hashicorp/%[1]s\", version = %q }\n  }\n}\n"
	return fmt.Sprintf(text, name, version)
}

// use PROVIDER VERSION pins a provider and runs init.
func use(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs("versions.tf"), []byte(requireProvider(args[0], args[1])), 0o600))
	ts.Check(ts.Exec(ts.Getenv("TF"), "init", "-no-color"))
}

// attach PROVIDER VERSION is a faster use. Most of a small plan's time goes on hashing the provider, starting it and
// passing its whole schema, so one process serves the story to its end, with the environment as it is now. That
// process holds one configuration at a time: the story cannot have aliases, or plan unlike provider blocks at once.
func attach(ts *testscript.TestScript, _ bool, args []string) {
	name, version := args[0], args[1]
	source := registries[ts.Getenv("TF")] + "/hashicorp/" + name
	dir := filepath.Join(source, version, runtime.GOOS+"_"+runtime.GOARCH)
	installed := filepath.Join(ts.Getenv("TOOLS"), "mirror", dir)
	if ts.Getenv("TF_REATTACH_PROVIDERS") == "" {
		startProvider(ts, source, filepath.Join(installed, "terraform-provider-"+name+"_v"+version))
	}
	use(ts, false, args)
	// Init passes over a running provider, but tfignore learns the version and the CLI from what init leaves.
	lock := fmt.Sprintf("provider %q {\n  version = %q\n}\n", source, version)
	ts.Check(os.WriteFile(ts.MkAbs(".terraform.lock.hcl"), []byte(lock), 0o600))
	link := ts.MkAbs(filepath.Join(".terraform", "providers", dir))
	ts.Check(os.MkdirAll(filepath.Dir(link), 0o700))
	ts.Check(os.Symlink(installed, link))
}

// startProvider runs a provider until the story ends, and has the CLI use it in place of starting its own.
func startProvider(ts *testscript.TestScript, source, program string) {
	flag := "-debug"
	if strings.HasSuffix(source, "/azurerm") {
		flag = "-debuggable"
	}
	provider := command(ts.MkAbs("."), program, flag)
	ts.Check(ts.Exec("env"))
	provider.Env = append(strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n"), "TF_LOG=off")
	var stderr bytes.Buffer
	provider.Stderr = &stderr
	stdout, err := provider.StdoutPipe()
	ts.Check(err)
	ts.Check(provider.Start())
	var socket string
	ts.Defer(func() {
		_ = provider.Process.Kill()
		_ = provider.Wait()
		_ = os.Remove(socket)
		if _, crash, found := strings.Cut(stderr.String(), "\ngoroutine "); found {
			ts.Logf("the provider crashed:\n%.3000s", crash)
		}
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		_, setting, found := strings.Cut(lines.Text(), "TF_REATTACH_PROVIDERS='")
		if !found {
			continue
		}
		announced := gjson.Get(setting, "*")
		socket = announced.Get("Addr.String").Str
		relay := relayProvider(socket, storyWords(ts))
		ts.Defer(relay.Close)
		ts.Setenv("TF_REATTACH_PROVIDERS", fmt.Sprintf(
			`{%q: {"Protocol": "grpc", "ProtocolVersion": %d, "Pid": %d, "Test": true,`+
				` "Addr": {"Network": "tcp", "String": %q}}}`,
			source, announced.Get("ProtocolVersion").Int(), provider.Process.Pid, relay.Listener.Addr()))
		return
	}
	ts.Fatalf("%s ended before it listened", program)
}

// storyWords returns the words of the story and of the shared configurations, and so every type that it can use.
func storyWords(ts *testscript.TestScript) (words []string) {
	shared, word := ts.Getenv("SHARED"), regexp.MustCompile(`\w+`)
	files, err := filepath.Glob(filepath.Join(shared, "*.tf"))
	ts.Check(err)
	for _, file := range append(files, filepath.Join(shared, "..", ts.Getenv("NAME")+".txtar")) {
		words = append(words, word.FindAllString(ts.ReadFile(file), -1)...)
	}
	return words
}

// relayProvider passes gRPC calls on to a provider's socket. It changes one answer alone: the schema is asked for
// once, and lists only these types. Each of them keeps its whole schema.
func relayProvider(socket string, types []string) *httptest.Server {
	var plainHTTP2 http.Protocols
	plainHTTP2.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "provider"})
	proxy.ErrorLog = log.New(io.Discard, "", 0) // each CLI that exits breaks a stream
	proxy.Transport = &http.Transport{
		Protocols:   &plainHTTP2,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) },
	}
	var known atomic.Pointer[[]byte]
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/tfplugin5.Provider/GetSchema" && r.URL.Path != "/tfplugin6.Provider/GetProviderSchema" {
			proxy.ServeHTTP(w, r)
			return
		}
		if known.Load() == nil {
			whole := httptest.NewRecorder()
			proxy.ServeHTTP(whole, r)
			answer, err := keepTypes(whole.Body.Bytes(), types)
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadGateway)
				return
			}
			known.Store(&answer)
		}
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Trailer", "Grpc-Status")
		_, _ = w.Write(*known.Load()) // the CLI reports an answer that is cut short
		w.Header().Set("Grpc-Status", "0")
	}))
	server.Config.Protocols = &plainHTTP2
	server.Start()
	return server
}

// keepTypes drops the other resources and data sources from a gRPC frame that holds a provider's schema.
func keepTypes(frame []byte, types []string) ([]byte, error) {
	const header, resources, dataSources = 5, 2, 3 // a flag for compression and a length; then two field numbers
	if len(frame) <= header || frame[0] != 0 {
		return nil, errors.New("the provider's schema is missing or compressed")
	}
	var kept []byte
	for rest := frame[header:]; len(rest) > 0; {
		number, entry, size := protobufField(rest)
		keep := true
		if number == resources || number == dataSources {
			_, name, _ := protobufField(entry)
			keep = slices.Contains(types, string(name))
		}
		if keep {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(kept))), kept...), nil
}

// protobufField reads a message's first field, which must be a string or a message.
func protobufField(message []byte) (number uint64, value []byte, size int) {
	tag, tagSize := binary.Uvarint(message)
	length, lengthSize := binary.Uvarint(message[tagSize:])
	size = tagSize + lengthSize + int(length)
	return tag >> 3, message[tagSize+lengthSize : size], size
}
