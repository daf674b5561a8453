import { Button } from "@mantine/core";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { Play, Share2 } from "lucide-react";
import { Suspense, useState } from "react";
import { answer, api, at } from "@/api/client";
import { useGet } from "@/api/queries";
import type { Workflow, WorkflowStart } from "@/api/schema";
import { ReviewNotice } from "@/features/chat/review";
import { ShareDialog } from "@/features/chat/ShareDialog";
import { LevelTag } from "@/features/projects/parts";
import { FormPanel } from "@/form/frames";
import { useForm } from "@/form/useForm";
import { useFormat } from "@/i18n/format";
import { Notice } from "@/ui/notices";
import { openOverlay } from "@/ui/overlay";
import { Page, TabLinks, TextLink } from "@/ui/Page";
import { Loaded, Loading } from "@/ui/states";
import { Runs, Versions } from "./history";
import { Editor, InputFields } from "./parts";
import { Settings, Triggers } from "./settings";
import { useWorkflowTexts } from "./texts";

const tabs = {
  steps: Editor,
  runs: Runs,
  triggers: Triggers,
  versions: Versions,
  settings: Settings,
};

export default function WorkflowPage() {
  const { id } = useParams({ from: "/app/workflows/$id" });
  return (
    <Loaded query={useGet("/workflows/{id}", { path: { id } })}>
      {(workflow) => <Shown key={id} workflow={workflow} />}
    </Loaded>
  );
}

function Shown({ workflow }: { workflow: Workflow }) {
  const t = useWorkflowTexts();
  const { tab = "steps" } = useSearch({ from: "/app/workflows/$id" });
  const Tab = Object.hasOwn(tabs, tab) ? tabs[tab as keyof typeof tabs] : tabs.steps;
  const share = () =>
    openOverlay(
      <ShareDialog collection="workflows" id={workflow.id} title={t("share")} roles={["viewer", "editor"]}>
        {t("shareHint")}
      </ShareDialog>,
    );
  return (
    <Page
      title={workflow.name}
      description={workflow.description}
      parent={
        <TextLink to="/workflows" activeOptions={{ exact: true }}>
          {t("title")}
        </TextLink>
      }
      badges={<LevelTag level={workflow.level} />}
      actions={
        <>
          {workflow.role === "owner" && (
            <Button variant="default" leftSection={<Share2 />} onClick={share}>
              {t("share")}
            </Button>
          )}
          <Button
            leftSection={<Play />}
            disabled={!workflow.steps?.length}
            onClick={() => openOverlay(<StartPanel workflow={workflow} />)}
          >
            {t("run")}
          </Button>
        </>
      }
    >
      <ReviewNotice gatewayId={workflow.gateway_id} />
      <TabLinks label={workflow.name}>
        {Object.keys(tabs).map((name) => (
          <Link
            key={name}
            to="/workflows/$id"
            params={{ id: workflow.id }}
            search={name === "steps" ? {} : { tab: name }}
            activeOptions={{ exact: true }}
          >
            {t.of("tab", name)}
          </Link>
        ))}
      </TabLinks>
      <Suspense fallback={<Loading />}>
        <Tab workflow={workflow} />
      </Suspense>
    </Page>
  );
}

function StartPanel({ workflow: { id, name, version, inputs, cost_cap_usd: cap } }: { workflow: Workflow }) {
  const t = useWorkflowTexts();
  const format = useFormat();
  const navigate = useNavigate();
  const [key] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join()); // so that trying again starts no second run
  const form = useForm<WorkflowStart>({}, async (start) => {
    const run = await answer(
      api.POST("/workflows/{id}/runs", { ...at(id), body: { ...start, version, idempotency_key: key } }),
    );
    void navigate({ to: "/workflows/runs/$id", params: { id: run.id } });
  });
  return (
    <FormPanel title={name} submitLabel={t("run")} form={form}>
      <InputFields inputs={inputs} field={form.fields.inputs} />
      <Notice>
        {t("runsAsYou", { version })} {cap !== undefined && t("costsAtMost", { cap: format.usd(cap) })}
      </Notice>
    </FormPanel>
  );
}
