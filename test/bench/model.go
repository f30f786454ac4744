package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/smithy-go/middleware"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"example.com/ballast/v3/test/fakeaws"
)

var modelPlace = place{account: "199999999999", name: "team-zz"}

const modelName = "cluster-zzzz"

// model is one cluster that the real reconcilers have built, in an account that the manager never sees. Each cluster of the
// fleet repeats its writes to AWS and gets its objects, with other names and ids. Reconciling each would take half an hour.
type model struct {
	*cluster
	writes []write
	stored []unstructured.Unstructured
}

// write has an input of the SDK's and its output.
type write struct{ input, output any }

func buildModel(ctx context.Context, scheme *runtime.Scheme, fake *fakeaws.Server, workers int, from specs) (m *model, err error) {
	m = &model{cluster: newCluster(modelPlace, modelName, workers, from)}
	config := fake.InProcessUserConfig(fakeaws.DefaultRegion)
	config.APIOptions = append(config.APIOptions, func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Record", m.record), middleware.After)
	})
	if err := newProvisioner(scheme, config, modelPlace).provision(ctx, m.cluster); err != nil {
		return nil, err
	}
	m.stored, err = asStored(scheme, m.objects())
	return m, err
}

// record leaves out the bootstrap data, which is gone by the end.
func (m *model) record(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleInitialize(ctx, in)
	service := awsmiddleware.GetServiceID(ctx)
	if err == nil && (service == ec2.ServiceID || service == elbv2.ServiceID) && !strings.HasPrefix(awsmiddleware.GetOperationName(ctx), "Describe") {
		m.writes = append(m.writes, write{in.Parameters, out.Result})
	}
	return out, metadata, err
}

// asStored returns objects as etcd has them.
func asStored(scheme *runtime.Scheme, objects []client.Object) (stored []unstructured.Unstructured, _ error) {
	for _, object := range objects {
		kind, err := apiutil.GVKForObject(object, scheme)
		if err != nil {
			return nil, err
		}
		var u unstructured.Unstructured
		if u.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(object); err != nil {
			return nil, err
		}
		u.SetGroupVersionKind(kind)
		u.SetResourceVersion("")
		u.SetGeneration(1)
		u.SetCreationTimestamp(metav1.Now())
		conditions, _, _ := unstructured.NestedFieldNoCopy(u.Object, "status", "conditions")
		list, _ := conditions.([]any)
		for _, condition := range list {
			condition.(map[string]any)["observedGeneration"] = int64(1) //nolint:errcheck // it was a struct
		}
		stored = append(stored, u)
	}
	return stored, nil
}

// copyTo makes a cluster's resources in the fake, and returns its objects.
func (m *model) copyTo(fake *fakeaws.Server, at place, name string) (objects []unstructured.Unstructured, _ error) {
	r := m.renaming(at, name)
	for _, w := range m.writes {
		input := rewritten(reflect.ValueOf(w.input), r.text).Interface()
		if launch, isLaunch := input.(*ec2.RunInstancesInput); isLaunch {
			moveAddress(launch, w.output.(*ec2.RunInstancesOutput)) //nolint:errcheck // that input's output
		}
		output, err := fake.Do(at.account, fakeaws.DefaultRegion, input)
		if err != nil {
			return nil, fmt.Errorf("repeating a %T for %s: %w", input, name, err)
		}
		r.learn(reflect.ValueOf(w.output), reflect.ValueOf(output))
	}
	r.includeIDs()
	for _, object := range m.stored {
		// Equal times and addresses would let the manager keep one copy for the whole fleet.
		created := time.Now().Add(-time.Hour - rand.N(1000*time.Hour)).UTC().Format(time.RFC3339)
		objects = append(objects, rewritten(reflect.ValueOf(object), func(text string) string { //nolint:errcheck // it keeps the type
			if len(text) == len(created) && text[10] == 'T' && strings.HasSuffix(text, "Z") {
				return created
			}
			return r.text(text)
		}).Interface().(unstructured.Unstructured))
	}
	return objects, nil
}

// moveAddress picks another address in the same subnet, whose last byte stays the instance's own.
func moveAddress(launch *ec2.RunInstancesInput, original *ec2.RunInstancesOutput) {
	address := netip.MustParseAddr(aws.ToString(original.Instances[0].PrivateIpAddress)).As4()
	address[2] += rand.N[byte](16)
	if moved := new(netip.AddrFrom4(address).String()); len(launch.NetworkInterfaces) > 0 {
		launch.NetworkInterfaces[0].PrivateIpAddress = moved
	} else {
		launch.PrivateIpAddress = moved
	}
}
