//go:build e2e

package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"example.com/ballast/v3/pkg/iam"
	"example.com/ballast/v3/test/fakeaws"
	"example.com/ballast/v3/test/sandbox"
	"example.com/ballast/v3/test/sandbox/assets"
)

// notRun has the start of each command of the page that cannot run here, and why. Every other command has to succeed.
var notRun = map[string]string{
	"make image release image-push":             "needs the checkout and a registry; the image's specs run both image targets",
	"make test-aws":                             "needs the checkout and AWS",
	"aws cloudformation deploy":                 "needs CloudFormation, which the fake lacks",
	"kubectl wait cluster/first":                "needs a machine that boots",
	"ballast doctor first":                      "connects to the endpoint's name in AWS",
	"helm install aws-cloud-controller-manager": "needs the workload cluster, and a chart from the internet",
	"kubectl --kubeconfig first.kubeconfig":     "needs the workload cluster",
	"kubectl delete -f first.yaml":              "is what the page warns of",
}

var _ = Describe("docs/getting-started.md", func() {
	It("runs as written from a release folder, outside the checkout", func(ctx context.Context) {
		commands := commandsIn("../../docs/getting-started.md")
		for start, reason := range notRun {
			Expect(commands).To(ContainElement(HavePrefix(start)), "the page has lost the command that %s", reason)
			commands = slices.DeleteFunc(commands, func(command string) bool { return strings.HasPrefix(command, start) })
		}
		var user *terminal
		// run runs the commands up to and including the next one with that start, and returns that one's output.
		run := func(start string) (output string) {
			GinkgoHelper()
			count := 1 + slices.IndexFunc(commands, func(command string) bool { return strings.HasPrefix(command, start) })
			Expect(count).NotTo(BeZero(), "the page lacks %q", start)
			for _, command := range commands[:count] {
				output = orFail(user.run(ctx, command))
			}
			commands = commands[count:]
			return output
		}

		home := GinkgoT().TempDir()
		folder := copyOfRelease(ctx, home)
		files := filesIn(folder)
		clusterctl := &sandbox.Clusterctl{Release: folder, Version: treeVersion()}
		own := startSandbox(ctx, sandbox.Options{Clusterctl: clusterctl, WithoutManagement: true})
		own.AWS.AddImage(fakeaws.Image{Name: "capa-ami-ubuntu-24.04-v1.34.10-1"})
		deployStack(own.AWS)

		clusterctl.Init = func(ctx context.Context, cluster *sandbox.Cluster, config []byte) error {
			env := slices.DeleteFunc(own.AWS.UserEnv(), func(variable string) bool { return strings.Contains(variable, "REGION=") })
			env = append(env, "HOME="+home, "KUBECONFIG="+cluster.Kubeconfig, "HTTPS_PROXY="+own.Proxy.URL(), "CLUSTERCTL_DISABLE_VERSIONCHECK=true", "GOPROXY=off")
			user = newTerminal(folder, env, own.Kubectl(), "../../bin/clusterctl", orFail(assets.EnsureAWSCLI(ctx, GinkgoWriter)))

			checked := strings.Split(strings.ReplaceAll(run("sha256sum"), ": OK", ""), "\n")
			Expect(append(checked, "checksums.txt")).To(ConsistOf(files))
			Expect(run("ballast version")).To(Equal("ballast version " + treeVersion()))
			Expect(os.WriteFile(filepath.Join(folder, "credentials"), []byte(dummyCredentials), 0o600)).To(Succeed())
			Expect(run("aws ec2 describe-images")).To(ContainSubstring("v1.34.10"))
			Expect(os.ReadFile(filepath.Join(folder, "ballast-iam.json"))).To(ContainSubstring("AWS::IAM::InstanceProfile"))
			// Without the internet, Cluster API and cert-manager have to come from local copies.
			Expect(os.WriteFile(filepath.Join(folder, "clusterctl.yaml"), config, 0o600)).To(Succeed())
			run("clusterctl init")
			return nil
		}
		var err error
		own.Management, own.Manager, err = own.StartManagementCluster(ctx, "management")
		Expect(err).NotTo(HaveOccurred())
		get := func(args ...string) (string, error) {
			return own.Management.Kubectl(ctx, "", append([]string{"get"}, args...)...)
		}
		Expect(get("secret", "capa-manager-bootstrap-credentials", "--namespace=capa-system", "--template={{.data.credentials | base64decode}}")).To(Equal(dummyCredentials))

		run("kubectl apply -f first.yaml")
		Eventually(ctx, own.AWS.Inventory).WithTimeout(longTimeout).Should(HaveField("Instances", 1), "in place of the page's wait")
		run("clusterctl get kubeconfig")
		endpoint := orFail(get("awscluster", "first", "--output=jsonpath={.spec.controlPlaneEndpoint.host}"))
		Expect(os.ReadFile(filepath.Join(folder, "first.kubeconfig"))).To(ContainSubstring("server: https://%s:6443", endpoint))
		run("kubectl patch")
		Expect(get("machinehealthchecks", "--output=jsonpath={.items[*].spec.checks.nodeStartupTimeoutSeconds}")).To(Equal("1200 1200"))
		run("kubectl delete cluster")
		Expect(commands).To(BeEmpty())
		Expect(own.AWS.Inventory()).To(BeZero())
		Expect(own.Exited()).NotTo(Receive())
		expectCleanLog(own.Manager)
	})
})

const dummyCredentials = "[default]\naws_access_key_id = dummy\naws_secret_access_key = long-enough-for-base64-to-wrap-its-line\n"

// copyOfRelease builds a release, with the tool for this computer only, and moves it under home.
func copyOfRelease(ctx context.Context, home string) string {
	GinkgoHelper()
	built, folder := filepath.Join(GinkgoT().TempDir(), "out"), filepath.Join(home, "my downloads")
	orFail(inCheckout(nil).run(ctx, fmt.Sprintf("make release RELEASE_DIR=%q PLATFORMS=%s/%s", built, runtime.GOOS, runtime.GOARCH)))
	Expect(os.Rename(built, folder)).To(Succeed())
	return folder
}

func filesIn(dir string) (paths []string) {
	GinkgoHelper()
	Expect(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})).To(Succeed())
	return paths
}

// deployStack does what CloudFormation would do with the page's stack, and makes the controller's role.
func deployStack(account *fakeaws.Server) {
	options := iam.DefaultOptions()
	options.Scoped = &iam.Scoped{Clusters: []string{"first"}}
	policy := func(of func(iam.Options) (iam.Document, error)) string {
		return string(orFail(json.Marshal(orFail(of(options)))))
	}
	account.PutRole(fakeaws.Role{Name: "ballast", Policies: []string{policy(iam.ControllerRole)}})
	for role, policies := range map[string][]string{"nodes": {policy(iam.Nodes)}, "control-plane": {policy(iam.Nodes), policy(iam.ControlPlane)}} {
		name := role + ".cluster-api-provider-aws.sigs.k8s.io"
		account.PutRole(fakeaws.Role{Name: name, Policies: policies})
		account.PutInstanceProfile(name, name)
	}
}

var startsCommand = regexp.MustCompile(`^(aws|ballast|clusterctl|docker|export|helm|kubectl|make) `)

// commandsIn returns a page's commands in order: those of its shell blocks, and those in its sentences and tables.
func commandsIn(path string) (commands []string) {
	GinkgoHelper()
	source := orFail(os.ReadFile(path))
	page := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	Expect(ast.Walk(page, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			if string(node.Language(source)) != "yaml" {
				commands = append(commands, splitCommands(string(node.Lines().Value(source)))...)
			}
		case *ast.CodeSpan:
			var span string
			for part := node.FirstChild(); part != nil; part = part.NextSibling() {
				span += strings.ReplaceAll(string(part.(*ast.Text).Value(source)), "\n", " ")
			}
			// The first words of a block's command only name it.
			if startsCommand.MatchString(span) && !strings.Contains(string(source), "\n"+span+" ") {
				commands = append(commands, span)
			}
		}
		return ast.WalkContinue, nil
	})).To(Succeed())
	return commands
}

// splitCommands lets bash say where each command ends, since quotes and here-documents span lines.
func splitCommands(script string) (commands []string) {
	GinkgoHelper()
	var command string
	for line := range strings.Lines(script) {
		command += line
		complaint, err := exec.Command("bash", "-n", "-c", command).CombinedOutput()
		if err != nil || len(complaint) > 0 || strings.HasSuffix(line, "\\\n") {
			continue
		}
		if command = strings.TrimSpace(command); command != "" {
			commands, command = append(commands, command), ""
		}
	}
	Expect(command).To(BeEmpty(), "bash cannot parse this")
	return commands
}
