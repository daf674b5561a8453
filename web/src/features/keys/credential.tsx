import { useGet } from "@/api/queries";
import type { CredentialMatrix, CredentialView } from "@/api/schema";
import { useProviders, useProviderTexts } from "@/features/providers/catalogue";
import { type Language, useLanguage } from "@/i18n";
import { Notice, type Tone } from "@/ui/notices";
import { Status } from "@/ui/values";
import { useKeyTexts } from "./texts";

const tones: Record<string, Tone> = {
  submitted: "info",
  quarantined: "info",
  verified: "good",
  degraded: "warn",
  suspended: "bad",
  rotation_required: "bad",
  revoked: "neutral",
};

export const states = Object.keys(tones);

export const carriesTraffic = ({ state }: { state: string }) => state === "verified" || state === "degraded";

/** Closely while a check runs, and otherwise often enough to notice a scheduled one. */
const following = {
  refetchInterval: ({ state }: { state: { data?: { checking: boolean } } }) => (state.data?.checking ? 300 : 10_000),
  staleTime: 0,
};

export const useCredential = (id: string) => useGet("/credentials/{id}", { path: { id } }, following);

export const useMatrix = (id: string, version: number) =>
  useGet("/credentials/{id}/matrix", { path: { id }, query: { version } }, following);

export function useKeyName() {
  const { title } = useProviders();
  return ({ provider, alias = "default" }: { provider: string; alias?: string }) =>
    alias === "default" ? title(provider) : `${title(provider)} (${alias})`;
}

export function StateBadge({ state }: { state: string }) {
  return <Status tone={tones[state] ?? "neutral"}>{useKeyTexts().of("state", state)}</Status>;
}

/** The labels of the API's fields that the server's advice names, by patterns, since some are also plain words. */
const labels = {
  admin_secret: "label.Admin key",
  api_version: "label.API version",
  base_url: "label.Base URL",
  "binding\\.deployment_type": "label.Deployment type",
  max_age_sec: "maxAge",
  min_confidence: "minConfidence",
  "(?<=(one to|in|aan) )models(?=;| und| en)": "models",
  "(?<=\\bin )quota": "requestQuota",
  price_as: "priceAs",
  probe_budget_usd: "probeBudget",
  rotate_by: "rotateBy",
  sandbox_budget_usd: "sandbox",
} as const;

/** Words the server's advice in the user's language, with each field as the page labels it. */
export function useAdvice() {
  const t = useKeyTexts();
  const language = useLanguage();
  return (messages: Record<Language, string>) =>
    Object.entries(labels).reduce(
      (text, [field, label]) => text.replace(new RegExp(field, "g"), t("quoted", { label: t(label) })),
      messages[language],
    );
}

/** What a version's state means, how to repair it, and its warnings. */
export function Advice({ of }: { of: CredentialView | CredentialMatrix }) {
  const t = useKeyTexts();
  const advise = useAdvice();
  return (
    <>
      <Notice tone={tones[of.state]} title={t.of("state", of.state)}>
        {advise(of.messages)}
      </Notice>
      {of.warnings.map(({ code, messages }) => (
        <Notice key={code} tone="warn">
          {advise(messages)}
        </Notice>
      ))}
    </>
  );
}

/** Words how far a version's figures can be relied on, and where it runs, for `Facts`. */
export function useStanding() {
  const t = useKeyTexts();
  const words = useProviderTexts();
  return (matrix: CredentialMatrix): [string, string | undefined][] => [
    [t("confidence"), words.of("confidence", matrix.confidence)],
    [t("usage"), matrix.usage_mode && words(`usage.${matrix.usage_mode}`)],
    [t("quotaSource"), matrix.quota_source && t(`quota.${matrix.quota_source}`)],
    [t("zone"), words.of("zone", matrix.zone)],
  ];
}
