// Uses the client that @hey-api/openapi-ts has generated. The test in the folder above runs it.
import assert from "node:assert/strict";
import * as berth from "./generated";
import { client } from "./generated/client.gen";

const { BERTH_ORIGIN, BERTH_TOKEN, BERTH_CLUSTER: cluster = "" } = process.env;
client.setConfig({ baseUrl: `${BERTH_ORIGIN}/tools/berth`, auth: `Bearer ${BERTH_TOKEN}` });

const path = { cluster, group: "apps", version: "v1", kind: "Deployment", ns: "default", name: "typescript" };
const at = { path, throwOnError: true } as const;

for (const [key, value, pods] of [
  ["maxSurge", 3, 3],
  ["maxUnavailable", 0, 0],
  ["maxSurge", "25%", 2],
] as const) {
  await berth.updateRollout({ ...at, body: { key, value } });
  const row = (await berth.listRollout(at)).data.data.rows.find((row) => row.key === key);
  assert.deepEqual([row?.value, row?.pods], [value, pods]);
}

const list = async () => (await berth.listTolerations(at)).data.data.rows;
for (const key of ["drain", "spare"]) {
  await berth.addTolerations({ ...at, body: { key, operator: "Exists", effect: "NoExecute" } });
}
const [drain, spare] = await list();
assert.equal(drain.tolerationSeconds, undefined);
await berth.updateTolerations({ ...at, body: { ...drain, tolerationSeconds: 0 } });
await berth.deleteTolerations({ ...at, body: { id: spare.id } });
assert.deepEqual(
  (await list()).map((row) => [row.key, row.tolerationSeconds]),
  [["drain", 0]],
);

const edited = await berth.editScheduling({
  ...at,
  body: { edits: [{ verb: "add", section: "node_selector", rule: { key: "disk", value: "nvme" } }] },
});
assert.equal(edited.data.data.sections.node_selector?.[0].key, "disk");

const found = await berth.listWorkloads({ path: { cluster }, query: { q: "typescript" } });
assert.equal(found.data?.data.count, 1);

const refused = await berth.addTolerations({ path, body: { key: "gpu", value: "not a label value" } });
assert.deepEqual([refused.response.status, refused.error?.reason, refused.error?.fields[0].field], [422, "Invalid", "value"]);
