package reconciler

// mode returns s.Mode, or what the deprecated fields of Shared ask for.
func (s Shared) mode() Mode {
	mode := s.Mode
	if s.Preview != nil && mode.onChange == nil {
		mode.kind, mode.onChange = dryRun, s.Preview
	}
	if mode.onReport == nil {
		mode.onReport = s.PreviewReport
	}
	mode.assumeBootstrapData = mode.assumeBootstrapData || s.AssumeBootstrapData
	return mode
}

// withMode also sets Preview, by which a released reconciler can tell that it must not write.
func (s Shared) withMode(mode Mode) Shared {
	s.Mode, s.Preview = mode, mode.onChange
	return s
}
