apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skillyard
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: skillyard
