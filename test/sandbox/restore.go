package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Restore writes objects straight into etcd, in one transaction, as restoring a backup would. So they keep their UIDs,
// status and deletion timestamps, and no webhook sees them. Each must be a Secret, or a custom resource in its storage version.
func (c *Cluster) Restore(ctx context.Context, objects []unstructured.Unstructured) error {
	type put struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}
	type operation struct {
		Put put `json:"requestPut"`
	}
	var transaction struct {
		Operations []operation `json:"success"`
	}
	for _, object := range objects {
		mapping, err := c.Client.RESTMapper().RESTMapping(object.GroupVersionKind().GroupKind())
		if err != nil {
			return err
		}
		value, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		key := path.Join("/registry", mapping.Resource.Group, mapping.Resource.Resource, object.GetNamespace(), object.GetName())
		transaction.Operations = append(transaction.Operations, operation{put{[]byte(key), value}})
	}
	body, err := json.Marshal(transaction)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcdURL+"/v3/kv/txn", bytes.NewReader(body))
	if err != nil {
		return err
	}
	if _, err := send(http.DefaultClient, request); err != nil {
		return fmt.Errorf("restoring objects: %w", err)
	}
	return nil
}
