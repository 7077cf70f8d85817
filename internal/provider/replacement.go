package provider

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/schema"
)

// Schemas do not say which arguments force a replacement, so these go by names.

// Replaces reports whether any change to an argument is certain to replace the object.
func Replaces(resourceType, argument string) bool {
	return resourceType == "terraform_data" && argument == "triggers_replace" ||
		resourceType == "null_resource" && argument == "triggers" ||
		strings.HasPrefix(resourceType, "random_") && argument == "keepers"
}

// updatedInPlace holds the arguments that no provider is known to replace an object for.
var updatedInPlace = strings.Fields(`annotations app_settings deletion_protection depends_on desired_capacity
	desired_count force_delete force_destroy freeform_tags labels max_size min_size scaling_config tags tags_all
	timeouts`)

// Kubernetes changes all of these kinds in place, apart from their names and selectors.
var mutableKinds = strings.Fields(`config_map cron_job daemon_set daemonset deployment horizontal_pod_autoscaler
	ingress namespace secret service service_account`)

// MayReplace returns the paths in a top-level argument at which a change may replace the object.
// The empty path stands for the whole argument.
func MayReplace(resourceType, argument string) []schema.Path {
	first := schema.Path{}.Index(0)
	kind, isKubernetes := strings.CutPrefix(resourceType, "kubernetes_")
	kind, _, _ = strings.Cut(kind, "_v")
	switch isMutable := isKubernetes && slices.Contains(mutableKinds, kind); {
	case Replaces(resourceType, argument):
	case isKubernetes && argument == "metadata":
		return []schema.Path{first.Attr("name"), first.Attr("generate_name"), first.Attr("namespace")}
	case isMutable && argument == "spec" && kind != "service":
		return []schema.Path{first.Attr("selector")}
	case isMutable && argument != "type" && argument != "immutable" && argument != "spec",
		resourceType == "helm_release" && argument != "name" && argument != "namespace",
		resourceType == "terraform_data", slices.Contains(updatedInPlace, argument):
		return nil
	}
	return []schema.Path{{}}
}

// Identifies reports whether an argument tells which object a resource is, so that its ID changes with it.
func Identifies(resourceType, argument string) bool {
	return argument == "name" || argument == "name_prefix" || argument == "bucket" || argument == "identifier" ||
		strings.HasSuffix(argument, "_id") || Replaces(resourceType, argument)
}

// FollowsArguments reports whether an attribute that the provider computes may change with any argument, as a
// version or a hash does. Others, such as an ID or an address, last as long as the object.
func FollowsArguments(resourceType, attribute string) bool {
	hasAny := func(text string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	if resourceType == "aws_ecs_task_definition" {
		return attribute != "arn_without_revision"
	}
	return hasAny(resourceType, "random_", "tls_", "time_", "_version", "launch_configuration") ||
		hasAny(attribute, "version", "revision", "hash", "sha", "md5", "etag", "qualified", "rendered", "output")
}

// ArgumentBehind returns the argument whose value an attribute has.
func ArgumentBehind(resourceType, attribute string) string {
	if resourceType == "terraform_data" && attribute == "output" {
		return "input"
	}
	return attribute
}

// FileReaders holds the ends of the types of the data sources that read files.
var FileReaders = []string{"_file", "kubectl_path_documents", "kubectl_filename_list"}

// NamesFiles reports whether an argument of a data source is the path of a file or a directory that it reads, or a
// pattern for some.
func NamesFiles(dataType, argument string) bool {
	return slices.ContainsFunc(FileReaders, func(end string) bool { return strings.HasSuffix(dataType, end) }) &&
		slices.Contains([]string{"filename", "source_dir", "source_file", "pattern"}, argument)
}
