# UNTRIED: this has never been run on a cluster. See docs/sweeps.md.
#
# Runs one shard of a sweep in each pod of an indexed Job. It needs an image of
# your own with fedpriv and sh, and a ReadWriteMany volume with working flock
# that holds sweep.yaml and its data. The last pod to finish writes the report.
apiVersion: batch/v1
kind: Job
metadata:
  name: fedpriv-sweep
spec:
  completionMode: Indexed
  completions: 4 # the number of shards, as in SHARDS below
  parallelism: 4
  backoffLimit: 8 # a pod that is started again resumes its shard
  podFailurePolicy:
    rules:
      - action: FailJob # wrong usage or input, which no retry mends
        onExitCodes: {containerName: sweep, operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: sweep
          image: YOUR-REGISTRY/fedpriv
          workingDir: /shared
          env:
            - {name: SHARDS, value: "4"}
          command: [sh, -c]
          args:
            # Kubernetes counts from 0, and fedpriv from 1.
            - exec fedpriv sweep --config sweep.yaml --out sweep --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS"
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          volumeMounts:
            - {name: shared, mountPath: /shared}
      volumes:
        - name: shared
          persistentVolumeClaim: {claimName: fedpriv-shared}
