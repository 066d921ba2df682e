apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: whytag
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: whytag}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    # Traffic for `fast` fills one of a pod's two cores at most, so the target is below a half.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 40}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: whytag
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: serving}
