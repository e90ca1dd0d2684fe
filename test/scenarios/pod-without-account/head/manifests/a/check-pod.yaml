apiVersion: v1
kind: Pod
metadata:
  name: check
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  containers:
    - name: main
      image: example.com/p:1
  restartPolicy: Never
  serviceAccountName: late
