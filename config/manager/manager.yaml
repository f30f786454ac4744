apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
  namespace: system
  labels:
    control-plane: capa-controller-manager
spec:
  replicas: 1
  selector:
    matchLabels:
      control-plane: capa-controller-manager
  template:
    metadata:
      labels:
        control-plane: capa-controller-manager
      annotations:
        iam.amazonaws.com/role: ${AWS_CONTROLLER_IAM_ROLE:=""}
    spec:
      serviceAccountName: controller-manager
      # The preStop hook's 5 seconds, the manager's 30 to stop, and time to give the lease up.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      # Control plane nodes are the ones whose instance profile usually has the controller's policy.
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 10
              preference:
                matchExpressions:
                  - key: node-role.kubernetes.io/control-plane
                    operator: Exists
        # The replicas only prefer to be apart, so that a cluster of one node can run and upgrade them.
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    control-plane: capa-controller-manager
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              control-plane: capa-controller-manager
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
      containers:
        - name: manager
          image: example.com/ballast/manager:dev
          command: [/manager]
          args:
            - --leader-elect
            - --v=${CAPA_LOGLEVEL:=0}
            - --diagnostics-address=${CAPA_DIAGNOSTICS_ADDRESS:=:8443}
            - --insecure-diagnostics=${CAPA_INSECURE_DIAGNOSTICS:=false}
            - --feature-gates=AutoControllerIdentityCreator=${AUTO_CONTROLLER_IDENTITY_CREATOR:=true},ExternalResourceGC=${EXTERNAL_RESOURCE_GC:=true},InterruptionNotices=${EXP_INTERRUPTION_NOTICES:=false},MachinePool=${EXP_MACHINE_POOL:=false},MachinePoolMachines=${EXP_MACHINE_POOL_MACHINES:=false},TagUnmanagedNetworkResources=${TAG_UNMANAGED_NETWORK_RESOURCES:=true}
          env:
            - name: AWS_SHARED_CREDENTIALS_FILE
              value: /home/.aws/credentials
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: CONTAINER_MEMORY_LIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
                  divisor: "1"
          # API servers go on sending admission requests until they hear that the Pod is going.
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          ports:
            - name: webhook-server
              containerPort: 9443
            - name: healthz
              containerPort: 9440
            - name: metrics
              containerPort: 8443
          livenessProbe:
            httpGet:
              path: /healthz
              port: healthz
          readinessProbe:
            httpGet:
              path: /readyz
              port: healthz
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: cert
              mountPath: /tmp/k8s-webhook-server/serving-certs
              readOnly: true
            - name: credentials
              mountPath: /home/.aws
              readOnly: true
      volumes:
        - name: cert
          secret:
            secretName: capa-webhook-service-cert
        - name: credentials
          secret:
            secretName: manager-bootstrap-credentials
