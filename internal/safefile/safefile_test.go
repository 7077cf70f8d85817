package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestAFileThatIsNotAsItWasReadIsLeftAlone(t *testing.T) {
	old, edited := []byte("old"), []byte("edited")
	// Nil stands for no file.
	for name, test := range map[string]struct{ before, meanwhile, after []byte }{
		"edited before a write":   {old, edited, []byte("new")},
		"edited before a removal": {old, edited, nil},
		"created empty":           {nil, []byte{}, []byte("new")},
		"deleted while empty":     {[]byte{}, nil, []byte("new")},
	} {
		path := filepath.Join(t.TempDir(), "main.tf")
		if test.meanwhile != nil {
			if err := os.WriteFile(path, test.meanwhile, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_, err := new(Writer).Replace(t.Context(), path, test.before, test.after)
		if left, _ := os.ReadFile(path); !errors.Is(err, ErrChanged) || !reflect.DeepEqual(left, test.meanwhile) {
			t.Errorf("%s: the error is %v, and the file holds %q", name, err, left)
		}
	}
}
