// Package printable makes text that others wrote safe to show in a terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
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
