package schedulingtest

import "fmt"

// These write storage objects as YAML documents, for sourcetest.ReadFiles. Each takes further fields as the inside of a flow mapping.

// Class is a StorageClass of the CSI driver "disk" that waits for a first consumer.
func Class(name, fields string) string {
	return Document("storage.k8s.io/v1", "StorageClass", "name: "+name, "provisioner: disk, volumeBindingMode: WaitForFirstConsumer, "+fields)
}

// StaticClass is a StorageClass that waits for a first consumer and makes no volumes.
func StaticClass(name string) string {
	return Document("storage.k8s.io/v1", "StorageClass", "name: "+name, "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer")
}

// OnlyIn is the field of a class that allows one value of the label "zone".
func OnlyIn(zone string) string {
	return "allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [" + zone + "]}]}]"
}

// ClaimSpec asks for a ReadWriteOnce volume.
func ClaimSpec(class, size string) string {
	return fmt.Sprintf("storageClassName: %q, accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}", class, size)
}

// Claim is a PersistentVolumeClaim. One that names a volume is bound.
func Claim(name, spec string) string {
	return Document("v1", "PersistentVolumeClaim", "name: "+name, "spec: {"+spec+"}")
}

// Volume is a PersistentVolume.
func Volume(name, spec string) string {
	return Document("v1", "PersistentVolume", "name: "+name+", labels: {id: "+name+"}", "spec: {"+spec+"}")
}

// LocalVolume is a ReadWriteOnce volume of the class "local" on a node.
func LocalVolume(name, node, size, spec string) string {
	return Volume(name, fmt.Sprintf("storageClassName: local, accessModes: [ReadWriteOnce], capacity: {storage: %s}, local: {path: /mnt}, "+
		"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]}]}}, %s", size, node, spec))
}

// Disk is a claim that is bound to a ReadWriteOnce volume of the driver "disk". Both have the same name.
func Disk(name string) string {
	return Claim(name, "volumeName: "+name) + Volume(name, "accessModes: [ReadWriteOnce], csi: {driver: disk, volumeHandle: "+name+"}")
}

// CSINode has the driver "disk" on a node.
func CSINode(node, fields string) string {
	return Document("storage.k8s.io/v1", "CSINode", "name: "+node, "spec: {drivers: [{name: disk, "+fields+"}]}")
}

// CSIDriver describes the driver "disk".
func CSIDriver(spec string) string {
	return Document("storage.k8s.io/v1", "CSIDriver", "name: disk", "spec: {"+spec+"}")
}

// Attachment has a volume of the driver "disk" attached to a node.
func Attachment(volume, node string) string {
	return Document("storage.k8s.io/v1", "VolumeAttachment", "name: "+volume+"-"+node,
		fmt.Sprintf("spec: {attacher: disk, nodeName: %s, source: {persistentVolumeName: %s}}", node, volume))
}

// Mounting is the part of a pod spec that mounts claims.
func Mounting(claims ...string) string {
	volumes := ""
	for i, claim := range claims {
		volumes += fmt.Sprintf("{name: v%d, persistentVolumeClaim: {claimName: %s}}, ", i, claim)
	}
	return "volumes: [" + volumes + "]"
}

// Ephemeral is the part of a pod spec that has the ephemeral volume "scratch".
func Ephemeral(spec string) string {
	return "volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {" + spec + "}}}}]"
}

// Document is any object.
func Document(apiVersion, kind, metadata, fields string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s}, %s}\n", apiVersion, kind, metadata, fields)
}
