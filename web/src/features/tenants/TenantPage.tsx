import { api, at } from "@/api/client";
import { useGet } from "@/api/queries";
import type { Tenant } from "@/api/schema";
import { useSession } from "@/app/session";
import { nameOf } from "@/features/gateways/gateway";
import { BudgetFields } from "@/features/limits/fields";
import { SpendSection } from "@/features/limits/spend";
import { useLimitTexts } from "@/features/limits/texts";
import { SettingsForm } from "@/form/frames";
import { SwitchField, TextField } from "@/form/inputs";
import { Lock, Row } from "@/form/layout";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { Page, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { Copyable } from "@/ui/values";
import { PlanFields, TimeZoneField } from "./fields";
import { useTenantTexts } from "./texts";

export default function TenantPage() {
  const t = useTenantTexts();
  const { tenantId } = useSession();
  const query = useGet("/tenants/{id}", { path: { id: tenantId } });
  return (
    <Page title={t("tenant")} description={<Copyable text={tenantId} />} width="narrow">
      <Loaded query={query}>{(tenant) => <Settings tenant={tenant} />}</Loaded>
    </Page>
  );
}

function Settings({ tenant }: { tenant: Tenant }) {
  const c = useCommon();
  const t = useTenantTexts();
  const limits = useLimitTexts();
  const { may } = useSession();
  const form = useForm<Tenant>(tenant, (_, body) => api.PATCH("/tenants/{id}", { ...at(tenant.id), body }));
  // With spillover the budget caps the operator's money, and the time zone says when it starts afresh.
  const capped = Boolean(tenant.allow_spillover) && tenant.budget_usd !== undefined && !may("platform.tenants");
  return (
    <>
      <SpendSection kind="tenants" id={tenant.id} name={nameOf(tenant)} fixed={capped} />
      <SettingsForm form={form} of={tenant}>
        <Section title={t("general")}>
          <Lock when={!may("tenant.manage")}>
            <Row>
              <TextField field={form.fields.name} label={c("name")} placeholder={tenant.slug} />
              <TimeZoneField fields={form.fields} disabled={capped || !may("budgets.manage")} />
            </Row>
          </Lock>
          <Lock when={!may("sign_in.manage")}>
            <SwitchField field={form.fields.require_sso} label={t("requireSso")} description={t("requireSsoHint")} />
          </Lock>
        </Section>
        <Section title={limits("budget")} description={t(capped ? "budgetCapped" : "budgetHint")}>
          <BudgetFields fields={form.fields} locked={capped || undefined} />
        </Section>
        <Section title={t("plan")} description={t("planHint")}>
          <Lock when={!may("platform.tenants")}>
            <PlanFields fields={form.fields} />
          </Lock>
        </Section>
      </SettingsForm>
    </>
  );
}
