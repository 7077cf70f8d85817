writer = "The Application Gateway ingress controller"
hides  = "All routing on the gateway, your own edits included. Use it only on gateways that the controller owns."
proved = true

sources = [
  "https://github.com/MicrosoftDocs/azure-dev-docs/issues/372",
  "https://github.com/aztfmod/terraform-azurerm-caf/blob/e09d494a521c/modules/networking/application_gateway_platform/application_gateway.tf",
]

ignore "backend-address-pool" {
  types = ["azurerm_application_gateway"]
  entries = [
    backend_address_pool,
    backend_http_settings,
    frontend_port,
    http_listener,
    probe,
    redirect_configuration,
    request_routing_rule,
    rewrite_rule_set,
    ssl_certificate,
    url_path_map,
    tags["ingress-for-aks-cluster-id"],
    tags["last-updated-by-k8s-ingress"],
    tags["managed-by-k8s-ingress"],
  ]
}
