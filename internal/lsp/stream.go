package lsp

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/parallel"
)

// The header need not start a line, so that it is found again after stray bytes.
var lengthHeader = parallel.Regexp(`(?i)content-length: *(\d{1,9})\s*$`)

// patientCodec answers a bad message and reads on, where the library's codec would end the connection.
type patientCodec struct {
	jsonrpc2.VSCodeObjectCodec
	reject func(jsonrpc2.Error)
}

type pipes struct {
	io.ReadCloser
	io.Writer
}

func newStream(in io.ReadCloser, out io.Writer) (stream jsonrpc2.ObjectStream) {
	type rejection struct {
		Version string         `json:"jsonrpc"`
		ID      *jsonrpc2.ID   `json:"id"`
		Error   jsonrpc2.Error `json:"error"`
	}
	stream = jsonrpc2.NewBufferedStream(pipes{in, out}, patientCodec{reject: func(why jsonrpc2.Error) {
		_ = stream.WriteObject(rejection{Version: "2.0", Error: why}) // the next read shows a closed pipe
	}})
	return stream
}

func (c patientCodec) ReadObject(in *bufio.Reader, message any) error {
	for {
		switch body, err := readBody(in); {
		case err != nil:
			return err
		case !json.Valid(body):
			c.reject(jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "the message is not JSON"})
		case gjson.GetBytes(body, "method").Type != gjson.String || json.Unmarshal(body, message) != nil:
			c.reject(jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the message is not a request"})
		default:
			return nil
		}
	}
}

func readBody(in *bufio.Reader) ([]byte, error) {
	for length := int64(-1); ; {
		line, err := in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if header := lengthHeader().FindStringSubmatch(line); header != nil {
			length, _ = strconv.ParseInt(header[1], 10, 64) // nine digits fit
		} else if length >= 0 && (line == "\r\n" || line == "\n") {
			return io.ReadAll(io.LimitReader(in, length))
		}
	}
}
