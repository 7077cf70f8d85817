//go:build linux || darwin

package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	versions = `terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}
`
	variable = `variable "setting_%[1]d" {
  description = "A setting that the module passes on, number %[1]d"
  type        = object({ name = string, size = optional(number, 1) })
  default     = null
}

`
	output = `# Read by the stack above this one.
output "value_%[1]d" {
  value = { for key, item in var.setting_%[1]d : key => try(item.name, "${key}-default") }
}

`
	call = `module "part_%[1]d" {
  source = "../../modules/part"
  name   = "${var.name}-%[1]d"
  zones  = var.enabled ? ["a", "b"] : []
}

`
	// Only the callers know this version, so check has to look for them everywhere.
	release = `variable "chart_version" {}

resource "helm_release" "app" {
  name    = "app"
  chart   = "app"
  version = var.chart_version
}
`
	instance = `resource "aws_instance" "node_%[1]d" {
  ami           = var.ami
  instance_type = "t3.micro"
  tags          = merge(var.tags, { Name = "node-%[1]d" })

  root_block_device {
    volume_size = 20
  }
}

`
	ignoring = `resource "aws_ecs_service" "app_%[1]d" {
  name          = "app-%[1]d"
  desired_count = 2

  lifecycle {
    ignore_changes = [desired_count, tags.Deployed]
  }
}

`
)

func repeat(block string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, block, i)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func write(b *testing.B, dir string, files map[string]string) {
	for name, text := range files {
		must(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}

// generateTree follows the proportions of public monorepos: files of about 2 KB,
// few of them with resources, and one in fifty with ignore_changes.
func generateTree(b *testing.B, files int) string {
	root := b.TempDir()
	write(b, filepath.Join(root, "modules", "chart"), map[string]string{"main.tf": release})
	for i := range files / 5 {
		main := repeat(instance, 3)
		if i%10 == 0 {
			main += "\n" + repeat(ignoring, 2)
		}
		write(b, filepath.Join(root, fmt.Sprint("team", i/50), fmt.Sprint("stack", i)), map[string]string{
			"versions.tf": versions, "main.tf": main,
			"variables.tf": repeat(variable, 24), "outputs.tf": repeat(output, 16), "modules.tf": repeat(call, 16),
		})
	}
	return root
}

func generateFile(b *testing.B, resources int) string {
	dir := b.TempDir()
	write(b, dir, map[string]string{"versions.tf": versions,
		"main.tf": repeat(instance, resources/2) + "\n" + repeat(ignoring, resources/2)})
	return dir
}

// generateEntries gives each of twenty resources a long list.
func generateEntries(b *testing.B, entries int) string {
	dir := b.TempDir()
	resource := "resource \"aws_vpc\" \"net_%[1]d\" {\n  lifecycle {\n    ignore_changes = [\n" +
		repeat("      tags[\"key-%[1]d\"],\n", entries) + "\n    ]\n  }\n}\n\n"
	write(b, dir, map[string]string{"versions.tf": versions, "main.tf": repeat(resource, 20)})
	return dir
}

// generatePolicy gives 500 files a policy whose blocks each ask every service for one more tag.
func generatePolicy(b *testing.B, blocks int) string {
	dir := generateTree(b, 500)
	write(b, dir,
		map[string]string{".tfignore.hcl": repeat(
			"ignore \"tag-%[1]d\" {\n  types   = [\"aws_ecs_service\"]\n  entries = [tags[\"key-%[1]d\"]]\n}\n\n",
			blocks)})
	return dir
}

// treeOf returns the directory that the user gave, or a generated one.
func treeOf(b *testing.B, files int) string {
	if dir := os.Getenv("TFIGNORE_BENCH_DIR"); dir != "" {
		return dir
	}
	return generateTree(b, files)
}

// medianAWSFile picks by size among the AWS files that have ignore_changes.
func medianAWSFile(b *testing.B, root string) string {
	type file struct {
		path string
		size int
	}
	var found []file
	must(b, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".tf" ||
			strings.Contains(path, "/.terraform/") {
			return err
		}
		text, err := os.ReadFile(path)
		if bytes.Contains(text, []byte(`resource "aws_`)) && bytes.Contains(text, []byte("ignore_changes")) {
			found = append(found, file{path, len(text)})
		}
		return err
	}))
	if found == nil {
		b.Skip("no AWS file has ignore_changes")
	}
	slices.SortStableFunc(found, func(x, y file) int { return cmp.Compare(x.size, y.size) })
	return found[len(found)/2].path
}
