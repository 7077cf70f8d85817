//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

const azureGUID = "00000000-0000-0000-0000-000000000001"

// azureCloud returns the script command azure-cloud [FILE], which starts a mock of Azure Resource Manager and points
// the provider at it. The file is for newMockCloud.
func azureCloud(t *testing.T) func(*testscript.TestScript, bool, []string) {
	t.Helper()
	proxy := refusingProxy(t)
	return func(ts *testscript.TestScript, _ bool, args []string) {
		stayOnLoopback(ts, proxy)
		cloud := newMockCloud(ts, args)
		server := httptest.NewTLSServer(cloud.handler(cloud.answerAsAzure))
		ts.Defer(server.Close)
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		ts.Check(os.WriteFile(ts.MkAbs("azure.pem"), certificate, 0o600))
		for name, value := range map[string]string{
			"SSL_CERT_FILE": ts.MkAbs("azure.pem"), "ARM_METADATA_HOSTNAME": server.Listener.Addr().String(),
			"ARM_SUBSCRIPTION_ID": azureGUID, "ARM_TENANT_ID": azureGUID, "ARM_CLIENT_ID": azureGUID,
			"ARM_CLIENT_SECRET": "test", "ARM_USE_CLI": "false", "ARM_USE_MSI": "false",
			"ARM_PROVIDER_ENHANCED_VALIDATION": "false", "ARM_RESOURCE_PROVIDER_REGISTRATIONS": "none",
		} {
			ts.Setenv(name, value)
		}
	}
}

func (c *mockCloud) answerAsAzure(w http.ResponseWriter, r *http.Request, body string) string {
	self, id := "https://"+r.Host, path.Clean(r.URL.Path)
	if r.Method != http.MethodGet {
		// Without an operation to ask, the provider waits ten seconds after each write, and after some lists.
		w.Header().Set("Azure-AsyncOperation", self+"/operation")
		w.Header().Set("Retry-After", "0")
	}
	switch {
	case id == "/metadata/endpoints":
		return fmt.Sprintf(`{"name": "mock", "resourceManager": %[1]q, "microsoftGraphResourceId": %[1]q,
			"suffixes": {"storage": "storage.invalid", "keyVaultDns": "vault.invalid"},
			"authentication": {"loginEndpoint": %[1]q, "audiences": [%[1]q], "tenant": "common",
			"identityProvider": "AAD"}}`, self)
	case strings.HasSuffix(id, "/token"):
		claims := fmt.Appendf(nil, `{"oid": %[1]q, "tid": %[1]q, "appid": %[1]q}`, azureGUID)
		return fmt.Sprintf(`{"access_token": "e30.%s.x", "token_type": "Bearer", "expires_in": 3600}`,
			base64.RawURLEncoding.EncodeToString(claims))
	case id == "/operation":
		return `{"status": "Succeeded"}`
	case r.Method == http.MethodGet || r.Method == http.MethodPost:
		// Whatever may hold a secret is read by a POST to its list.
		return c.get(strings.TrimSuffix(id, "/list"))
	case r.Method == http.MethodPatch:
		old := c.get(id)
		if gjson.Get(body, "tags").IsObject() {
			old = mergeJSON(old, `{"tags": null}`) // the tags that are sent replace all others
		}
		body = mergeJSON(old, body)
	case r.Method != http.MethodPut:
		return ""
	}
	if strings.Contains(id, "/flexibleServers/") {
		w.WriteHeader(http.StatusAccepted)
	}
	if strings.Contains(id, "/config/") {
		return c.put(id, body) // an app's settings are the user's keys alone
	}
	const added = `{"id": %q, "name": %q, "properties": {"provisioningState": "Succeeded"}}`
	return c.put(id, mergeJSON(body, fmt.Sprintf(added, id, path.Base(id))))
}
