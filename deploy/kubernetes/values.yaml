# For the Zero to JupyterHub chart. docs/deployment.md says what to set first.
singleuser:
  image:
    name: registry.example.com/bancada
    tag: "0.1.0"
  cmd: null # the image's own, under its init
  uid: 1000
  fsGid: 100
  memory: { guarantee: 1G, limit: 8G } # open workspaces count towards it
  cpu: { guarantee: 0.1, limit: 2 }
  storage:
    # The home folder: notebooks and their workspaces, the user's key, vault and spending.
    capacity: 20Gi
    extraVolumes:
      memory:
        name: memory
        emptyDir: { medium: Memory, sizeLimit: 4Gi }
      team-keys:
        name: team-keys
        secret: { secretName: bancada-keys, defaultMode: 0440 }
    extraVolumeMounts:
      memory: { name: memory, mountPath: /dev/shm }
      team-keys: { name: team-keys, mountPath: /run/bancada-keys, readOnly: true }
  # The chart's own blocker needs a privileged container, and the network policy does its job.
  cloudMetadata: { blockWithIptables: false }
  networkPolicy:
    enabled: true
    egressAllowRules:
      cloudMetadataServer: false
      privateIPs: false
      nonPrivateIPs: false
    egress: # providers, package indexes and granted hosts
      - ports: [{ port: 443, protocol: TCP }]
        to:
          - ipBlock:
              cidr: 0.0.0.0/0
              except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
  extraPodConfig:
    hostUsers: false # which an unmasked /proc requires
  extraFiles:
    policy:
      mountPath: /etc/bancada/policy.toml
      stringData: |
        version = 1
        user_variable = "JUPYTERHUB_USER"
        user_folder = "/home/jovyan/notebooks"
        models = ["anthropic/*"]
        hosts = []
        privacy = "schema"

        [most]
        day_dollars = 5
        memory_megabytes = 3500
        workspace_megabytes = 3000

        [settings]
        model = "auto"
        audit_log = "/home/jovyan/audit.jsonl"

        [environment]
        XDG_CACHE_HOME = "/opt/cache"

        [key_files]
        ANTHROPIC_API_KEY = "/run/bancada-keys/anthropic"

hub:
  config:
    KubeSpawner:
      notebook_dir: /home/jovyan/notebooks
      init_containers:
        - name: notebooks
          image: registry.example.com/bancada:0.1.0
          command: [mkdir, -p, /home/jovyan/notebooks]
          securityContext:
            runAsUser: 1000
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: "volume-{user_server}", mountPath: /home/jovyan }]
      # Not root, not privileged, and no capability: runsc gets what it needs inside a user namespace.
      # The default profiles forbid making one, and a masked /proc forbids mounting another.
      container_security_context:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: Unconfined }
        appArmorProfile: { type: Unconfined }
        procMount: Unmasked
      extra_container_config:
        startupProbe: # runs a real cell
          exec: { command: [bancada, doctor] }
          periodSeconds: 10
          timeoutSeconds: 60
          failureThreshold: 6
        livenessProbe:
          tcpSocket: { port: notebook-port }
          periodSeconds: 30
