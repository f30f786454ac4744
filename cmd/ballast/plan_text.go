package main

import (
	"fmt"
	"strings"

	"example.com/ballast/v3/internal/printable"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/pkg/preview"
)

var (
	actionSigns  = map[plan.Action]string{plan.Create: "+", plan.Update: "~", plan.Delete: "-"}
	outcomeWords = map[preview.Outcome]string{preview.NothingToDo: "nothing to do", preview.Changes: "changes", preview.Blocked: "blocked"}
)

func planText(result preview.Result) string {
	var lines []string
	actions, outcomes := map[plan.Action]int64{}, map[preview.Outcome]int{}
	for _, cluster := range result.Clusters {
		outcomes[cluster.Outcome]++
		lines = append(lines, fmt.Sprintf("Cluster %s/%s: %s", cluster.Namespace, cluster.Name, outcomeWords[cluster.Outcome]))
		for i, change := range cluster.Changes {
			if i == 0 || change.Object != cluster.Changes[i-1].Object {
				heading := "  " + change.Object
				if change.Count > 1 {
					heading += fmt.Sprintf(", %d times", change.Count)
				}
				lines = append(lines, heading)
			}
			lines = append(lines, "    "+changeLine(change))
			actions[change.Action] += change.Count
		}
		for _, remark := range cluster.Remarks {
			lines = append(lines, "  "+remarkLine(remark))
		}
		lines = append(lines, "")
	}
	for _, remark := range result.Remarks {
		lines = append(lines, remarkLine(remark))
	}
	lines = append(lines, fmt.Sprintf("%s, %d blocked: %d to create, %d to update, %d to delete.", counted(len(result.Clusters), "cluster"),
		outcomes[preview.Blocked], actions[plan.Create], actions[plan.Update], actions[plan.Delete]))
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(printable.Text(line) + "\n")
	}
	return text.String()
}

func changeLine(change preview.Change) string {
	line := fmt.Sprintf("%s %s %s", actionSigns[change.Action], change.Kind, change.Name)
	if change.Detail != "" {
		line += ": " + change.Detail
	}
	if change.After != "" {
		line += " (waits for " + change.After + ")"
	}
	return line
}

func remarkLine(remark preview.Remark) string {
	line := string(remark.Level) + ": "
	if remark.Object != "" {
		line += remark.Object + ": "
	}
	if remark.Condition != "" {
		line += fmt.Sprintf("%s (%s): ", remark.Condition, remark.Reason)
	}
	return line + remark.Message
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
