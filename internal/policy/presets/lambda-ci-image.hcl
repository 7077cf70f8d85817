writer  = "A pipeline that updates a Lambda function's image"
hides   = "Your own edits to the image."
routine = true

sources = [
  "https://github.com/terraform-aws-modules/terraform-aws-lambda/issues/213",
]

ignore "image-uri" {
  types   = ["aws_lambda_function"]
  entries = [image_uri]
}
