import { useCommon } from "@/i18n/common";
import type { Placed } from "./layout";
import { useWorkflowTexts } from "./texts";

/** Words a path such as `steps[2].text` as the editor shows it: the step's name and the input's label. */
export function usePlaceOf(placed: Map<string, Placed>) {
  const c = useCommon();
  const t = useWorkflowTexts();
  return (path: string) => {
    const [, stepPath = "", field = ""] = /^((?:steps|\.then|\.else|\[\d+\])*)\.?(\w*)/.exec(path) ?? [];
    const step = placed.get(stepPath)?.field.value;
    const labels: Record<string, string> = {
      inputs: t("inputs"),
      cost_cap_usd: t("cap"),
      name: c("name"),
      model: c("model"),
      instructions: t("instructions"),
      text: t(step?.kind === "approval" ? "question" : "message"),
      max_tokens: t("maxTokens"),
      agent_id: t("kind.agent"),
      value: t(step?.kind === "for_each" ? "type.list" : "value"),
      operand: t("operand"),
      url: "URL",
      headers: t("headers"),
      body: t("body"),
      approver_id: t("approver"),
      wait_hours: t("waitHours"),
    };
    return [stepPath ? (step?.name ?? t("tab.steps")) : t("start"), labels[field]].filter(Boolean).join(" · ");
  };
}
