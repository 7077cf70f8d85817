package schema

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
)

// An archive is a zip file whose members each hold a run of resource types and
// are named after the first. docs/schemas.md describes the format.
const (
	memberBytes    = 16 << 10
	maxMemberBytes = 16 << 20
)

var errDamaged = errors.New("not in the format of a stored schema")

func writeArchive(out io.Writer, types typeStore) error {
	names, err := types.names()
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestCompression)
	})
	var member io.Writer
	size := memberBytes
	for _, name := range names {
		node, err := types.node(name)
		if err != nil {
			return err
		}
		if size >= memberBytes {
			if member, err = archive.Create(name); err != nil {
				return err
			}
			size = 0
		}
		written, err := io.WriteString(member, name+"\t"+encodeType(node)+"\n")
		if err != nil {
			return err
		}
		size += written
	}
	return archive.Close()
}

// encodeType lists a type's distinct nodes, children first.
func encodeType(root *Node) string {
	var records []string
	positions := map[string]int{}
	var add func(node *Node) int
	add = func(node *Node) int {
		record := fmt.Sprintf("%d %d %d", node.Kind, node.flags, node.maxItems)
		if node.Elem != nil {
			record += fmt.Sprintf(" %d", add(node.Elem))
		}
		for name, field := range lists.InOrder(node.Fields) {
			record += fmt.Sprintf(" %s %d", name, add(field))
		}
		if _, ok := positions[record]; !ok {
			positions[record] = len(records)
			records = append(records, record)
		}
		return positions[record]
	}
	add(root)
	return strings.Join(records, "\t")
}

func decodeType(text string) (*Node, error) {
	var nodes []*Node
	damaged := false
	number := func(word string, below int) int {
		value, err := strconv.Atoi(word)
		if err != nil || value < 0 || value >= below {
			damaged, value = true, 0
		}
		return value
	}
	child := func(word string) *Node {
		if position := number(word, len(nodes)); !damaged {
			return nodes[position]
		}
		return nil
	}
	var words []string
	for record := range strings.SplitSeq(text, "\t") {
		if words = slices.AppendSeq(words[:0], strings.SplitSeq(record, " ")); len(words) < 3 {
			return nil, errDamaged
		}
		node := &Node{Kind: Kind(number(words[0], int(Dynamic)+1)), flags: flags(number(words[1], 1<<8)),
			maxItems: number(words[2], 1<<31-1)}
		switch rest := words[3:]; node.Kind {
		case List, Set, Map:
			node.Elem = child(strings.Join(rest, " "))
		case Object:
			node.Fields = make(map[string]*Node, len(rest)/2)
			for pair := range slices.Chunk(rest, 2) {
				node.Fields[pair[0]] = child(pair[len(pair)-1])
			}
		}
		if damaged {
			return nil, errDamaged
		}
		nodes = append(nodes, node)
	}
	return nodes[len(nodes)-1], nil
}

// archivedTypes opens its file, and each member, on first use.
type archivedTypes struct {
	members func() ([]*zip.File, error)
	texts   parallel.Memo[*zip.File, []byte]
	nodes   parallel.Memo[string, *Node]
}

func newArchivedTypes(files fs.FS, name string) *archivedTypes {
	return &archivedTypes{members: sync.OnceValues(func() ([]*zip.File, error) {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, err
		}
		return archive.File, nil
	})}
}

func (a *archivedTypes) text(member *zip.File) ([]byte, error) {
	return a.texts.Get(member, func() ([]byte, error) {
		if member.UncompressedSize64 > maxMemberBytes {
			return nil, errDamaged
		}
		reader, err := member.Open()
		if err != nil {
			return nil, err
		}
		defer func() { _ = reader.Close() }()
		// With room for the read that finds the end, the buffer never grows.
		text := bytes.NewBuffer(make([]byte, 0, member.UncompressedSize64+bytes.MinRead))
		_, err = text.ReadFrom(reader)
		return text.Bytes(), err
	})
}

func (a *archivedTypes) node(name string) (*Node, error) {
	return a.nodes.Get(name, func() (*Node, error) {
		members, err := a.members()
		next := sort.Search(len(members), func(i int) bool { return members[i].Name > name })
		if next == 0 {
			return nil, err
		}
		text, err := a.text(members[next-1])
		if err != nil {
			return nil, err
		}
		for line := range bytes.SplitSeq(text, []byte("\n")) {
			if found, records, ok := bytes.Cut(line, []byte("\t")); ok && string(found) == name {
				return decodeType(string(records))
			}
		}
		return nil, nil
	})
}

func (a *archivedTypes) names() ([]string, error) {
	members, err := a.members()
	var names []string
	for _, member := range members {
		text, err := a.text(member)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(text) {
			name, _, _ := bytes.Cut(line, []byte("\t"))
			names = append(names, string(name))
		}
	}
	return names, err
}
