package world

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const quoted = `("(?:[^"\\]|\\.)*")`

var changeLine = regexp.MustCompile(`"msg"="Changed AWS" "action"="(\w+)" "kind"=` + quoted + ` "resource"=` + quoted + ` "detail"=` + quoted)

// Changes returns the changes to AWS that are in Log, as in "created subnet demo-a: 10.0.0.0/20".
func (w *World) Changes() (changes []string) {
	for _, line := range w.Log {
		if fields := changeLine.FindStringSubmatch(line); fields != nil {
			text := func(i int) string {
				value, _ := strconv.Unquote(fields[i])
				return value
			}
			changes = append(changes, strings.TrimSuffix(fmt.Sprintf("%sd %s %s: %s", fields[1], text(2), text(3), text(4)), ": "))
		}
	}
	return changes
}
