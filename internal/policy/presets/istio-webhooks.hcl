writer = "istiod, which patches the webhook configurations that it serves"
hides  = "Your own edits to each webhook's CA bundle and failure policy. Needed only where those are typed resources and not in a Helm release."
opt_in = true

sources = [
  "https://github.com/istio/istio/issues/44285",
  "https://github.com/istio/istio/issues/24259",
]

ignore "ca-bundle" {
  types = [
    "kubernetes_validating_webhook_configuration",
    "kubernetes_validating_webhook_configuration_v1",
    "kubernetes_mutating_webhook_configuration",
    "kubernetes_mutating_webhook_configuration_v1",
  ]
  entries = [webhook[*].client_config[0].ca_bundle]
}

ignore "failure-policy" {
  types = [
    "kubernetes_validating_webhook_configuration",
    "kubernetes_validating_webhook_configuration_v1",
  ]
  entries = [webhook[*].failure_policy]
}
