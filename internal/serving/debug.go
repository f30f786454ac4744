package serving

import (
	"io"
	"net/http"
	"net/http/pprof"

	"k8s.io/component-base/logs"
)

func debugHandlers() map[string]http.Handler {
	return map[string]http.Handler{
		"/debug/flags/v":       http.HandlerFunc(setLogLevel),
		"/debug/pprof/":        http.HandlerFunc(pprof.Index),
		"/debug/pprof/cmdline": http.HandlerFunc(pprof.Cmdline),
		"/debug/pprof/profile": http.HandlerFunc(pprof.Profile),
		"/debug/pprof/symbol":  http.HandlerFunc(pprof.Symbol),
		"/debug/pprof/trace":   http.HandlerFunc(pprof.Trace),
	}
}

func setLogLevel(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPut {
		http.Error(w, "use PUT, with the log level as the body", http.StatusNotAcceptable)
		return
	}
	level, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64))
	var confirmation string
	if err == nil {
		confirmation, err = logs.GlogSetter(string(level))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, confirmation+"\n") // the caller may have gone
}
