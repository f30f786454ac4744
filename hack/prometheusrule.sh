#!/usr/bin/env bash
# Wraps the plain rule file in a PrometheusRule, which kustomize cannot do.
set -euo pipefail
cd "$(dirname "$0")/../config/prometheus"
{
  cat <<HEAD
# Generated from alerts.yaml by make generate. DO NOT EDIT.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capa-controller-manager
spec:
HEAD
  sed -e '/^ *#/d' -e '/^$/d' -e 's/^/  /' alerts.yaml
} >prometheusrule.yaml
