// Package printable makes text that others wrote safe to show in a terminal.
package printable

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Text escapes, as Go does, what could move the cursor, reorder the line or hide: control characters,
// line breaks and tabs among them, direction and other format characters, and bytes that are not UTF-8.
// Text that it has returned passes through it unchanged.
func Text(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return out.String()
}

// Lines is Text for a message of several lines: it keeps the line breaks, and the tabs that indent.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		content := strings.TrimLeft(line, "\t")
		lines[i] = line[:len(line)-len(content)] + Text(content)
	}
	return strings.Join(lines, "\n")
}

// JSON escapes the same characters in the output of encoding/json, which leaves most of them raw. The values stay
// the same.
func JSON(encoded []byte) []byte {
	out := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r == '\n' || unicode.IsGraphic(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// Shorten keeps the first characters of a text, and marks the cut.
func Shorten(text string, most int) string {
	for offset := range text {
		if most--; most < 0 {
			return text[:offset] + "..."
		}
	}
	return text
}
