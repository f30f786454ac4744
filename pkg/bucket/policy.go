package bucket

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/ballast/v3/internal/lists"
	"example.com/ballast/v3/pkg/bootstrap"
)

type policy struct {
	Version   string
	ID        string `json:"Id,omitempty"`
	Statement []statement
}

type statement struct {
	Sid       string `json:",omitempty"`
	Effect    string
	Principal principal
	Action    values
	Resource  values
	Condition map[string]map[string]values `json:",omitempty"`
}

// policy demands TLS, and lets each role read its own folder. With presigned URLs no role needs to.
func (d Desired) policy(account string) string {
	arn := fmt.Sprintf("arn:%s:s3:::%s", d.Partition, d.Spec.Name)
	statements := []statement{{
		Effect: "Deny", Principal: principal{"AWS": {"*"}}, Action: values{"s3:*"}, Resource: values{arn + "/*"},
		Condition: map[string]map[string]values{"Bool": {"aws:SecureTransport": {"false"}}},
	}}
	allow := func(profiles []string, folders ...string) {
		var roles values
		for _, profile := range lists.SortedSet(profiles) {
			if profile != "" {
				roles = append(roles, fmt.Sprintf("arn:%s:iam::%s:role/%s", d.Partition, account, profile))
			}
		}
		resources := lists.Map(folders, func(folder string) string { return arn + "/" + folder + "/*" })
		if len(roles) > 0 {
			statements = append(statements, statement{Effect: "Allow", Principal: principal{"AWS": roles}, Action: values{"s3:GetObject"}, Resource: resources})
		}
	}
	if d.Spec.PresignedURLDuration == nil {
		allow([]string{d.Spec.ControlPlaneIAMInstanceProfile}, bootstrap.ControlPlaneFolder)
		allow(d.Spec.NodesIAMInstanceProfiles, bootstrap.NodeFolder, bootstrap.PoolFolder)
	}
	encoded, _ := json.Marshal(policy{Version: "2012-10-17", Statement: statements}) // strings always encode
	return string(encoded)
}

// samePolicy compares what two policies grant and deny. S3 rewrites the text that it is given.
func samePolicy(a, b string) bool {
	rules := rulesOf(a)
	return len(rules) > 0 && slices.Equal(rules, rulesOf(b))
}

// rulesOf lists each combination of principal, action and resource. A policy with other elements than ours has none.
func rulesOf(text string) (rules []string) {
	var p policy
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&p) != nil {
		return nil
	}
	for _, s := range p.Statement {
		for kind, names := range s.Principal {
			for _, name := range names {
				for _, action := range s.Action {
					for _, resource := range s.Resource {
						rules = append(rules, fmt.Sprintln(s.Effect, kind, name, strings.ToLower(action), resource, s.Condition))
					}
				}
			}
		}
	}
	return lists.SortedSet(rules)
}

// values is a list that a policy may also write as one string or boolean.
type values []string

// UnmarshalJSON accepts all these forms.
func (v *values) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "true" || text == "false" {
		*v = values{text}
		return nil
	}
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(v))
}

type principal map[string]values

// UnmarshalJSON also accepts "*" for everyone.
func (p *principal) UnmarshalJSON(data []byte) error {
	if string(data) == `"*"` {
		*p = principal{"AWS": {"*"}}
		return nil
	}
	return json.Unmarshal(data, (*map[string]values)(p))
}
