# Three replicas on a PostgreSQL of yours. docs/deploying.md says how to make the Secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: skillyard
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml

# Change these to your own.
images:
  - name: skillyard
    newName: registry.example.com/skillyard
    newTag: 0.2.0
configMapGenerator:
  - name: skillyard
    literals:
      - SKILLYARD_PUBLIC_URL=https://skills.example.com
      # The addresses of your ingress's pods.
      - SKILLYARD_TRUSTED_PROXIES=10.0.0.0/8
      - SKILLYARD_LOG_FORMAT=json
      # A stopping pod goes on answering until the Service and the ingress have moved away.
      - SKILLYARD_STOP_DELAY=10s
