import type { RateLimit, Token } from "@/api/schema";
import { useSession } from "@/app/session";
import { endpoints } from "@/features/providers/catalogue";
import { type Field, type Fields, fieldsOf, makeField } from "@/form/field";
import { MoneyField, NumberField, SelectField, TagsField } from "@/form/inputs";
import { Lock, Row } from "@/form/layout";
import { useCommon } from "@/i18n/common";
import { useLimitTexts } from "./texts";

export type Budget = Pick<Token, "budget_usd" | "budget_period" | "budget_warn_percent">;

/** A list of whole numbers as one of texts. What is no number is dropped. */
const asTexts = ({ path, value, errors, update }: Field<number[]>) =>
  makeField<string[]>(path, value?.map(String), errors, (change) =>
    update((numbers) => {
      const read = change(numbers?.map(String))
        ?.map((text) => Number.parseInt(text, 10))
        .filter(Number.isFinite);
      return read?.length === 0 ? numbers : read; // an empty list would turn the warnings off
    }),
  );

/** The budget of a tenant, gateway, user or token. */
export function BudgetFields({ fields, locked }: { fields: Fields<Budget>; locked?: boolean }) {
  const c = useCommon();
  const t = useLimitTexts();
  const { may } = useSession();
  return (
    <Lock when={locked ?? !may("budgets.manage")}>
      <Row>
        <MoneyField field={fields.budget_usd} label={t("budget")} placeholder={c("noLimit")} />
        <SelectField
          field={fields.budget_period}
          label={t("period")}
          options={t.options("period", ["daily", "monthly", "total"])}
          fallback="monthly"
        />
        <TagsField field={asTexts(fields.budget_warn_percent)} label={t("warnAt")} placeholder="80" />
      </Row>
    </Lock>
  );
}

export function RateLimitFields({ field }: { field: Field<RateLimit> }) {
  const c = useCommon();
  const t = useLimitTexts();
  const { requests, tokens, window_sec, concurrent } = fieldsOf(field);
  return (
    <>
      <Row>
        <NumberField field={requests} label={t("requests")} placeholder={c("noLimit")} />
        <NumberField field={tokens} label={t("tokens")} placeholder={c("noLimit")} />
      </Row>
      <Row>
        <NumberField field={window_sec} label={t("window")} placeholder="60" unit="s" />
        <NumberField field={concurrent} label={t("concurrent")} placeholder={c("noLimit")} />
      </Row>
    </>
  );
}

export function AllowListFields({ fields }: { fields: Fields<Pick<Token, "models" | "endpoints" | "tools">> }) {
  const c = useCommon();
  const t = useLimitTexts();
  return (
    <>
      <TagsField field={fields.models} label={t("models")} description={t("modelsHint")} placeholder={c("all")} />
      <Row>
        <TagsField field={fields.endpoints} label={t("endpoints")} suggestions={endpoints} placeholder={c("all")} />
        <TagsField field={fields.tools} label={t("tools")} placeholder={c("all")} />
      </Row>
    </>
  );
}
