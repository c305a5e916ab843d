package rename

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"berth/internal/i18n"
	"berth/internal/k8s"
	"berth/internal/karmada"
	"berth/internal/problem"
)

const (
	// The journal is a ConfigMap and the lock a Lease, both of this name, in a namespace that Karmada never propagates.
	recordName      = "berth-rename"
	recordNamespace = "karmada-system"
	journalKey      = "journal.json"
	journalFormat   = 1

	// receiptAnnotation, on a renamed Cluster, lets a repeated request learn that its rename is done.
	receiptAnnotation = "scheduling.berth/renamed"
)

var configMaps = corev1.SchemeGroupVersion.WithResource("configmaps")

// A journal is all that a rename needs to go on after a crash, beside the live state.
type journal struct {
	Format  int       `json:"format"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	User    string    `json:"user"`
	Started time.Time `json:"started"`
	// Step may have begun; every step before it is done.
	Step        string `json:"step"`
	RollingBack bool   `json:"rollingBack,omitempty"`
	// Error is why the last attempt stopped, if it lived to say so.
	Error string `json:"error,omitempty"`
	// ErrorIn is Error in each language. Release 0.1.0 wrote none.
	ErrorIn i18n.Wordings `json:"errorIn,omitempty"`

	OldUID types.UID         `json:"oldUID"`
	Labels map[string]string `json:"labels,omitempty"`
	// Secrets are the member's credentials, by the field of the Cluster's spec that refers to each.
	Secrets map[string]credential `json:"secrets"`

	Notes []note `json:"notes,omitempty"`
	// Reported is set once verification has stopped the rename: whoever calls again has seen why.
	Reported bool `json:"reported,omitempty"`

	stored *unstructured.Unstructured
}

func (r *Renamer) journals() dynamic.ResourceInterface {
	return r.client.Resource(configMaps).Namespace(recordNamespace)
}

// readJournal returns nil if no rename is unfinished.
func (r *Renamer) readJournal(ctx context.Context) (*journal, error) {
	stored, err := r.journals().Get(ctx, recordName, metav1.GetOptions{})
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	text, _, _ := unstructured.NestedString(stored.Object, "data", journalKey)
	j, err := parseJournal(text)
	if err != nil {
		return nil, err
	}
	j.stored = stored
	return j, nil
}

func parseJournal(text string) (*journal, error) {
	j := &journal{}
	err := json.Unmarshal([]byte(text), j)
	if j.Format > journalFormat {
		return nil, problem.New(problem.Unsupported,
			"a newer Berth began the rename in the ConfigMap %s/%s (format %d); finish it with that release", recordNamespace, recordName, j.Format)
	}
	if err != nil || j.Format != journalFormat || j.position() < 0 || j.OldUID == "" || checkName(j.From, j.To) != nil || j.Secrets[secretRef].Name == "" {
		return nil, problem.New(problem.Conflict,
			"the ConfigMap %s/%s is not a rename journal that Berth can read; restore it, or delete it if no rename is unfinished", recordNamespace, recordName)
	}
	return j, nil
}

// save fails if anyone else has written the journal since it was read, so a run that lost its lock
// without noticing cannot begin another step.
func (r *run) save(ctx context.Context) error {
	text, err := json.MarshalIndent(r.journal, "", "  ")
	if err != nil {
		return err
	}
	object, store := r.stored, func(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return r.journals().Update(ctx, object, metav1.UpdateOptions{FieldManager: k8s.FieldManager})
	}
	if object == nil {
		object, store = newObject("v1", "ConfigMap", recordName), func(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
			return r.journals().Create(ctx, object, metav1.CreateOptions{FieldManager: k8s.FieldManager})
		}
	}
	object.Object["data"] = map[string]any{journalKey: string(text)}
	if object, err = store(object); err == nil {
		r.stored = object
	}
	return err
}

func (r *run) closeJournal(ctx context.Context) error {
	return ignoreNotFound(r.journals().Delete(ctx, recordName, unchangedSince(r.stored)))
}

func (j *journal) describe(state State) *Rename {
	rename := &Rename{From: j.From, To: j.To, State: state, RollingBack: j.RollingBack, Warnings: warnings(j.Notes), User: j.User, Started: j.Started}
	if state == Stopped {
		rename.Msg = i18n.T("It was paused or interrupted. Karmada schedules nothing until it is finished or rolled back.")
		if why := j.ErrorIn.Text(); !why.IsZero() {
			rename.Msg = why
		} else if j.Error != "" {
			rename.Msg = i18n.Raw(j.Error)
		}
	}
	over, now := state == Done || state == RolledBack, j.position()
	for i, s := range j.steps() {
		step := Step{Name: s.name, Title: s.title, State: Planned, Reversible: s.reversible}
		if over || i < now {
			step.State = Done
		} else if i == now {
			step.State, rename.CanRollBack = state, j.RollingBack || s.reversible && j.stored != nil
		}
		rename.Steps = append(rename.Steps, step)
	}
	return rename
}

// A receipt is what remains of a journal. It holds only a hash of the old name, which is to be gone.
type receipt struct {
	Format int    `json:"format"`
	From   string `json:"fromSHA256"`
	Notes  []note `json:"notes,omitempty"`
}

func hashName(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(name))) }

// finished describes the rename that took a name away, or is nil if no member came from that name.
func finished(clusters []*karmada.Cluster, from string) *Rename {
	if karmada.Find(clusters, from) != nil {
		return nil
	}
	for _, cluster := range clusters {
		var r receipt
		if json.Unmarshal([]byte(cluster.Annotations[receiptAnnotation]), &r) == nil && r.From == hashName(from) {
			return (&journal{From: from, To: cluster.Name, Notes: r.Notes}).describe(Done)
		}
	}
	return nil
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
