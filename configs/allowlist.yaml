# The fields that a snapshot may hold. Any other is left out. A workload also keeps the paths that its row in kinds.yaml names.
#
#   key          keeps a string, number or boolean; of a map or a list, only that it is there
#   key: all     keeps everything below it
#   key: {...}   keeps those keys of a map, or of each element of a list
#   prefix*      stands for every key that begins so
#   $when        keeps only the elements of a list that pass one of the tests, which are written as in kinds.yaml

object:
  apiVersion:
  kind:
  metadata:
    name:
    namespace:
    uid:
    generation:
    creationTimestamp:
    deletionTimestamp:
    labels: &words {"*"}
    ownerReferences: {apiVersion, kind, name, uid, controller}
    annotations:
      scheduling.berth/history:
      scheduling.berth/version:
      scheduling.berth/ignore:
      # What else manages the object
      argocd.argoproj.io/tracking-id:
      helm.toolkit.fluxcd.io/driftDetection:
      kustomize.toolkit.fluxcd.io/reconcile:
      kustomize.toolkit.fluxcd.io/ssa:
      meta.helm.sh/release-name:
      meta.helm.sh/release-namespace:
      objectset.rio.cattle.io/id:
      work.karmada.io/namespace:

podMetadata: &podMetadata
  labels: *words
  annotations: {scheduling.berth/ignore, karpenter.sh/do-not-disrupt, cluster-autoscaler.kubernetes.io/safe-to-evict}

resources: &resources {requests: *words, limits: *words, claims: {name, request}}

container: &container
  name:
  image:
  resources: *resources
  ports: {containerPort, hostPort, hostIP, protocol}
  restartPolicy:
  # A pod that has a probe may still be starting.
  readinessProbe:
  startupProbe:
  # These need a node that declares a feature.
  restartPolicyRules: {action}
  volumeMounts: &mounts {$when: [bindMountOptions], bindMountOptions}

claim: &claim
  metadata:
    name:
    labels: *words
    annotations: {volume.beta.kubernetes.io/storage-class, volume.kubernetes.io/selected-node, pv.kubernetes.io/bind-completed}
  spec: {accessModes, resources: *resources, selector: all, storageClassName, volumeMode, volumeName, volumeAttributesClassName}

# Volumes are told apart by these.
disks: &disks
  awsElasticBlockStore: {volumeID, readOnly}
  azureDisk: {diskURI}
  cinder: {volumeID}
  gcePersistentDisk: {pdName, readOnly}
  iscsi: {iqn, readOnly}
  portworxVolume: {volumeID}
  rbd: {monitors, pool, image, readOnly}

podSpec: &podSpec
  containers: *container
  initContainers: *container
  ephemeralContainers: {volumeMounts: *mounts}
  resources: *resources
  overhead: *words
  volumes:
    <<: *disks
    $when: [persistentVolumeClaim, ephemeral, emptyDir, awsElasticBlockStore, azureDisk, cinder, gcePersistentDisk, iscsi, portworxVolume, rbd]
    name:
    persistentVolumeClaim: {claimName, readOnly}
    ephemeral: {volumeClaimTemplate: *claim}
    emptyDir:
  resourceClaims: {name, resourceClaimName, resourceClaimTemplateName}
  nodeName:
  nodeSelector: *words
  affinity: all
  tolerations: all
  topologySpreadConstraints: all
  schedulerName:
  schedulingGates: {name}
  schedulingGroup: all
  priority:
  priorityClassName:
  preemptionPolicy:
  runtimeClassName:
  readinessGates: {conditionType}
  activeDeadlineSeconds:
  restartPolicy:
  hostNetwork:
  hostUsers:

# What stands for a pod spec where an operator supplies the containers.
flatPodSpec: {image, hostname, resources: *resources, containers: *container, podMetadata: *podMetadata}

# By a row's container.sizing.
spark: {cores, coreRequest, memory, memoryOverhead, gpu: {name, quantity}, sidecars: *container}
kubevirt:
  domain: {cpu: {sockets, cores, threads, dedicatedCpuPlacement}, memory: {guest}}
  volumes: {$when: [persistentVolumeClaim, dataVolume], name, persistentVolumeClaim: {claimName}, dataVolume: {name}}

ownAntiAffinity: {enablePodAntiAffinity, podAntiAffinityType, topologyKey}

steps: {setWeight, setCanaryScale: {replicas, weight, matchTrafficWeight}, pause: {duration}, analysis, experiment, plugin, setHeaderRoute, setMirrorRoute}

workload:
  metadata: {resourceVersion, annotations: {deployment.kubernetes.io/revision}}
  spec:
    replicas:
    selector: {"*", matchLabels: *words, matchExpressions: all}
    suspend:
    ordinals: {start}
    podManagementPolicy:
    volumeClaimTemplates: *claim
  status:
    observedGeneration:
    replicas:
    updatedReplicas:
    readyReplicas:
    availableReplicas:
    updateRevision:
    conditions: {type, status, reason, ReplicaFailure: &failure {message, lastTransitionTime}, Progressing: *failure}

# For a workload, these come on top of the above.
kinds:
  Job.batch:
    spec: {backoffLimit, backoffLimitPerIndex, podFailurePolicy: {rules: {action, onPodConditions: {type, status}}}}
    status: {failed}
  ControllerRevision.apps:
    revision:
  Rollout.argoproj.io:
    spec:
      strategy:
        canary:
          trafficRouting: {maxTrafficWeight}
          dynamicStableScale:
          antiAffinity: &argoAntiAffinity
            requiredDuringSchedulingIgnoredDuringExecution:
            preferredDuringSchedulingIgnoredDuringExecution: {weight}
          stableMetadata: &labelled {labels: *words}
          canaryMetadata: *labelled
        blueGreen: {autoPromotionEnabled, autoPromotionSeconds, antiAffinity: *argoAntiAffinity, activeMetadata: *labelled, previewMetadata: *labelled}
    status: {stableRS, currentStepIndex, pauseConditions: {reason, startTime}}
  TApp.apps.tkestack.io:
    spec: {templates: *words, statuses: *words, defaultTemplateName, updateStrategy: {template}}
  SparkApplication.sparkoperator.k8s.io:
    spec: {type, memoryOverheadFactor}

  Node:
    metadata: {annotations: {karpenter.sh/do-not-disrupt, cluster-autoscaler.kubernetes.io/scale-down-disabled}}
    spec: {taints: all, unschedulable}
    status: {allocatable: *words, conditions: {type, status}, declaredFeatures, nodeInfo: {kubeletVersion}}
  Pod:
    metadata: *podMetadata
    spec: *podSpec
    status:
      phase:
      nominatedNodeName:
      conditions:
        $when: [type=Ready, type=PodScheduled, type=PodResizePending]
        type:
        status:
        reason:
        lastTransitionTime:
        PodScheduled: {message}
      containerStatuses: &containerStatus {name, restartCount, state: {waiting: {reason}}, resources: *resources, allocatedResources: *words}
      initContainerStatuses: *containerStatus
      resources: *resources
      allocatedResources: *words
      resourceClaimStatuses: {name, resourceClaimName}
      nodeAllocatableResourceClaimStatuses: all
  Event:
    {reason, message, involvedObject: {kind, name, uid}, lastTimestamp, eventTime, series: {lastObservedTime}}
  LimitRange: {spec: {limits: all}}
  ResourceQuota: {spec: {hard: *words, scopes, scopeSelector: all}, status: {hard: *words, used: *words}}
  PodDisruptionBudget.policy:
    spec: {minAvailable, maxUnavailable, selector: all, unhealthyPodEvictionPolicy}
    status: {observedGeneration, currentHealthy, desiredHealthy, disruptionsAllowed, expectedPods, conditions: {type, status, reason, message}}
  HorizontalPodAutoscaler.autoscaling: {spec: {scaleTargetRef: {apiVersion, kind, name}, minReplicas, maxReplicas}}
  PriorityClass.scheduling.k8s.io: {value, globalDefault, preemptionPolicy}
  RuntimeClass.node.k8s.io: {overhead: {podFixed: *words}, scheduling: {nodeSelector: *words, tolerations: all}}

  PersistentVolumeClaim: {<<: *claim, status: {phase}}
  PersistentVolume:
    metadata: {annotations: {volume.beta.kubernetes.io/storage-class}}
    spec:
      <<: *disks
      csi: {driver, volumeHandle}
      azureFile: {shareName}
      vsphereVolume: {volumePath}
      accessModes:
      capacity: *words
      claimRef: {namespace, name, uid}
      nodeAffinity: all
      storageClassName:
      volumeAttributesClassName:
      volumeMode:
    status: {phase}
  StorageClass.storage.k8s.io:
    metadata: {annotations: {storageclass.kubernetes.io/is-default-class, storageclass.beta.kubernetes.io/is-default-class}}
    provisioner:
    volumeBindingMode:
    allowedTopologies: all
  CSIDriver.storage.k8s.io: {spec: {attachRequired, storageCapacity, preventPodSchedulingIfMissing}}
  CSINode.storage.k8s.io: {spec: {drivers: {name, topologyKeys, allocatable: {count}}}}
  CSIStorageCapacity.storage.k8s.io: {storageClassName, nodeTopology: all, capacity, maximumVolumeSize}
  VolumeAttachment.storage.k8s.io: {spec: {attacher, nodeName, source: {persistentVolumeName}}}

  # The config of a class, a claim or an allocation is the driver's own, and stays out.
  DeviceClass.resource.k8s.io: {spec: {selectors: all, extendedResourceName}}
  ResourceSlice.resource.k8s.io: {spec: all}
  DeviceTaintRule.resource.k8s.io: {spec: {deviceSelector: all, taint: all}}
  ResourceClaim.resource.k8s.io:
    metadata: {annotations: {resource.kubernetes.io/pod-claim-name, resource.kubernetes.io/extended-resource-claim}}
    spec: &deviceClaim {devices: {requests: all, constraints: all}}
    status: {reservedFor: all, allocation: {nodeSelector: all, devices: {results: all}}}
  ResourceClaimTemplate.resource.k8s.io: {spec: {spec: *deviceClaim}}

  NodePool.karpenter.sh:
    spec:
      limits: *words
      replicas:
      template: {metadata: *labelled, spec: {requirements: all, taints: all, startupTaints: all, nodeClassRef: {group, kind, name}}}
    status: {resources: *words, conditions: {type, status}}
  EC2NodeClass.karpenter.k8s.aws: &nodeClass {status: {subnets: {zone, zoneID}}}
  NodeClass.eks.amazonaws.com: *nodeClass
