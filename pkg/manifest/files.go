package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Read parses files, folders with all below them, and "-" for stdin. With an error it still returns the objects
// that it could read.
func Read(paths []string, stdin io.Reader) ([]Object, error) {
	return ReadSome(paths, stdin, keepAll)
}

// ReadSome is Read for a caller that needs less than every object in full. It parses one object at a time.
func ReadSome(paths []string, stdin io.Reader, keep Selector) ([]Object, error) {
	r := reader{keep: keep, left: MaxBytes, seen: map[string]bool{}}
	for _, path := range paths {
		if path == "-" {
			r.parse("standard input", stdin)
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			r.readFolder(path)
		} else {
			r.readFile(path)
		}
	}
	return r.objects, errors.Join(r.errs...)
}

type reader struct {
	keep    Selector
	left    int
	seen    map[string]bool
	objects []Object
	errs    []error
}

func (r *reader) readFolder(root string) {
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir() || !isManifest(entry.Name()):
		case len(r.seen)+len(files) >= MaxFiles:
			return fmt.Errorf("over %d files: name a smaller folder", MaxFiles)
		default:
			files = append(files, filepath.Join(root, path))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = errors.New("the folder has no .yaml, .yml or .json file")
	}
	if err != nil {
		r.errs = append(r.errs, &Error{File: root, Message: err.Error()})
		return
	}
	for _, file := range files {
		r.readFile(file)
	}
}

func isManifest(name string) bool {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	return slices.Contains([]string{".yaml", ".yml", ".json"}, extension) && name != "kustomization"+extension
}

func (r *reader) readFile(path string) {
	if r.seen[filepath.Clean(path)] {
		return
	}
	r.seen[filepath.Clean(path)] = true
	file, err := os.Open(path)
	if err != nil {
		r.errs = append(r.errs, err)
		return
	}
	defer func() { _ = file.Close() }()
	r.parse(path, file)
}

func (r *reader) parse(name string, input io.Reader) {
	if r.left < 0 || len(r.objects) > MaxObjects {
		return
	}
	content, err := io.ReadAll(io.LimitReader(input, int64(r.left)+1))
	if r.left -= len(content); r.left < 0 {
		err = errors.New(tooLarge)
	}
	if err != nil {
		r.errs = append(r.errs, &Error{File: name, Message: err.Error()})
		return
	}
	objects, err := parse(name, content, r.keep, MaxObjects-len(r.objects))
	r.objects, r.errs = append(r.objects, objects...), append(r.errs, err)
}

// Faults splits an error of this package into one for each place.
func Faults(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return slices.DeleteFunc([]error{err}, func(err error) bool { return err == nil })
	}
	var faults []error
	for _, inner := range joined.Unwrap() {
		faults = append(faults, Faults(inner)...)
	}
	return faults
}
