package patch

import (
	corev1 "k8s.io/api/core/v1"

	"berth/internal/i18n"
	"berth/internal/kinds"
)

// A PodSetting is one of the pod's single-valued scheduling fields.
type PodSetting struct {
	Listed
	Key   string `json:"key,omitzero" enums:"priorityClassName,schedulerName,runtimeClassName,nodeName"`
	Value string `json:"value,omitzero" example:"batch-low"`
} // @name PodSetting

var settingFields = []kinds.Field{kinds.PriorityClassName, kinds.SchedulerName, kinds.RuntimeClassName, kinds.NodeName}

var podSettings = &Section{
	Name:      "pod_settings",
	Shape:     shapeOf[PodSetting](),
	fields:    settingFields,
	selectors: []string{"key"},
	keyed:     true,
	unique:    []string{"key"},
	labelled:  []string{"key", "value"},
	open:      openSettings,
	check: func(c *checker) {
		c.required("key", "value")
		if _, has := c.object().Slot(c.template, kinds.Field(c.word("key"))); !has {
			c.fault("key", i18n.T("a %s has no %s", c.object().Kind.Kind, c.word("key")))
		}
		c.objectName("value", c.word("value"))
	},
}

type settingsTable struct{ *rowList }

func openSettings(s *rowList) table {
	t := settingsTable{s}
	for _, field := range settingFields {
		if value := t.setting(field); value != "" {
			s.hold(Row{"key": string(field), "value": value})
		}
	}
	return t
}

func (t settingsTable) setting(field kinds.Field) string {
	return as[string](t.rowList, t.object().Value(t.template, field))
}

func (t settingsTable) store() error {
	object := t.object()
	wanted := map[kinds.Field]any{}
	if object.Kind.BuiltIn {
		wanted[kinds.SchedulerName] = corev1.DefaultSchedulerName // the API server would fill it in again
	}
	for _, e := range t.entries {
		wanted[kinds.Field(wordIn(e.row, "key"))] = e.row["value"]
	}
	for _, field := range settingFields {
		_, has := object.Slot(t.template, field)
		if value, _ := wanted[field].(string); !has || value == t.setting(field) {
			continue
		}
		object.Set(t.template, field, wanted[field])
		// A priority number that disagrees with the class gets every new pod refused.
		if number, has := object.Slot(t.template, kinds.Priority); has && field == kinds.PriorityClassName && object.Locked(kinds.Priority).IsZero() {
			number.Set(object.Content, nil)
		}
	}
	return nil
}
