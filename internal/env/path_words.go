package env

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// This file holds all that is guessed from the words in the path of a variable file or of backend settings.

// stages holds the words in the path of a variable file which show that it is for one environment.
var stages = strings.Fields(`acc acceptance demo dev develop development int integration live local nonprod nprod
	perf prd preprod preview prod production pt qa review sandbox sbox sit stage staging stg test testing training tst
	uat`)

// examples holds the words which show that a variable file may only be there to be copied.
var examples = []string{"example", "sample", "template"}

var (
	// sharedWords name a variable file that every environment reads.
	sharedWords = []string{"common", "shared", "global", "globals", "base", "defaults", "secret", "secrets"}
	// genericWords say nothing about the environment that a file is for.
	genericWords = []string{"terraform", "tfvars", "json", "tfbackend", "backend", "backends", "config", "variables",
		"vars", "values", "env", "envs", "environments", "s3", "gcs", "azurerm", "local", "auto", "hcl", "conf",
		"cfg", "state", "tfstate"}
)

// isForTrials reports whether a path from a module lies among its tests or examples.
func isForTrials(name string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(name), "/")
	return slices.Contains([]string{"tests", "testdata", "fixtures", "example", "examples"}, first)
}

// wordsIn returns those of some words that a path has below the directory which it shares with a root.
func wordsIn(path, root string, wanted []string) (found []string) {
	relative, _ := filepath.Rel(root, path)
	for word := range strings.FieldsFuncSeq(strings.ToLower(relative),
		func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(wanted, word) {
			found = append(found, word)
		}
	}
	return found
}

// wordsOf returns the parts of a path that may name an environment, as prod does in envs/prod/terraform.tfvars and in
// backend-prod.hcl.
func wordsOf(path string) (words []string) {
	isJoint := func(c rune) bool { return strings.ContainsRune("/.=", c) }
	for word := range strings.FieldsFuncSeq(filepath.ToSlash(path), isJoint) {
		for _, generic := range genericWords {
			for _, joint := range []string{"-", "_"} {
				word = strings.TrimSuffix(strings.TrimPrefix(word, generic+joint), joint+generic)
			}
		}
		if word != "" && !slices.Contains(genericWords, word) {
			words = append(words, word)
		}
	}
	return words
}

// nameOf returns the last of those words.
func nameOf(path string) string {
	if words := wordsOf(path); words != nil {
		return words[len(words)-1]
	}
	return DefaultWorkspace
}

// nameAmong names the environment of a file by the words that set it apart from some others, so that dev/app.tfvars
// and prod/app.tfvars never land in one block. It is "" for a file that all environments read.
func nameAmong(path string, all []string) string {
	isShared := func(path string) bool { return slices.Contains(sharedWords, nameOf(path)) }
	all = slices.DeleteFunc(slices.Clone(all), isShared)
	own := slices.DeleteFunc(wordsOf(path), func(word string) bool {
		return slices.Contains(sharedWords, word) ||
			!slices.ContainsFunc(all, func(other string) bool { return !slices.Contains(wordsOf(other), word) })
	})
	if len(own) == 0 && !isShared(path) {
		return nameOf(path)
	}
	return strings.Join(slices.Compact(own), "-")
}
