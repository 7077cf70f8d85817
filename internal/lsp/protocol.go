package lsp

import (
	"encoding/json"

	"github.com/sourcegraph/jsonrpc2"
)

// These are the parts of the Language Server Protocol that the server uses.

const serverName = "tfignore"

// The protocol's own errors.
var (
	errNotInitialized = &jsonrpc2.Error{Code: -32002, Message: "initialize comes first"}
	errCancelled      = &jsonrpc2.Error{Code: -32800, Message: "the request was cancelled"}
	errOutOfDate      = &jsonrpc2.Error{Code: -32801, Message: "the text has changed since the request"}
)

// capabilities asks for the whole text at each change, so that one lost message does no lasting harm.
const capabilities = `{
	"serverInfo": {"name": "tfignore"},
	"capabilities": {
		"positionEncoding": "utf-16",
		"textDocumentSync": {"openClose": true, "change": 1, "save": true},
		"completionProvider": {"triggerCharacters": ["[", ".", "\"", ","]},
		"codeActionProvider": {"codeActionKinds": ["quickfix", "refactor.rewrite"]},
		"hoverProvider": true,
		"workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
	}
}`

// params holds the parameters of every method, since no two give one name different meanings.
type params struct {
	TextDocument struct {
		URI     string
		Version int
		Text    string
	}
	ContentChanges []change
	Position       position
	Range          span
	Context        struct {
		Diagnostics []shown
		Only        []string
	}
	ID jsonrpc2.ID

	RootURI          string
	WorkspaceFolders []folder
	Event            struct{ Added, Removed []folder }
	Capabilities     abilities
}

// shown is a diagnostic of any server. Another's code may be a number.
type shown struct {
	Source string
	Code   json.RawMessage
}

// change has no range if it holds the whole text.
type change struct {
	Range *span
	Text  string
}

type folder struct{ URI string }

// abilities says what the editor understands.
type abilities struct {
	Workspace struct {
		WorkspaceEdit struct {
			DocumentChanges bool
			// Only documentChanges can hold these, so Neovim leaves that unsaid.
			ResourceOperations []string
		}
	}
	TextDocument struct {
		CodeAction struct{ DisabledSupport bool }
	}
}

// position counts from 0, and its characters are UTF-16 units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type severity int

const (
	asError severity = iota + 1
	asWarning
	asInformation
	asHint
)

type diagnostic struct {
	Range    span     `json:"range"`
	Severity severity `json:"severity"`
	Code     string   `json:"code,omitempty"`
	Source   string   `json:"source"`
	Message  string   `json:"message"`
}

type published struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}

const fieldKind = 5

type completionItem struct {
	Label      string   `json:"label"`
	FilterText string   `json:"filterText"`
	Kind       int      `json:"kind"`
	Detail     string   `json:"detail,omitempty"`
	TextEdit   textEdit `json:"textEdit"`
}

type completionList struct {
	IsIncomplete bool             `json:"isIncomplete"`
	Items        []completionItem `json:"items"`
}

type hover struct {
	Contents markup `json:"contents"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type codeAction struct {
	Title       string         `json:"title"`
	Kind        string         `json:"kind"`
	Diagnostics []diagnostic   `json:"diagnostics,omitempty"`
	IsPreferred bool           `json:"isPreferred,omitempty"`
	Disabled    *disabled      `json:"disabled,omitempty"`
	Edit        *workspaceEdit `json:"edit,omitempty"`
}

type disabled struct {
	Reason string `json:"reason"`
}

type workspaceEdit struct {
	Changes         map[string][]textEdit `json:"changes,omitempty"`
	DocumentChanges []documentEdit        `json:"documentChanges,omitempty"`
}

type documentEdit struct {
	TextDocument versioned  `json:"textDocument"`
	Edits        []textEdit `json:"edits"`
}

type versioned struct {
	URI     string `json:"uri"`
	Version *int   `json:"version"`
}
