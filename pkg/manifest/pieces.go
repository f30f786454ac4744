package manifest

import (
	"bytes"
	"iter"
	"regexp"
)

var (
	documentStart = regexp.MustCompile(`^---(\s|$)`)
	listKind      = regexp.MustCompile(`^kind: +["']?\w*List["']?\s*(#.*\s*)?$`)
	listItems     = regexp.MustCompile(`^items:\s*(#.*\s*)?$`)
	listEntry     = regexp.MustCompile(`^( *)-\s`)
)

// piece is whole lines of YAML that can be parsed alone. The library builds a tree of all that it is given, which
// takes up to a hundred times the memory of the text.
type piece struct {
	text []byte
	// before is the number of the file's lines that precede it.
	before int
}

// cut starts a new piece at each line that the function picks.
func (p piece) cut(startsPiece func(line []byte) bool) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		start, end, before, number := 0, 0, p.before, p.before
		for line := range bytes.Lines(p.text) {
			if startsPiece(line) && end > start {
				if !yield(piece{p.text[start:end], before}) {
					return
				}
				start, before = end, number
			}
			end, number = end+len(line), number+1
		}
		yield(piece{p.text[start:], before})
	}
}

// documents cuts at "---", which no value can contain at the start of a line.
func (p piece) documents() iter.Seq[piece] {
	directive := false // a line such as %YAML belongs to the document that follows
	return p.cut(func(line []byte) bool {
		if line[0] != '-' || !documentStart.Match(line) {
			first := line[0] == '%' && !directive
			directive = directive || first
			return first
		}
		starts := !directive
		directive = false
		return starts
	})
}

// entries cuts a List as kubectl prints it, or a bare list, into lists of one entry. It returns nil for any other document.
func (p piece) entries() iter.Seq[piece] {
	var items piece
	kinds, lists, others := 0, 0, 0
	for part := range p.cut(startsKey) {
		switch first, rest := part.firstLine(); {
		case listKind.Match(first):
			kinds++
		case listItems.Match(first):
			items, lists = rest, lists+1
		case startsKey(first):
			others++
		}
	}
	if kinds+lists+others == 0 {
		items = p
	} else if kinds != 1 || lists != 1 {
		return nil
	}
	indent := -1
	return items.cut(func(line []byte) bool {
		match := listEntry.FindSubmatchIndex(line)
		if match != nil && indent < 0 {
			indent = match[3]
		}
		return match != nil && match[3] == indent
	})
}

func startsKey(line []byte) bool {
	return len(line) > 0 && bytes.IndexByte([]byte(" \t\n#-"), line[0]) < 0
}

func (p piece) firstLine() (line []byte, rest piece) {
	line, rest.text, _ = bytes.Cut(p.text, []byte("\n"))
	rest.before = p.before + 1
	return line, rest
}
