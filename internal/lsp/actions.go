package lsp

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

const (
	fixKind    = "quickfix"
	ignoreKind = "refactor.rewrite"
)

// actions never hurries, since an edit has to be the one that the command line would make.
func (s state) actions(ctx context.Context, d *document, p params) (all []codeAction, _ error) {
	isWanted := func(kind string) bool {
		return len(p.Context.Only) == 0 ||
			slices.ContainsFunc(p.Context.Only, func(only string) bool { return strings.HasPrefix(kind+".", only+".") })
	}
	// Editors ask at every move of the cursor, so the file is checked only if they show a finding there.
	own := slices.DeleteFunc(p.Context.Diagnostics, func(each shown) bool { return each.Source != serverName })
	if isWanted(fixKind) && len(own) > 0 {
		// No other fix needs git.
		isMove := func(each shown) bool { return string(each.Code) == `"entry-moved"` }
		all = s.fixes(ctx, d, p.Range, slices.ContainsFunc(own, isMove))
	}
	if isWanted(ignoreKind) {
		address, patterns := d.entriesAt(d.offset(p.Range.Start))
		for _, pattern := range patterns {
			all = append(all, s.ignore(ctx, d, address, pattern))
		}
	}
	return slices.DeleteFunc(all, func(action codeAction) bool {
		return action.Edit == nil && (action.Disabled == nil || !s.editor.TextDocument.CodeAction.DisabledSupport)
	}), nil
}

func (s state) fixes(ctx context.Context, d *document, lines span, sinceHead bool) (all []codeAction) {
	root := s.rootOf(d)
	// A failure is among the diagnostics.
	for _, f := range s.study(ctx, lint.Options{Previews: true}, sinceHead, d).Findings {
		if f.Fix == nil || f.Fix.Edits == nil || files.From(root, f.File) != d.path ||
			f.EndLine-1 < lines.Start.Line || lines.End.Line < f.Line-1 {
			continue
		}
		action := codeAction{Title: strings.ToUpper(f.Fix.Description[:1]) + f.Fix.Description[1:], Kind: fixKind,
			Diagnostics: []diagnostic{d.diagnostic(markFinding(f))}, IsPreferred: f.Fix.Safe}
		if !strings.HasPrefix(f.Fix.Description, "write ") && f.Entry != "" { // One line may have several.
			action.Title += ": " + f.Entry
		}
		if !f.Fix.Safe {
			action.Title += " (unsafe: it can change a plan)"
		}
		all = append(all, s.withEdits(action, d, f.Fix.Edits))
	}
	return all
}

// ignore is add --at. The action has neither an edit nor a reason against it if an entry covers the place already.
func (s state) ignore(ctx context.Context, d *document, address string, pattern schema.Pattern) codeAction {
	const title = "Ignore changes to this: "
	request := mend.Request{Rules: []policy.Rule{{Label: pattern.String(), Entries: []schema.Pattern{pattern}}}}
	out := s.attempt(ctx, d, func(w *workspace.Workspace) (outcome.Outcome, error) {
		return w.Run(ctx, namesOf(w, d), request.Add)
	}, address)
	out.Append(mend.RefuseUnfitted(request.Rules, out))
	refuse := func(reason string) codeAction {
		return codeAction{Title: title + pattern.String(), Kind: ignoreKind, Disabled: &disabled{reason}}
	}
	if m, found := lists.Find(out.Messages, func(m outcome.Message) bool { return m.Level != outcome.Note }); found {
		return refuse(withAdvice(m.Remark))
	}
	// An address stands for each block that has it, as the original and a copy that is not renamed yet.
	blocks, _ := source.Blocks(d.path, d.text) // the run has read them
	if len(lists.Filter(blocks, func(b *source.Block) bool {
		return b.Type == "resource" && strings.Join(b.Labels, ".") == address
	})) > 1 {
		return refuse(address + " is declared twice; rename one")
	}
	entries := lists.Map(out.Changes, func(c outcome.Change) string { return c.Entry })
	var edits []outcome.Edit
	for _, file := range out.Files {
		whole := outcome.Edit{Path: file.Path, Old: string(file.Before), Text: string(file.After)}
		edits = append(edits, edit.Lines(whole)...)
	}
	return s.withEdits(codeAction{Title: title + strings.Join(entries, ", "), Kind: ignoreKind}, d, edits)
}

// withEdits gives an action its edits, or the reason why an editor could not make them safely. A run edits only its
// target, so all of them are to the text that the editor has just sent.
func (s state) withEdits(action codeAction, d *document, edits []outcome.Edit) codeAction {
	var all []textEdit
	for _, e := range edits {
		switch {
		case e.Path != d.path && e.Path != d.target:
			action.Disabled = &disabled{"the edit belongs in " + e.Path}
		case d.hasLoneCR():
			action.Disabled = &disabled{"the file has a CR without an LF, which only some editors count as a line"}
		case strings.ContainsRune(e.Text, utf8.RuneError): // It stands for bytes that JSON could not carry.
			action.Disabled = &disabled{"a line to edit is not UTF-8; save the file as UTF-8"}
		}
		all = append(all, textEdit{d.span(e.Start, e.End), e.Text})
	}
	switch known := s.editor.Workspace.WorkspaceEdit; {
	case all == nil || action.Disabled != nil:
	case known.DocumentChanges || known.ResourceOperations != nil:
		// The version lets the editor refuse an edit that has come too late.
		action.Edit = &workspaceEdit{DocumentChanges: []documentEdit{{versioned{d.uri, d.version}, all}}}
	default:
		action.Edit = &workspaceEdit{Changes: map[string][]textEdit{d.uri: all}}
	}
	return action
}
