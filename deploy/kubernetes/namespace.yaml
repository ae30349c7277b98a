apiVersion: v1
kind: Namespace
metadata:
  name: skillyard
  labels:
    # The baseline level refuses Unconfined profiles. The pods themselves are not privileged.
    pod-security.kubernetes.io/enforce: privileged
