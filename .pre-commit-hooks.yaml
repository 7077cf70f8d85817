- id: tfignore
  name: tfignore
  description: Find ignore_changes entries that do not work, and enforce .tfignore.hcl
  entry: tfignore check
  language: golang
  files: (^|/)([^./][^/]*\.(tf|tofu)(\.json)?|\.tfignore\.hcl|terragrunt\.hcl)$
  exclude: (^|/)\.terraform/
  require_serial: true

- id: tfignore-fix
  name: tfignore --fix
  description: Add the entries that .tfignore.hcl requires, and apply safe fixes
  entry: tfignore check --fix
  language: golang
  files: (^|/)([^./][^/]*\.(tf|tofu)(\.json)?|\.tfignore\.hcl|terragrunt\.hcl)$
  exclude: (^|/)\.terraform/
  require_serial: true

- id: tfignore-changes
  name: tfignore --since
  description: Report only new findings, and stop an edit that an entry would swallow
  entry: tfignore check --since :pre-commit
  language: golang
  # It takes every file, since the code can read a value from any, and also runs for a commit that only deletes.
  always_run: true
  exclude: (^|/)\.terraform/
  require_serial: true
