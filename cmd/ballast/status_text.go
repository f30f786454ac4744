package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/internal/printable"
	"example.com/ballast/v3/internal/status"
)

// causeWidth keeps a row short. The tree and JSON have the whole message.
const causeWidth = 100

func printFleet(out io.Writer, fleet status.Fleet, namespace string, now time.Time) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0) // Flush reports a failed write
	if len(fleet.Clusters) == 0 {
		_, _ = fmt.Fprintln(table, noClusters(fleet, namespace))
		return table.Flush()
	}
	_, _ = fmt.Fprintln(table, "NAMESPACE\tNAME\tHEALTH\tREGION\tTARGETS\tCONTROL PLANE\tWORKERS\tAGE\tREASON")
	counts := map[status.Health]int{}
	for _, c := range fleet.Clusters {
		counts[c.Health]++
		cells := []string{
			c.Namespace, c.Name, string(c.Health), cmp.Or(c.Region, "-"), c.Targets.String(), c.ControlPlane.String(), c.Workers.String(),
			age(c.Created, now), cmp.Or(printable.Shorten(causeOf(c), causeWidth), "-"),
		}
		_, _ = fmt.Fprintln(table, strings.Join(lists.Map(cells, printable.Text), "\t"))
	}
	var totals []string
	for _, health := range status.Healths {
		if counts[health] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[health], strings.ToLower(string(health))))
		}
	}
	_, _ = fmt.Fprintf(table, "\n%s: %s.\n", counted(len(fleet.Clusters), "cluster"), strings.Join(totals, ", "))
	return table.Flush()
}

func noClusters(fleet status.Fleet, namespace string) string {
	switch {
	case len(fleet.Unread) > 0:
		return "No clusters, among what could be read."
	case namespace != "":
		return fmt.Sprintf("No clusters in namespace %s. --all-namespaces shows those of the others.", printable.Text(namespace))
	}
	return "No clusters."
}

func causeOf(c status.Cluster) string {
	text := inBrackets(c.Modes)
	if cause := c.Cause; cause != nil {
		if cause.Kind == "Machine" || cause.Kind == "Pool" {
			text += " " + cause.Kind + " " + cause.Name + ":"
		}
		text += " " + joinWords(": ", cause.Reason, cause.Message)
	}
	return strings.TrimSpace(text)
}

var healthColours = map[status.Health]colour{
	status.Down: boldRed, status.Failing: boldRed, status.Degraded: yellow, status.Warning: yellow, status.Unknown: magenta, status.Paused: magenta, status.Healthy: green,
}

type statusTree struct {
	strings.Builder
	now      time.Time
	coloured bool
}

func statusTrees(fleet status.Fleet, now time.Time, coloured bool) string {
	tree := &statusTree{now: now, coloured: coloured}
	for _, c := range fleet.Clusters {
		tree.write(*c.Tree, "", "")
	}
	return tree.String()
}

// write puts branch before the part's own line, and indent before those below it.
func (t *statusTree) write(p status.Part, branch, indent string) {
	title := printable.Text(joinWords(" ", p.Kind, p.Name))
	fmt.Fprintln(&t.Builder, branch+joinWords(" ", joinWords(": ", title, t.health(p.Health)), printable.Text(inBrackets(p.Details))))
	rail := "│  "
	if len(p.Parts) == 0 {
		rail = "   "
	}
	for _, f := range p.Findings {
		health := t.health(f.Health)
		if !f.Since.IsZero() {
			health += " for " + age(f.Since, t.now)
		}
		fmt.Fprintf(&t.Builder, "%s%s%s: %s\n", indent, rail, health, printable.Text(joinWords(": ", f.Condition, f.Reason, f.Message)))
	}
	for i, part := range p.Parts {
		if i < len(p.Parts)-1 {
			t.write(part, indent+"├─ ", indent+"│  ")
		} else {
			t.write(part, indent+"└─ ", indent+"   ")
		}
	}
}

func (t *statusTree) health(health status.Health) string {
	if t.coloured {
		return healthColours[health].paint(string(health))
	}
	return string(health)
}

func age(since, now time.Time) string { return duration.HumanDuration(max(now.Sub(since), 0)) }

func joinWords(separator string, words ...string) string {
	return strings.Join(lists.Without(words, []string{""}), separator)
}

func inBrackets(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "(" + strings.Join(words, ", ") + ")"
}
