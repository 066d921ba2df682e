# Both Deployments, so that lessons are encoded in one precision, and only once.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: whytag
          env:
            - {name: WHYTAG_DEVICE, value: cuda} # It then refuses to start on the CPU.
          resources:
            requests: {memory: 8Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: 1}
