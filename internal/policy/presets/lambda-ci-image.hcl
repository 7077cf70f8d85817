writer  = "A pipeline that updates a Lambda function's image"
hides   = "Your own edits to the image."
routine = true
proved  = true

sources = [
  "https://github.com/terraform-aws-modules/terraform-aws-lambda/issues/213",
]

ignore "image-uri" {
  types   = ["aws_lambda_function"]
  entries = [image_uri]
  when    = "set"
}

ignore "code-hash" {
  types        = ["aws_lambda_function"]
  caveat       = "A new image changes code_sha256 too, and the next apply would deploy again. Leave that argument out, or ignore it as well."
  caveat_field = "code_sha256"
}
