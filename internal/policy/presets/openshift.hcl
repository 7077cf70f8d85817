writer = "OpenShift, which gives each namespace its ID ranges"
hides  = "Three annotations."

sources = [
  "https://docs.redhat.com/en/documentation/red_hat_openshift/4.21/secure-security_context_constraints_pre_allocated_values",
  "https://github.com/openshift/origin/pull/2544",
]

ignore "mcs" {
  types = ["kubernetes_namespace", "kubernetes_namespace_v1"]
  entries = [
    metadata[0].annotations["openshift.io/sa.scc.mcs"],
    metadata[0].annotations["openshift.io/sa.scc.supplemental-groups"],
    metadata[0].annotations["openshift.io/sa.scc.uid-range"],
  ]

  caveat = "Operator group labels differ by cluster, so each needs an entry of its own."
}
