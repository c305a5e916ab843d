package managers

import (
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth/internal/i18n"
	"berth/internal/problem"
)

// Warnings says what will become of an edit that changes these fields of an object, each given as its keys.
func Warnings(object *unstructured.Unstructured, changed [][]string) []problem.Warning {
	manager := Of(object)
	if manager == nil || manager.Reverts == No || len(changed) == 0 {
		return nil
	}
	msg := manager.Msg
	if holder := holderOf(object.GetManagedFields(), manager.fieldManager, changed); holder != nil {
		msg = i18n.T("%s %s", msg, manager.onOwnField(holder.Operation))
	}
	return []problem.Warning{{Code: problem.ManagedElsewhere, Msg: msg}}
}

// onOwnField is the firmer answer for a field that the manager itself wrote.
func (m *Manager) onOwnField(how metav1.ManagedFieldsOperationType) i18n.Text {
	// The others force their applies.
	if m.Tool == Helm && how == metav1.ManagedFieldsOperationApply {
		return i18n.T("Helm applied a field that this edit changes, so its next upgrade will fail without --force-conflicts.")
	}
	return i18n.T("%s wrote a field that this edit changes, so it is likely to be reverted.", m.Tool)
}

// wrote runs on every edit and every listed row, so it spares itself the conversion that GetManagedFields makes.
func wrote(object map[string]any, fieldManager string) bool {
	held, _, _ := unstructured.NestedFieldNoCopy(object, "metadata", "managedFields")
	entries, _ := held.([]any)
	return slices.ContainsFunc(entries, func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return fields["manager"] == fieldManager
	})
}

func holderOf(entries []metav1.ManagedFieldsEntry, fieldManager string, paths [][]string) *metav1.ManagedFieldsEntry {
	for _, entry := range entries {
		var held fieldSet
		if fieldManager == "" || entry.Manager != fieldManager || entry.FieldsV1 == nil {
			continue
		}
		if raw, err := entry.FieldsV1.MarshalJSON(); err == nil && json.Unmarshal(raw, &held) == nil && len(held) > 0 && slices.ContainsFunc(paths, held.covers) {
			return &entry
		}
	}
	return nil
}

// A fieldSet is the tree of a managedFields entry. A leaf holds everything below it.
type fieldSet map[string]fieldSet

func (s fieldSet) covers(path []string) bool {
	if len(path) == 0 || len(s) == 0 {
		return true
	}
	for key, below := range s {
		// A list's items are held by key and named in a path by index, so any item stands for all.
		if (key == "f:"+path[0] || strings.HasPrefix(key, "k:")) && below.covers(path[1:]) {
			return true
		}
	}
	return false
}
