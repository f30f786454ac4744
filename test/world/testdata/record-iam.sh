#!/usr/bin/env bash
# Writes the actions that the manager's policies allow, as the ballast command in $RELEASED_TREE prints them.
set -euo pipefail

actions=$(for policy in controller pools; do
	"$RELEASED_TREE/bin/ballast" iam policy "$policy" --hosted-zone '*' --assume-role '*' || exit
done | grep -oE '"(autoscaling|ec2|elasticloadbalancing|iam|route53|s3|secretsmanager|ssm|sts):[A-Za-z0-9]+",?$' | tr -d '",' | LC_ALL=C sort -u)
echo "$actions" >"$(dirname "$0")/released-actions.txt"
