import { Input, SegmentedControl } from "@mantine/core";
import { api, at } from "@/api/client";
import type { Balance, Condition, Rule } from "@/api/schema";
import { useSession } from "@/app/session";
import { type Field, type Fields, fieldsOf } from "@/form/field";
import { FormPanel } from "@/form/frames";
import { NumberField, SelectField, TextField } from "@/form/inputs";
import { ListField, Row } from "@/form/layout";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { CandidateFields } from "./candidates";
import { useRoutingTexts } from "./texts";

const operators = ["eq", "neq", "prefix", "suffix", "contains", "regex", "exists"] as const;
const blankCondition: Condition = { field: "model", op: "eq" };

export function RulePanel({ gatewayId, rule }: { gatewayId: string; rule?: Rule }) {
  const c = useCommon();
  const t = useRoutingTexts();
  const { may } = useSession();
  const form = useForm<Rule>(rule ?? { conditions: [blankCondition] }, (body, patch) =>
    rule
      ? api.PATCH("/rules/{id}", { ...at(rule.id), body: patch })
      : api.POST("/gateways/{id}/rules", { ...at(gatewayId), body: { ...body, actions: body.actions ?? {} } }),
  );
  const actions = fieldsOf(form.fields.actions);
  const balanced = Boolean(actions.load_balance.value);
  const choose = (kind: string) =>
    // The model stays the rule's, since targets and fallbacks without one take it from there.
    form.fields.actions.update(({ fallbacks, load_balance, model, ...target } = {}) => {
      if (kind === "balanced") return { fallbacks, model, load_balance: { targets: [target, {}] } };
      const { weight: _, ...first } = load_balance?.targets?.[0] ?? {};
      return { fallbacks, model, ...first };
    });
  return (
    <FormPanel title={t(rule ? "editRule" : "newRule")} form={form} of={rule} readOnly={!may("gateways.manage")}>
      <TextField field={form.fields.name} label={c("name")} data-autofocus />
      <ListField
        field={form.fields.conditions}
        label={t("when")}
        description={t("whenHint")}
        addLabel={t("addCondition")}
        blank={blankCondition}
      >
        {(condition) => <ConditionFields fields={condition} />}
      </ListField>
      <Input.Wrapper label={t("sendTo")} labelElement="div" error={form.errors.get("actions")} data-field="actions">
        <SegmentedControl
          fullWidth
          value={balanced ? "balanced" : "one"}
          onChange={choose}
          data={[
            { value: "one", label: t("oneTarget") },
            { value: "balanced", label: t("balanced") },
          ]}
        />
      </Input.Wrapper>
      {balanced ? (
        <>
          <TextField field={actions.model} label={t("sharedModel")} placeholder={t("asAsked")} />
          <BalanceFields field={actions.load_balance} gatewayId={gatewayId} />
        </>
      ) : (
        <Row tight>
          <CandidateFields fields={actions} gatewayId={gatewayId} optional={["provider", "model"]} />
        </Row>
      )}
      <ListField
        field={actions.fallbacks}
        label={t("fallbacks")}
        description={t("fallbacksHint")}
        addLabel={t("addFallback")}
        blank={{}}
        ordered
      >
        {(fields) => <CandidateFields fields={fields} gatewayId={gatewayId} optional={["model"]} />}
      </ListField>
    </FormPanel>
  );
}

function ConditionFields({ fields: { field, op, value } }: { fields: Fields<Condition> }) {
  const t = useRoutingTexts();
  const setOperator = (next: Condition["op"] | undefined) => {
    op.set(next);
    if (next === "exists") value.set(undefined);
  };
  return (
    <>
      <TextField
        field={field}
        aria-label={t("field")}
        suggestions={["model", "provider", "endpoint", "header:", "meta:"]}
        required
      />
      <SelectField
        field={{ ...op, set: setOperator }}
        aria-label={t("operator")}
        options={t.options("op", operators)}
      />
      <TextField field={value} aria-label={t("value")} placeholder={t("value")} disabled={op.value === "exists"} />
    </>
  );
}

function BalanceFields({ field, gatewayId }: { field: Field<Balance>; gatewayId: string }) {
  const c = useCommon();
  const t = useRoutingTexts();
  const balance = fieldsOf(field);
  const sticky = fieldsOf(balance.sticky);
  return (
    <>
      <ListField field={balance.targets} label={t("targets")} addLabel={t("addTarget")} blank={{}}>
        {(target) => (
          <>
            <CandidateFields fields={target} gatewayId={gatewayId} optional={["model"]} />
            <NumberField
              field={target.weight}
              decimals={3}
              aria-label={t("weight")}
              placeholder={`${t("weight")}: 1`}
            />
          </>
        )}
      </ListField>
      <Row>
        <SelectField
          field={balance.strategy}
          label={t("strategy")}
          options={t.options("strategy", ["weighted", "round_robin"])}
          fallback="weighted"
        />
        <TextField
          field={sticky.field}
          label={t("sticky")}
          placeholder={c("none")}
          suggestions={["token", "user", "header:", "meta:"]}
        />
        {balance.sticky.value && <NumberField field={sticky.ttl} label={t("stickyFor")} unit="s" placeholder="3600" />}
      </Row>
    </>
  );
}
