//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// googleServices gives the path of each API under the provider's name for it.
var googleServices = map[string]string{
	"PUBSUB": "pubsub/v1", "STORAGE": "storage/v1", "COMPUTE": "compute/v1", "CONTAINER": "container/v1",
	"CLOUD_RUN": "run/v1", "CLOUD_RUN_V2": "run/v2", "SQL": "sql/v1beta4", "SECRET_MANAGER": "secrets/v1",
}

// googleCloud returns the script command google-cloud [FILE], which starts a mock of Google's APIs and points the
// provider at it. The file is for newMockCloud.
func googleCloud(t *testing.T) func(*testscript.TestScript, bool, []string) {
	t.Helper()
	// The provider asks who it is, for its log, at an address that has no setting. It goes on when refused.
	proxy := refusingProxy(t, "openidconnect.googleapis.com:443")
	return func(ts *testscript.TestScript, _ bool, args []string) {
		stayOnLoopback(ts, proxy)
		cloud := newMockCloud(ts, args)
		server := httptest.NewServer(cloud.handler(cloud.answerAsGoogle))
		ts.Defer(server.Close)
		for service, prefix := range googleServices {
			ts.Setenv("GOOGLE_"+service+"_CUSTOM_ENDPOINT", server.URL+"/"+prefix+"/")
		}
		for name, value := range map[string]string{
			"GCE_METADATA_HOST": server.Listener.Addr().String(), "GOOGLE_OAUTH_ACCESS_TOKEN": "test",
			"GOOGLE_PROJECT": "project", "GOOGLE_REGION": "us-central1", "GOOGLE_ZONE": "us-central1-a",
		} {
			ts.Setenv(name, value)
		}
	}
}

func (c *mockCloud) answerAsGoogle(_ http.ResponseWriter, r *http.Request, body string) string {
	const finished = `{"name": "operations/1", "status": "DONE", "done": true, "response": %s}`
	id, query := r.URL.Path, r.URL.Query()
	switch {
	case strings.Contains(id, "/operations/"):
		return fmt.Sprintf(finished, "{}")
	case r.Method == http.MethodGet && path.Base(id) == "nodePools":
		return `{"nodePools": [` + c.get(id+"/main") + "]}"
	case r.Method == http.MethodGet:
		return c.get(id)
	}
	// These APIs wrap the object in their requests.
	body = cmp.Or(gjson.Get(body, "topic").Raw, gjson.Get(body, "nodePool").Raw, body)
	parent, action := path.Split(id)
	parent = path.Clean(parent)
	switch {
	case r.Method == http.MethodPatch && query.Has("updateMask"):
		// Each field that the mask names is replaced as a whole.
		object := c.get(id)
		for field := range strings.SplitSeq(query.Get("updateMask"), ",") {
			object = mergeJSON(object, fmt.Sprintf("{%q: null}", field))
			object = mergeJSON(object, gjson.Get(body, "{"+field+"}").Raw)
		}
		body = object
	case r.Method == http.MethodPatch && !strings.HasPrefix(id, "/run/"):
		body = mergeJSON(c.get(id), body)
	case action == "setMetadata":
		id, body = parent, mergeJSON(c.get(parent), `{"metadata": `+body+"}")
	case action == "attachDisk":
		disks := gjson.Get("["+gjson.Get(c.get(parent), "disks").Raw+","+body+"]", "@flatten").Raw
		id, body = parent, mergeJSON(c.get(parent), `{"disks": `+disks+"}")
	case action == "detachDisk":
		disks := gjson.Get(c.get(parent), fmt.Sprintf("disks.#(deviceName!=%q)#", query.Get("deviceName"))).Raw
		id, body = parent, mergeJSON(c.get(parent), `{"disks": `+disks+"}")
	case r.Method == http.MethodPost:
		id += "/" + cmp.Or(query.Get("serviceId"), query.Get("jobId"), query.Get("secretId"),
			gjson.Get(body, "name").Str, gjson.Get(body, "metadata.name").Str)
	case r.Method == http.MethodDelete:
		return ""
	}
	link := "https://www.googleapis.com" + id // the provider reads names out of this, and never asks for it
	object := c.put(id, mergeJSON(fmt.Sprintf(`{"name": %q, "selfLink": %q}`, path.Base(id), link), body))
	for _, atOnce := range []string{"/pubsub/", "/storage/", "/secrets/", "/run/v1/"} {
		if strings.HasPrefix(id, atOnce) {
			return object
		}
	}
	return fmt.Sprintf(finished, object)
}
