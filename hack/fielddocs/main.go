// Command fielddocs rewrites the table of unsupported fields, which ends the page that it is given.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"strings"

	"example.com/ballast/v3/internal/validation"
)

const marker = "<!-- `make generate` writes the rest of this page from internal/validation/unsupported_fields.go. -->\n"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: fielddocs docs/fields.md")
	}
	page, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	text, _, found := strings.Cut(string(page), marker)
	if !found {
		log.Fatalf("%s lacks the line %s", os.Args[1], marker)
	}
	text += marker + "\n| Kind | Field | Why | What to do | Left as it is | Not deleted |\n|---|---|---|---|---|---|\n"
	for _, f := range validation.UnsupportedFields {
		var governs []string
		for _, condition := range f.Governs {
			governs = append(governs, "`"+condition+"`")
		}
		text += fmt.Sprintf("| %s | %s | %s | %s | %s | %s |\n", f.Kind, strings.TrimSpace("`"+f.Path+"` "+f.Values()), f.Why, f.Instead,
			cmp.Or(strings.Join(governs, ", "), "only matters at launch"), f.Remains)
	}
	if err := os.WriteFile(os.Args[1], []byte(text), 0o600); err != nil {
		log.Fatal(err)
	}
}
