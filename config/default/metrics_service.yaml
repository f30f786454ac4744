apiVersion: v1
kind: Service
metadata:
  name: metrics-service
  namespace: system
  labels:
    app.kubernetes.io/component: metrics
spec:
  selector:
    control-plane: capa-controller-manager
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
