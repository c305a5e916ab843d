package cli

import (
	"strings"
	"testing"

	"berth/test/harness"
)

func TestABulkChangeIsPlannedAppliedListedAndUndone(t *testing.T) {
	for namespace, c := range map[string]struct{ way, user string }{"bulk-live": {"", "admin"}, "bulk-url": {" --berth $URL", "(kubeconfig)"}} {
		t.Run(namespace, func(t *testing.T) {
			s := newShell(t, namespace)
			s.deploy("a", 1, "tolerations: [{key: old, effect: NoSchedule}]")
			s.deploy("b", 1, "")
			s.awaitRollout("a")
			s.awaitRollout("b")
			edit := "berth edit -n $NS -l tier=front --tolerate spot --tolerate old:NoSchedule- --wave 1 --reason trial" + c.way
			s.run(0, edit+" --dry-run").prints("2 change", "deployment/a change")
			s.run(2, edit).complains("--yes")
			s.run(2, edit+" -l tier=absent --yes").complains("no workload matches")
			s.run(1, edit+" --node-selector pool=nowhere --strategy Recreate --yes").prints("2 needs confirmation", "no node has label pool=nowhere").complains("--confirm")
			s.stored("deploy/a", "metadata.generation", "1")

			undo := s.run(0, edit+" --yes").prints("is done: 2 changed").offered("berth undo --batch")
			s.stored("deploy/a", podSpec+"tolerations", "[{key: spot, operator: Exists}]")
			batch := strings.Fields(undo)[3]
			s.run(0, "berth history -n $NS"+c.way).prints(batch, c.user+" done 2", `("trial")`)
			harness.Same(t, s.run(0, "berth history -o json --batch "+batch+c.way).at("wave"), "1")
			s.run(0, undo+" --dry-run").prints("deployment/b changed")
			harness.Same(t, s.run(0, undo+" --yes -o json").at("state"), "undone")
			s.stored("deploy/a", podSpec+"tolerations", "[{key: old, effect: NoSchedule}]")
			s.stored("deploy/b", podSpec+"tolerations", "null")
		})
	}
}

func TestWorkloadsAreChosenByTheirRulesAndTheirNodes(t *testing.T) {
	s := newShell(t, "filters")
	s.deploy("named", 0, "nodeSelector: {pool: old}")
	s.deploy("running", 1, "nodeSelector: {"+zone+": b}")
	s.awaitRollout("running")
	s.run(0, "berth get -n $NS --references pool=old").prints("deployment/named").omits("running")
	s.run(0, "berth get -n $NS --running-on "+zone+"=b").prints("deployment/running").omits("named")
	s.run(0, "berth edit -n $NS --running-on "+zone+"=b --tolerate spot --dry-run").prints("deployment/running").omits("named")
	s.run(0, "berth edit -n $NS --references pool=old --node-selector pool=general --yes").prints("1 changed")
	s.stored("deploy/named", podSpec+"nodeSelector", "{pool: general}")
	s.run(2, "berth edit nodes --references pool=old --cordon --yes").complains("choose nodes with --selector")
	s.run(2, "berth get nodes --running-on pool=old").complains("choose nodes with --selector")
}

func TestCtrlCCancelsAJobWhichCanBeResumed(t *testing.T) {
	s := newShell(t, "cancel")
	s.deploy("a", 1, "")
	s.deploy("b", 1, "")
	s.awaitRollout("a")
	s.awaitRollout("b")
	// No node has the label, so the first wave never ends.
	shown := s.answer(1, "exec berth edit -n $NS --all --node-selector pool=nowhere --wave 1 --yes", "Wave 1 of 2", "\x03", func() {
		s.kubectl("wait", "deploy/a", "--for=jsonpath={.spec.template.spec.nodeSelector.pool}=nowhere")
	})
	resume := result{t, "Ctrl-C", shown, ""}.prints("is incomplete", "berth undo --batch").offered("berth edit --batch")
	s.stored("deploy/b", podSpec+"nodeSelector", "null")
	s.run(0, resume+" --wave 0 --yes").prints("2 changed")
	s.stored("deploy/b", podSpec+"nodeSelector", "{pool: nowhere}")
}

func TestAHarmfulUndoOfABatchTakesConfirm(t *testing.T) {
	s := newShell(t, "harmful-undo")
	s.deploy("web", 1, "nodeSelector: {pool: nowhere}")
	s.run(0, "berth edit deploy/web -n $NS --strategy Recreate --yes")
	undo := s.run(0, "berth edit -n $NS --all --node-selector pool- --yes").offered("berth undo --batch")
	s.awaitRollout("web")
	s.run(1, undo+" --yes").prints("needs confirmation").complains("--confirm")
	s.stored("deploy/web", podSpec+"nodeSelector", "null")
	s.run(0, undo+" --yes --confirm --wave 0")
	s.stored("deploy/web", podSpec+"nodeSelector", "{pool: nowhere}")
}

func TestAServersConfigFileLeavesBatchRecordsOnThisMachine(t *testing.T) {
	s := newShell(t, "servers-config")
	s.deploy("web", 1, "")
	s.write("berth.yaml", "stateNamespace: berth\nstateCluster: elsewhere\n")
	undo := s.run(0, "berth edit -n $NS --all --tolerate gpu --yes --wave 0 --config berth.yaml").offered("berth undo --batch")
	s.run(0, undo+" --yes --wave 0")
	s.stored("deploy/web", podSpec+"tolerations", "null")
}
