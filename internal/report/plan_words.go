package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

const (
	inState  = "is in state and not in the configuration"
	anyValue = " (--any-value ignores all such changes)"
)

// sentences holds the reasons whose words need nothing but the path before them.
var sentences = map[outcome.Reason]string{
	outcome.CouldHideIntrusion: "changed outside, and ignoring that could hide an intrusion" + anyValue,
	outcome.Renamed:            "names the object, so the plan replaces it with another",
	outcome.UnwrittenBlock:     "was added outside, and the configuration never writes it" + anyValue,
	outcome.KeyInState: inState +
		", so an outsider added it earlier or you deleted its line (--deleted-keys ignores all such keys)",
	outcome.OnlyOnProvider: "is a tag that the configuration does not set, " +
		"and only the provider's setting reaches one tag in a set",
	outcome.SecretKey: "differs from the configuration, " +
		"and its key is not shown because it may come from a sensitive value",
	outcome.InReplacement:   "changed outside, and the resource is replaced for another reason",
	outcome.Edited:          "differs between the configuration and the state",
	outcome.Respelt:         "differs from the live value only in case or white space, as when the API rewrites it",
	outcome.KnownAfterApply: "is known only after apply",
	outcome.AlreadyIgnored:  "is already ignored, so the plan may be older than that entry",
	outcome.EntryRefused:    "changed outside, and its entry was refused",
	outcome.Declined:        "was left at your request",
	outcome.NoSchema:        "changed outside, and there is no schema or source to judge an entry by",
	outcome.Created:         "will be created",
	outcome.Vanished:        "was deleted outside, and will be created again",
	outcome.Deleted:         "will be deleted",
	outcome.Replaced:        "is tainted, named by -replace, or triggered by another resource",
	outcome.MayBeEdit:       "differs, and a plan's text cannot tell an outside change from your edit",
	outcome.KeyOfUnseen: "would be deleted here, but the source may set that key for an instance that the text " +
		"does not show",
	outcome.Unexplained: "will be updated, although no argument differs",
}

const (
	revertOrConfigure = "let the apply revert it, or write the live value into the configuration"
	applyEditFirst    = "apply your edit; if the outside change comes back, run this again"
)

// stepsWithoutEntry says what to do where there is no command to offer.
var stepsWithoutEntry = map[outcome.Reason]string{
	outcome.HidesEdit:       applyEditFirst,
	outcome.EditedOnTop:     applyEditFirst,
	outcome.NoEntry:         revertOrConfigure,
	outcome.UnderUnknown:    revertOrConfigure,
	outcome.MayBeEditedToo:  revertOrConfigure,
	outcome.MayBeEdit:       "the plan's JSON tells more",
	outcome.InReplacement:   "if the replacement is not meant, end it first, and run this again",
	outcome.MovesByItself:   "give it a stable value",
	outcome.Edited:          outcome.CheckAdvice,
	outcome.Unexplained:     outcome.CheckAdvice,
	outcome.Respelt:         "if it stays after an apply, write the value as the API returns it",
	outcome.KnownAfterApply: "if it stays after an apply, give it a stable value",
	outcome.AlreadyIgnored:  "plan again; if it stays, tfignore check looks for the cause",
	outcome.NoSchema:        "run init and then tfignore schema pull, in the directory that was planned",
	outcome.Vanished:        "no entry keeps an object deleted; to leave it gone, take it out of the configuration",
}

var wholes = map[outcome.Whole]string{
	outcome.WholeSet:  "it is a set, and no entry can reach inside one",
	outcome.WholeJSON: "it is JSON text, and no entry can reach inside a string",
	outcome.WholeList: "an element was added, removed, replaced or moved, " +
		"and an entry cannot name one that the configuration lacks",
	outcome.WholeDynamic: "it has no fixed type, so the schema cannot spell a path inside it",
}

// outsideChange starts a sentence that claims more than a plan's text shows.
var outsideChange = parallel.Regexp(`^(it )?changed outside( Terraform)?`)

func few(names []string) string { return source.FirstFew(names, 3) }

func configures(sibling outcome.Other) string {
	if sibling.Uncertain {
		return few(sibling.Instances) + " may configure that key"
	}
	return few(sibling.Instances) + " configures that key"
}

func whyLeft(r outcome.Remaining) string {
	smallest := fmt.Sprintf("no exact entry works: %s. The smallest that does is %s, "+
		"which also hides your own edits to all of it", wholes[r.Whole], r.Path)
	switch r.Reason {
	case outcome.KeyOfSibling:
		return fmt.Sprintf("is an outsider's key in %s, but %s, and the entry would hide its edits", r.Other.Name,
			configures(r.Other)) + anyValue
	case outcome.ConfiguredValue:
		return "changed outside, and an entry would keep your own value from applying (--preset " + r.Preset +
			" ignores it anyway)"
	case outcome.NoExactEntry:
		return "changed outside, and " + smallest
	case outcome.MayBeEditedToo:
		return "changed outside, the plan cannot tell whether you edited it too, and " + smallest
	case outcome.DefaultDeleted:
		return "is one of the provider's " + r.Other.Name + " and was deleted outside, and no entry keeps it deleted"
	case outcome.HidesEdit:
		return fmt.Sprintf("changed outside, but an entry would also hide the edit to %s in %s", r.Other.Name,
			few(r.Other.Instances))
	case outcome.NoEntry:
		return "changed outside, but " + r.Detail.Text
	case outcome.EditedOnTop:
		return fmt.Sprintf("changed both outside and in the configuration of %s, and the edit must apply",
			few(r.Instances))
	case outcome.UnderUnknown:
		return fmt.Sprintf("changed outside, but its planned value in %s is known only after apply, and may be an edit",
			few(r.Instances))
	case outcome.UndoneByRival:
		return "is also set by " + few(r.Other.Instances) + ", so two of your own resources undo each other"
	case outcome.MovesByItself:
		return "comes from " + r.Other.Name + ", which moves by itself"
	case outcome.NotShown:
		return r.Detail.Text
	case outcome.StruckOut:
		return "gets no entry: " + r.Detail.Text
	}
	return sentences[r.Reason]
}

// describeLeft words a remaining difference, and says what to do about it.
func describeLeft(r outcome.Remaining) outcome.Remark {
	subject, why := r.Path, whyLeft(r)
	if r.Reason == outcome.ToldByProvider {
		subject, why = "", r.Detail.Text
	}
	if r.IsFromText {
		why = outsideChange().ReplaceAllString(why, "${1}differs")
	}
	text := strings.TrimSpace(subject + " " + why)
	if r.Preset != "" && r.Reason != outcome.ConfiguredValue {
		text += " (see preset " + r.Preset + ")"
	}
	return outcome.Remark{Text: inEnvironments(r.Environments) + text, Advice: adviceFor(r)}
}

// inEnvironments starts a sentence, if the environments are worth naming.
func inEnvironments(all outcome.Environments) string {
	var names []string
	for _, e := range all {
		if e.IsNotable {
			names = append(names, e.Name)
		}
	}
	if names == nil {
		return ""
	}
	return "in " + few(slices.Compact(names)) + ", "
}

func nullAdvice(environments []string) string {
	return "to leave it alone only in " + few(environments) + ", pass null there, which needs no entry"
}

func adviceFor(r outcome.Remaining) string {
	if r.Unheard != "" {
		return "first see that no edit to it is waiting in " + r.Unheard + "; " + cureFor(r)
	}
	return cureFor(r)
}

func cureFor(r outcome.Remaining) string {
	switch {
	case r.Reason == outcome.Renamed:
		return "if you did not rename it, does the variable file fit this workspace and backend?"
	case r.NullIn != nil && r.Command != "":
		return nullAdvice(r.NullIn) + "; to ignore it in every environment: " + r.Command
	case r.Candidates != nil:
		return "it is one of these, for tfignore add: " + strings.Join(r.Candidates, ", ")
	case r.Reason == outcome.NotShown:
		return "the plan's JSON tells more"
	case r.IsFromText && r.Command != "" && r.Reason != outcome.ToldByProvider && r.Reason != outcome.Edited &&
		r.Reason != outcome.KnownAfterApply:
		return "if it is no edit of yours: " + r.Command
	case r.Reason == outcome.SecretKey:
		return "if you know it for an outsider's key, name it to tfignore add"
	case r.Reason == outcome.DefaultDeleted:
		return "take it out of " + r.Other.Name + ", or let the apply put it back"
	case r.Command == "" && r.Reason == outcome.UndoneByRival:
		return "write all of them inline, or all as resources of their own"
	case r.Command == "" && r.Reason == outcome.OnlyOnProvider:
		return "write a block for the provider in the root module, then pass --on-provider"
	case r.Command == "":
		return cmp.Or(r.Detail.Advice, stepsWithoutEntry[r.Reason])
	}
	switch r.Reason {
	case outcome.ToldByProvider:
		if r.Inner != nil {
			return r.Detail.Advice + "; to write it: " + r.Command
		}
		return "to hand it over: " + r.Command
	case outcome.UndoneByRival:
		return "to leave it to that resource: " + r.Command
	case outcome.UnderUnknown, outcome.MayBeEditedToo, outcome.MovesByItself:
		return "if you have made no edit there: " + r.Command
	case outcome.Edited, outcome.Respelt, outcome.KnownAfterApply:
		switch {
		case r.Replaces:
			return "to keep the object as it is, and never apply this argument: " + r.Command
		case r.Detail.Advice != "":
			return r.Detail.Advice
		case r.Reason == outcome.KnownAfterApply:
			return "if it stays after an apply, give it a stable value, or: " + r.Command
		}
		return "if it stays after an apply, write the value as the API returns it, or: " + r.Command
	}
	return "to accept it: " + r.Command
}

func describeTaken(t outcome.Taken) string {
	text := t.Path + " " + map[outcome.Grounds]string{
		outcome.AddedOutside:      "was added outside",
		outcome.ChangedOutside:    "changed outside",
		outcome.MachineKeyInState: inState + ", and people do not write it",
		outcome.AnyKeyInState:     inState,
		outcome.AskedOfText:       "is ignored at your request, although the text cannot tell it from an edit",
		outcome.Chosen:            "is ignored at your request",
	}[t.Grounds]
	if t.Sibling.Instances != nil {
		text += ", although " + configures(t.Sibling)
	}
	if t.Preset != "" {
		text += " (preset " + t.Preset + ")"
	}
	if t.Spared == 0 || t.Setting != "" { // Otherwise the instances are named.
		text = inEnvironments(t.Environments) + text
	}
	switch {
	case t.Setting != "":
		text += ", and goes into " + t.Setting
	case t.Spared > 0:
		text += fmt.Sprintf(", in %s; the entry also covers %s", few(t.Instances), Count(t.Spared, "other instance"))
	}
	return text
}
