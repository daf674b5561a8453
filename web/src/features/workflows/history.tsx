import { useNavigate } from "@tanstack/react-router";
import { History, Play } from "lucide-react";
import { Suspense } from "react";
import { api, at } from "@/api/client";
import { useList } from "@/api/queries";
import type { Workflow, WorkflowVersion } from "@/api/schema";
import { useCommon } from "@/i18n/common";
import { useFormat } from "@/i18n/format";
import { confirm } from "@/ui/confirm";
import { DataTable } from "@/ui/DataTable";
import { toast, useAction } from "@/ui/notices";
import { openOverlay, Panel } from "@/ui/overlay";
import { Card } from "@/ui/Page";
import { Loading } from "@/ui/states";
import { Dim, When } from "@/ui/values";
import { Editor, State } from "./parts";
import { flatten } from "./steps";
import { useWorkflowTexts } from "./texts";

export function Runs({ workflow }: { workflow: Workflow }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const format = useFormat();
  const navigate = useNavigate();
  const list = useList(
    "/workflows/{id}/runs",
    { path: { id: workflow.id }, query: { limit: 25 } },
    { refetchInterval: 10_000 },
  );
  const remove = (id: string) =>
    confirm({
      title: t("deleteRun"),
      message: t("deleteRunHint"),
      label: c("delete"),
      action: () => api.DELETE("/runs/{id}", at(id)),
    });
  return (
    <Card>
      <DataTable
        label={t("tab.runs")}
        list={list}
        onOpen={({ id }) => navigate({ to: "/workflows/runs/$id", params: { id } })}
        empty={{ icon: Play, title: t("noRuns"), description: t("noRunsHint") }}
        columns={[
          { title: c("time"), cell: (run) => format.stamp(run.created_at) },
          { title: c("status"), cell: (run) => <State of={run} /> },
          { title: t("trigger"), minor: true, cell: (run) => t.of("trigger", run.trigger) },
          { title: t("version"), minor: true, numeric: true, cell: (run) => run.version },
          { title: t("cost"), numeric: true, cell: (run) => format.usd(run.cost_usd) },
        ]}
        menu={(run) => ({
          name: format.stamp(run.created_at),
          actions: [Boolean(run.ended_at) && { label: c("delete"), danger: true, run: () => remove(run.id) }],
        })}
      />
    </Card>
  );
}

/** All that a version holds, as a patch that also unsets what it lacks. */
const definitionOf = ({ inputs, steps, cost_cap_usd }: WorkflowVersion) => ({
  inputs: inputs ?? null,
  steps: steps ?? null,
  cost_cap_usd: cost_cap_usd ?? null,
});

const asItWas = (workflow: Workflow, { inputs, steps, cost_cap_usd }: WorkflowVersion): Workflow => ({
  ...workflow,
  inputs,
  steps,
  cost_cap_usd,
  role: "viewer",
});

export function Versions({ workflow }: { workflow: Workflow }) {
  const c = useCommon();
  const t = useWorkflowTexts();
  const list = useList("/workflows/{id}/versions", { path: { id: workflow.id }, query: { limit: 25 } });
  const nameOf = (version: WorkflowVersion) => `${t("version")} ${version.number}`;
  const restore = useAction((version: WorkflowVersion) =>
    api.PATCH("/workflows/{id}", { ...at(workflow.id), body: definitionOf(version) }).then(() => toast(t("restored"))),
  );
  return (
    <Card>
      <DataTable
        label={t("tab.versions")}
        list={list}
        empty={{ icon: History, title: c("none") }}
        onOpen={(version) =>
          openOverlay(
            <Panel title={nameOf(version)} size={1080}>
              <Suspense fallback={<Loading />}>
                <Editor workflow={asItWas(workflow, version)} />
              </Suspense>
            </Panel>,
          )
        }
        columns={[
          { title: t("version"), cell: nameOf },
          { title: c("user"), cell: (version) => version.author || <Dim /> },
          { title: t("tab.steps"), minor: true, numeric: true, cell: (version) => flatten(version.steps).length },
          { title: c("created"), minor: true, cell: (version) => <When time={version.created_at} /> },
        ]}
        menu={(version) => ({
          name: nameOf(version),
          actions: [
            workflow.role !== "viewer" &&
              version.number < workflow.version && { label: t("restore"), run: () => restore.mutate(version) },
          ],
        })}
      />
    </Card>
  );
}
