package trial

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
)

// Showing a plan starts every provider again, and a plan that proves an edit mostly has nothing new to show. This file
// finds that out from the saved plans. It decodes no value, and whatever it does not recognise is shown as usual.

// The numbers of the fields in a saved plan, which Terraform and OpenTofu share.
const (
	planResources, planOutputs                       = 3, 4
	resourceDeposed, resourceChange, resourceAddress = 7, 9, 13
	changeAction                                     = 1
)

// knownFormat starts a saved plan of format 3.
var knownFormat = []byte{0x08, 3}

// asNoOp turns an element of resource_changes into one that changes nothing.
const asNoOp = `{address,module_address,mode,type,name,index,provider_name,"change":{"actions":!["no-op"],` +
	`change.before,"after":change.before,"after_unknown":!{},` +
	`change.before_sensitive,"after_sensitive":change.before_sensitive}}`

// changeID is an instance's address or, for an output, its whole record.
type changeID struct{ address, deposed, output string }

// repeatedIn returns the JSON of a later plan, if that does to each instance either nothing or, byte for byte, what the
// first plan does. Otherwise it returns nil.
func (first Plan) repeatedIn(file []byte) []byte {
	before, after := savedChanges(first.file), savedChanges(file)
	if len(before) == 0 || len(before) != len(after) {
		return nil
	}
	settled := map[changeID]bool{}
	for id, change := range after {
		switch was, isKnown := before[id]; {
		case isKnown && bytes.Equal(was, change):
		case isKnown && isNoOp(change) && id.deposed == "":
			settled[id] = true
		default:
			return nil
		}
	}
	shown := gjson.GetBytes(first.JSON, "resource_changes")
	var changes []string
	for _, change := range shown.Array() {
		if settled[changeID{address: change.Get("address").Str, deposed: change.Get("deposed").Str}] {
			change = change.Get(asNoOp)
		}
		changes = append(changes, change.Raw)
	}
	return withList(first.JSON, "resource_changes", "["+strings.Join(changes, ",")+"]")
}

// savedChanges returns nil for a plan in another format.
func savedChanges(file []byte) map[changeID][]byte {
	plan, changes := partOf(file, "tfplan"), map[changeID][]byte{}
	if !bytes.HasPrefix(plan, knownFormat) {
		return nil
	}
	for number, record := range fields(plan) {
		switch number {
		case planOutputs:
			changes[changeID{output: string(record)}] = nil
		case planResources:
			id := changeID{address: string(field(record, resourceAddress)),
				deposed: string(field(record, resourceDeposed))}
			if id.address == "" {
				return nil
			}
			changes[id] = record
		}
	}
	return changes
}

// isNoOp relies on the action of that name being zero, which is never written.
func isNoOp(resource []byte) bool {
	change := field(resource, resourceChange)
	return change != nil && field(change, changeAction) == nil
}

func field(message []byte, wanted protowire.Number) []byte {
	for number, value := range fields(message) {
		if number == wanted {
			return value
		}
	}
	return nil
}

// fields yields each field of a protocol buffer, with the contents of one that has a length.
func fields(message []byte) iter.Seq2[protowire.Number, []byte] {
	return func(yield func(protowire.Number, []byte) bool) {
		for rest := message; ; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			value := rest[protowire.SizeTag(number):size]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			if rest = rest[size:]; !yield(number, value) {
				return
			}
		}
	}
}

// withList returns a plan's JSON with another value for one of its lists.
func withList(plan []byte, name, list string) []byte {
	if own := gjson.GetBytes(plan, name); own.Exists() {
		return slices.Concat(plan[:own.Index], []byte(list), plan[own.Index+len(own.Raw):])
	}
	return bytes.Replace(plan, []byte("{"), []byte(`{"`+name+`":`+list+","), 1)
}
