package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// Terminal styles, as ANSI parameters.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

// printer lays the demo out: numbered headings, timed events, and a tick for each check that passed.
type printer struct {
	w        io.Writer
	colour   bool
	start    time.Time
	headings int
	checks   int
}

func newPrinter(file *os.File) *printer {
	info, err := file.Stat()
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	return &printer{w: file, colour: terminal && os.Getenv("NO_COLOR") == "", start: time.Now()}
}

func (p *printer) heading(format string, args ...any) {
	p.headings++
	p.line("\n" + p.style(bold, fmt.Sprintf("%d. %s", p.headings, fmt.Sprintf(format, args...))))
}

func (p *printer) event(format string, args ...any) {
	p.line(p.style(faint, fmt.Sprintf("%7.1fs  ", time.Since(p.start).Seconds())) + fmt.Sprintf(format, args...))
}

// quote shows a program's output.
func (p *printer) quote(output string) {
	for line := range strings.Lines(output) {
		p.line("            " + strings.TrimRight(line, "\n"))
	}
}

func (p *printer) note(format string, args ...any) {
	p.line(p.style(yellow, "       !  ") + fmt.Sprintf(format, args...))
}

func (p *printer) passed(format string, args ...any) {
	p.checks++
	p.line(p.style(green, "       ✓  "+fmt.Sprintf(format, args...)))
}

func (p *printer) failure(err error) {
	p.line("\n" + p.style(red, "✗ The demo stopped: ") + strings.ReplaceAll(err.Error(), "\n", "\n  "))
}

func (p *printer) summary(format string, args ...any) {
	p.line("\n" + p.style(bold, fmt.Sprintf(format, args...)))
}

// Write shows a line of the sandbox's progress as an event.
func (p *printer) Write(line []byte) (int, error) {
	p.event("%s", strings.TrimSpace(string(line)))
	return len(line), nil
}

func (p *printer) style(code, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p *printer) line(text string) { _, _ = fmt.Fprintln(p.w, text) }

// count returns a number with its noun: "1 listener", "2 listeners".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
