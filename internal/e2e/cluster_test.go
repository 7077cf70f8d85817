//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", insecure-skip-tls-verify: true}}]
users: [{name: test, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`

// startCluster runs etcd and an API server on loopback, with no controllers, and
// returns the path of a kubeconfig for them.
func startCluster(t testing.TB) string {
	t.Helper()
	dir, token := t.TempDir(), rand.Text()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir, "sa.key",
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	writeFile(t, dir, "tokens.csv", token+`,admin,1,"system:masters"`+"\n")
	ports := freePorts(t, 3)
	client, peer := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	start(t, dir, "etcd", "--data-dir=etcd-data", "--unsafe-no-fsync", "--listen-client-urls="+client,
		"--advertise-client-urls="+client,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	start(t, dir, "kube-apiserver", "--etcd-servers="+client, "--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		fmt.Sprint("--secure-port=", ports[2]), "--endpoint-reconciler-type=none", "--cert-dir=certs",
		"--token-auth-file=tokens.csv",
		"--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key",
		"--service-account-issuer=https://localhost",
		"--authorization-mode=AlwaysAllow", "--disable-admission-plugins=ServiceAccount",
		"--service-cluster-ip-range=10.0.0.0/24")
	config := writeFile(t, dir, "kubeconfig", fmt.Sprintf(kubeconfig, ports[2], token))
	for range 240 {
		if command(dir, "kubectl", "--kubeconfig", config, "get", "--raw", "/readyz").Run() == nil {
			return config
		}
		time.Sleep(500 * time.Millisecond)
	}
	log, _ := os.ReadFile(filepath.Join(dir, "kube-apiserver.log"))
	t.Fatalf("the API server did not become ready:\n%s", log)
	return ""
}

func freePorts(t testing.TB, count int) []int {
	t.Helper()
	var ports []int
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func start(t testing.TB, dir, program string, args ...string) {
	t.Helper()
	if err := launch(t, command(dir, program, args...)); err != nil {
		t.Fatal(err)
	}
}

// launch runs a server until the test ends, with its log in its directory.
func launch(t testing.TB, server *exec.Cmd) error {
	log, err := os.Create(filepath.Join(server.Dir, server.Args[0]+".log"))
	if err != nil {
		return err
	}
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return errors.Join(err, log.Close())
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
		_ = log.Close()
	})
	return nil
}
