writer = "The CA injector of cert-manager"
hides  = "Any change to the CA bundle, yours included."

sources = [
  "https://cert-manager.io/docs/concepts/ca-injector/",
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

ignore "api-service-ca-bundle" {
  types   = ["kubernetes_api_service", "kubernetes_api_service_v1"]
  entries = [spec[0].ca_bundle]
}
