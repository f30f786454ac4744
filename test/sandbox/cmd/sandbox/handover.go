package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/ballast/v3/test/sandbox"
)

// handOver stops the manager, and leaves scripts in dir with which another program, such as Tilt, runs it.
func handOver(s *sandbox.Sandbox, shellSetup, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	cmd, readyURL := s.Manager.HandOver()
	var words []string
	for _, word := range append(cmd.Env, cmd.Args...) {
		words = append(words, quote(word))
	}
	for _, script := range []struct{ name, text string }{
		// With env -i, the manager cannot find the user's own credentials.
		{"manager.sh", "exec env -i " + strings.Join(words, " ") + "\n"},
		{"ready.sh", fmt.Sprintf("exec curl --fail --silent --noproxy '*' --output /dev/null %s\n", quote(readyURL))},
		{"env.sh", shellSetup}, // last, so that it shows that the others are whole
	} {
		if err := os.WriteFile(filepath.Join(dir, script.name), []byte(script.text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
