apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
images:
  - name: registry.example.com/whytag
    newTag: cuda
patches:
  - path: gpu.yaml
    target: {kind: Deployment}
