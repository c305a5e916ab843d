package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"berth/test/harness"
)

const podSpec = "spec.template.spec."

func TestEachRuleFlagAddsItsRuleAndATrailingHyphenRemovesIt(t *testing.T) {
	s := newShell(t, "flags")
	s.deploy("web", 0, "")
	const (
		required  = ".requiredDuringSchedulingIgnoredDuringExecution"
		preferred = ".preferredDuringSchedulingIgnoredDuringExecution"
		own       = "labelSelector: {matchLabels: {app: web}}"
	)
	cases := []struct{ add, remove, path, want string }{
		{"--tolerate gpu=true:noschedule --tolerate down:NoExecute:30", "--tolerate gpu- --tolerate down:NoExecute-", "tolerations",
			"[{key: gpu, value: 'true', effect: NoSchedule}, {key: down, operator: Exists, effect: NoExecute, tolerationSeconds: 30}]"},
		{"--require 'pool in (gpu, general), !old'", "--require pool- --require '!old-'", "affinity.nodeAffinity" + required + ".nodeSelectorTerms",
			"[{matchExpressions: [{key: old, operator: DoesNotExist}, {key: pool, operator: In, values: [general, gpu]}]}]"},
		{"--prefer 'cores>4,pool!=spare:20'", "--prefer cores,pool:20-", "affinity.nodeAffinity" + preferred,
			"[{weight: 20, preference: {matchExpressions: [{key: cores, operator: Gt, values: ['4']}]}}," +
				" {weight: 20, preference: {matchExpressions: [{key: pool, operator: NotIn, values: [spare]}]}}]"},
		{"--node-selector 'a=1, b='", "--node-selector a,b-", "nodeSelector", "{a: '1', b: ''}"},
		{"--spread zone:2:minDomains=3 --spread rack:ScheduleAnyway:tier=front", "--spread zone- --spread rack-", "topologySpreadConstraints",
			"[{topologyKey: zone, maxSkew: 2, minDomains: 3, whenUnsatisfiable: DoNotSchedule, " + own + "}," +
				" {topologyKey: rack, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {tier: front}}}]"},
		{"--anti-affinity zone", "--anti-affinity zone-", "affinity.podAntiAffinity" + required, "[{topologyKey: zone, " + own + "}]"},
		{"--affinity zone:app=db:50", "--affinity zone:app=db-", "affinity.podAffinity" + preferred,
			"[{weight: 50, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}]"},
		{"--priority-class system-cluster-critical", "--priority-class -", "priorityClassName", "system-cluster-critical"},
	}
	add, remove := "--max-unavailable 50% --max-surge 0", "--max-unavailable - --max-surge -"
	for _, c := range cases {
		add, remove = add+" "+c.add, remove+" "+c.remove
	}
	s.run(0, "berth edit deploy/web -n $NS --dry-run "+add)
	s.stored("deploy/web", "metadata.generation", "1")
	s.run(0, "berth edit deploy/web -n $NS --yes "+add)
	s.stored("deploy/web", "spec.strategy.rollingUpdate", "{maxUnavailable: 50%, maxSurge: 0}")
	for _, c := range cases {
		s.stored("deploy/web", podSpec+c.path, c.want)
	}
	s.run(0, "berth edit deploy/web -n $NS --yes "+add).prints("Nothing to change")
	s.run(0, "berth edit deploy/web -n $NS --yes --spread zone:5 --overwrite --tolerate absent-").complains("matches absent")
	s.stored("deploy/web", podSpec+"topologySpreadConstraints.0.maxSkew", "5")
	s.run(0, "berth edit deploy/web -n $NS --yes "+remove)
	s.stored("deploy/web", "spec.strategy.rollingUpdate", "{maxUnavailable: 25%, maxSurge: 25%}")
	for _, c := range cases {
		s.stored("deploy/web", podSpec+c.path, "null")
	}
}

func TestPresetsFilesTemplatesAndUndo(t *testing.T) {
	s := newShell(t, "inputs")
	s.deploy("web", 0, "")
	must(t, cluster.Apply(t.Context(), `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: inputs},
  spec: {replicas: 0, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: a, image: a}]}}}}`))
	s.run(0, "berth edit sts/db -n $NS --partition 2 --yes")
	s.stored("sts/db", "spec.updateStrategy.rollingUpdate.partition", "2")

	s.run(0, "berth edit deploy/web -n $NS --preset run-on-pool --param label=pool=gpu --yes --berth $URL")
	s.run(0, `printf '\357\273\277# ours\r\n- {verb: add, section: tolerations, rule: {key: a}}\r\n---\r\nedits: [{verb: add, section: tolerations, rule: {key: b}}]\r\n' > $TMP/e.yaml`)
	undo := s.run(0, `berth edit deploy/web -n $NS --edits $TMP/e.yaml --yes --reason "$(printf 'see \342\200\256 this')"`).offered("berth undo")
	s.stored("deploy/web", podSpec+"tolerations", "[{key: a}, {key: b}]")
	history := s.run(0, "berth history deploy/web -n $NS -o json")
	s.run(0, "berth history deploy/web -n $NS").omits("\u202e")

	s.run(0, undo+" --dry-run").prints("undo the edit by admin")
	s.run(2, undo).complains("--yes")
	first, _ := history.at("rows.1.id").(string)
	harness.Same(t, s.run(0, undo+" --yes -o json --berth $URL --id "+first).at("changed"), "true")
	s.stored("deploy/web", podSpec+"nodeSelector", "null")
	s.run(0, undo+" --yes")
	s.stored("deploy/web", podSpec+"tolerations", "null")
}

func TestAHarmfulWriteTakesConfirm(t *testing.T) {
	s := newShell(t, "harm")
	s.deploy("web", 1, "")
	s.awaitRollout("web")
	const edit = "berth edit deploy/web -n $NS --node-selector pool=nowhere --strategy Recreate "
	s.run(1, edit+"--yes").prints("Needs confirmation").complains("--confirm")
	harness.Same(t, s.run(0, edit+"--dry-run -o json").at("needsConfirmation"), "true")
	s.run(2, edit+"--confirm").complains("--yes")
	s.answer(1, edit, "Type yes", "y", nil)
	s.stored("deploy/web", "metadata.generation", "1")
	s.run(0, edit+"--yes --confirm")
	s.stored("deploy/web", podSpec+"nodeSelector", "{pool: nowhere}")
}

func TestNodesAreTaintedLabelledAndCordoned(t *testing.T) {
	s := newShell(t, "nodes")
	s.run(0, "berth edit node/spare-1 --taint repair=disk:NoSchedule --label rack=7 --cordon --yes")
	s.stored("node/spare-1", "spec.unschedulable", "true")
	s.run(0, "berth get node spare-1").prints("repair=disk:NoSchedule", "rack=7")
	s.run(0, "berth edit nodes -l rack=7 --taint repair- --label rack- --uncordon --yes").prints("1 changed")
	s.stored("node/spare-1", "spec.unschedulable", "null")
	s.run(0, "berth get node spare-1").omits("repair", "rack")
}

// answer runs a line on a terminal, and types a reply at its prompt. It gives all that the terminal showed.
func (s *shell) answer(status int, line, prompt, reply string, meanwhile func()) string {
	s.Helper()
	cmd := s.command(line)
	terminal, err := pty.Start(cmd)
	must(s.T, err)
	defer func() { _ = terminal.Close() }()
	var shown strings.Builder
	for !strings.Contains(shown.String(), prompt) {
		if _, err := io.CopyN(&shown, terminal, 1); err != nil {
			s.Fatalf("%s never showed %q:\n%s", line, prompt, &shown)
		}
	}
	if meanwhile != nil {
		meanwhile()
	}
	_, err = terminal.WriteString(reply + "\n")
	must(s.T, err)
	_, _ = io.Copy(&shown, terminal) // it ends with an error when the program does
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%s: want status %d, got %v:\n%s", line, status, err, &shown)
	}
	return shown.String()
}

func TestOnATerminalAWriteAsksAndIsOnlyTheOneThatWasShown(t *testing.T) {
	s := newShell(t, "terminal")
	s.deploy("web", 0, "")
	const edit, green = "berth edit deploy/web -n $NS --tolerate gpu", "\x1b[32m"
	if shown := s.answer(1, "NO_COLOR=1 "+edit, "[y/N]", "", nil); strings.Contains(shown, green) {
		t.Errorf("NO_COLOR has colour: %q", shown)
	}
	s.answer(1, edit, "[y/N]", "y", func() { s.deploy("web", 0, "nodeSelector: {pool: general}") })
	s.stored("deploy/web", podSpec+"tolerations", "null")
	if shown := s.answer(0, edit, "[y/N]", "Y", nil); !strings.Contains(shown, green) {
		t.Errorf("a terminal has no colour: %q", shown)
	}
	s.stored("deploy/web", podSpec+"tolerations", "[{key: gpu, operator: Exists}]")
}

func TestAClustersTextCannotDriveTheTerminal(t *testing.T) {
	s := newShell(t, "escapes")
	s.deploy("web", 0, "")
	s.run(0, "berth edit deploy/web -n $NS --tolerate gpu --reason MARK --yes")
	history := s.kubectl("get", "deploy/web", "-o", `jsonpath={.metadata.annotations.scheduling\.berth/history}`)
	s.kubectl("annotate", "deploy/web", "--overwrite", "scheduling.berth/history="+strings.Replace(history, `"admin"`, `"a\u001b[2Jb\u009bc"`, 1))
	s.run(0, "berth history deploy/web -n $NS").prints(`a\x1b[2Jb\u009bc`).omits("\x1b", "\u009b")
}
