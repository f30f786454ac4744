package account

import (
	"context"
	"encoding/base64"
	"math/rand/v2"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	infrav1 "example.com/ballast/v3/api/v1beta2"
	"example.com/ballast/v3/pkg/bootstrap"
	"example.com/ballast/v3/pkg/naming"
	"example.com/ballast/v3/pkg/plan"
	"example.com/ballast/v3/test/fakeaws"
)

// MachineData stands for the part of a machine's controller that delivers bootstrap data. Its exported fields may
// be edited between reconciles.
type MachineData struct {
	bootstrap.Machine
	Data bootstrap.Data
	// Changes describes every change that was made.
	Changes []string

	account *Account
}

// MachineData returns a worker of the cluster default/prod, for which nothing is stored yet.
func (a *Account) MachineData(name string, spec infrav1.AWSMachineSpec, data bootstrap.Data) *MachineData {
	owner := naming.Owner{Namespace: "default", Cluster: "prod"}
	return &MachineData{account: a, Data: data, Machine: bootstrap.Machine{
		Owner: owner, Name: name, Region: fakeaws.DefaultRegion, Partition: "aws", Tags: owner.Tags("node", name, nil), Spec: &spec,
	}}
}

// CloudConfig returns cloud-config data that compresses to a little more than size.
func CloudConfig(seed byte, size int) bootstrap.Data {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise) // it never fails
	text := "## template: jinja\n#cloud-config\n# é 'a' \"b\" $(c) {{ v1.local_hostname }}\ntoken: " + base64.StdEncoding.EncodeToString(noise) + "\n\n"
	return bootstrap.Data{Format: "cloud-config", Value: []byte(text)}
}

func (m *MachineData) desired() bootstrap.Desired {
	ginkgo.GinkgoHelper()
	desired, blocker := bootstrap.Desire(m.Machine, m.Data, "seed")
	gomega.Expect(blocker).To(gomega.BeNil())
	return desired
}

// Store records the location and reconciles once.
func (m *MachineData) Store() *plan.Report {
	ginkgo.GinkgoHelper()
	m.Spec.CloudInit.SecretPrefix, m.Spec.CloudInit.SecretCount = m.desired().Location()
	desired := m.desired()
	return m.converge(bootstrap.Part, func(ctx context.Context) (plan.Plan, error) {
		observed, err := bootstrap.Observe(ctx, m.account.clients.Fresh(), desired)
		if err != nil {
			return plan.Plan{}, err
		}
		return bootstrap.Plan(desired, observed), nil
	})
}

// Remove reconciles the removal once.
func (m *MachineData) Remove() *plan.Report {
	return m.converge(bootstrap.RemovalPart, func(ctx context.Context) (plan.Plan, error) {
		observed, err := bootstrap.ObserveForRemoval(ctx, m.account.clients.Fresh(), m.Machine)
		if err != nil {
			return plan.Plan{}, err
		}
		return bootstrap.PlanRemoval(m.Machine, observed), nil
	})
}

// UserData returns the user data as the instance gets it.
func (m *MachineData) UserData() []byte {
	ginkgo.GinkgoHelper()
	return Must(base64.StdEncoding.DecodeString(Must(m.desired().UserData(context.Background(), m.account.clients))))
}

func (m *MachineData) converge(part plan.Part, planner plan.Planner) *plan.Report {
	applier := &plan.Applier{
		Clients: m.account.clients, Ledger: plan.NewLedger(m.account.Clock, plan.DefaultReadLag), Object: m.Name, Report: &plan.Report{},
		Applied: func(change plan.Change) { m.Changes = append(m.Changes, change.String()) },
	}
	applier.Converge(context.Background(), []plan.Part{part}, planner)
	return applier.Report
}
