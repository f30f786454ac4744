package machine

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/vincent-petithory/dataurl"
)

func TestIgnitionBootsAsCloudConfigDoes(t *testing.T) {
	const (
		join     = `{kind: JoinConfiguration, discovery: {bootstrapToken: {apiServerEndpoint: "api.test:6443"}}}`
		ignition = `{"ignition": {"version": "2.3.0"}, "storage": {"files": [
			{"path": "/opt/tool", "contents": {"source": "https://files.test/tool"}}, {"path": %q, "contents": {"source": %q}}]}}`
	)
	g := NewWithT(t)
	want, err := parseBootstrap(fmt.Appendf(nil, "write_files: [{path: %s, content: '%s'}]", joinPath, join))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(want.isWorker()).To(BeTrue())

	for _, source := range []string{"data:," + dataurl.EscapeString("---\n"+join), dataurl.EncodeBytes([]byte(join))} {
		got, err := parseBootstrap(fmt.Appendf(nil, ignition, ignitionPath, source))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(got.join).To(Equal(want.join))
	}

	_, err = parseBootstrap(fmt.Appendf(nil, ignition, ignitionPath, "data:;base64,TOP-SECRET"))
	g.Expect(err).To(MatchError("the source of /etc/kubeadm.yml is not a valid data URL"))
}
