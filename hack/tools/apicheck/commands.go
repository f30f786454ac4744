package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// help returns the help text of a program's subcommand, or with no arguments of the program itself.
type help func(subcommand ...string) (string, error)

func helpOf(program string) help {
	return func(subcommand ...string) (string, error) {
		cmd := exec.Command(program, slices.Concat(subcommand, []string{"--help"})...)
		cmd.Env = []string{"AWS_EC2_METADATA_DISABLED=true"} // Some defaults come from the environment.
		text, err := cmd.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("%s: %w: %s", cmd, err, text)
		}
		return string(text), nil
	}
}

var (
	subcommandList = regexp.MustCompile(`(?m)^Available Commands:\n((?:  .*\n)+)`)
	// A flag's description may go on over further lines, which are indented more than any flag.
	flagEntry   = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w.-]+)(?: (\S+))?(.*(?:\n {8}.*)*)`)
	flagDefault = regexp.MustCompile(`(?s).*\(default (.*)\)$`)
	flagTypes   = []string{"duration", "float", "int", "int32", "uint", "strings", "stringArray", "mapStringBool"}
)

// commandItems returns a command, its flags and its subcommands, as its help lists them.
func commandItems(helpFor help, program string, subcommand ...string) ([]item, error) {
	text, err := helpFor(subcommand...)
	if err != nil {
		return nil, err
	}
	command := strings.Join(append([]string{program}, subcommand...), " ")
	items := []item{{Name: "command " + command}}
	for _, match := range flagEntry.FindAllStringSubmatch(text, -1) {
		shorthand, name, placeholder, description := match[1], match[2], match[3], match[4]
		flag := item{Name: "flag " + command + " " + name, Type: flagType(placeholder)}
		if shorthand != "" {
			flag.Features = []string{"shorthand " + shorthand}
		}
		if value := flagDefault.FindStringSubmatch(description); value != nil {
			flag.Default = strings.Trim(value[1], `"`)
		}
		items = append(items, flag)
	}
	if list := subcommandList.FindStringSubmatch(text); list != nil {
		for line := range strings.Lines(list[1]) {
			found, err := commandItems(helpFor, program, slices.Concat(subcommand, strings.Fields(line)[:1])...)
			if err != nil {
				return nil, err
			}
			items = append(items, found...)
		}
	}
	return items, nil
}

// flagType reads the word after a flag's name, which is its type unless its description chose another word.
func flagType(placeholder string) string {
	switch {
	case placeholder == "":
		return "bool"
	case slices.Contains(flagTypes, placeholder):
		return placeholder
	default:
		return "string"
	}
}
