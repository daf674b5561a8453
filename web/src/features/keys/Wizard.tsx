import { Button, Group, Stack } from "@mantine/core";
import { Check } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { ApiError, answer, api, at } from "@/api/client";
import { useAll } from "@/api/queries";
import type { CredentialSpec, CredentialView } from "@/api/schema";
import { useProviders } from "@/features/providers/catalogue";
import { fieldsOf } from "@/form/field";
import { FormBody } from "@/form/frames";
import { TextField } from "@/form/inputs";
import { Folded } from "@/form/layout";
import { difference, type Json } from "@/form/patch";
import { useForm } from "@/form/useForm";
import { useCommon } from "@/i18n/common";
import { Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { Choices } from "./Choices";
import { Advice, carriesTraffic, useCredential, useKeyName, useMatrix } from "./credential";
import classes from "./keys.module.css";
import { Layers } from "./Layers";
import { Matrix } from "./Matrix";
import { BindingQuestions, SecretQuestions } from "./questions";
import { Rotation } from "./Rotation";
import { estimate, ProbeFields, RollbackField, specOf, UpkeepFields } from "./settings";
import { useKeyTexts } from "./texts";

const steps = ["provider", "binding", "secret", "probes", "result"] as const;
type Step = (typeof steps)[number];
type Edit = (spec: CredentialSpec | undefined) => CredentialSpec | undefined;

/** A cheap model to begin with. */
const firstModel: Record<string, string> = {
  openai: "gpt-4o-mini",
  anthropic: "claude-haiku-4-5",
  gemini: "gemini-2.5-flash",
  mistral: "mistral-small-latest",
};

const stepOf = (field: string): Step =>
  /secret$/.test(field) ? "secret" : /^(base_url|binding|zone|alias)/.test(field) ? "binding" : "probes";

/** A zone, and Azure's region and type, were declared of one address, so an edit of the address unsets them. */
const rezoned: (change: Edit) => Edit = (change) => (old) => {
  const next = change(old);
  if (!next || next.base_url === old?.base_url) return next;
  const azure = next.provider === "azure" && {
    binding: { ...next.binding, region: undefined, deployment_type: undefined },
  };
  return { ...next, ...azure, zone: undefined };
};

interface Props {
  /** Absent for a key of the operator's. */
  gatewayId?: string;
  /** The key to rotate, in place of adding one. */
  rotating?: CredentialView;

  onDone: (key: CredentialView) => unknown;
}

/** Takes a key from its binding to its verdict. One that is refused can be replaced on the spot. */
export function Wizard({ gatewayId, rotating, onDone }: Props) {
  const t = useKeyTexts();
  const [replacing, setReplacing] = useState(rotating);
  const [refused, setRefused] = useState<number>();
  const [submitted, setSubmitted] = useState<CredentialView>();
  const [step, setStep] = useState<Step>(rotating ? "binding" : "provider");
  const shown = steps.filter((name) => !rotating || name !== "provider");

  // The button that led on is gone, so the focus moves to the new step.
  const body = useRef<HTMLDivElement>(null);
  const previous = useRef(step);
  useEffect(() => {
    if (previous.current !== step)
      (body.current?.querySelector<HTMLElement>("[data-autofocus=true]") ?? body.current)?.focus({
        preventScroll: true,
      });
    previous.current = step;
  }, [step]);

  const retry = (key: CredentialView) => {
    setReplacing(key);
    setRefused(key.pending_version);
    setSubmitted(undefined);
    setStep("binding");
  };
  return (
    <Stack gap="lg">
      <ol className={classes.steps} aria-label={t("steps")}>
        {shown.map((name, i) => (
          <li
            key={name}
            aria-current={name === step ? "step" : undefined}
            data-done={i < shown.indexOf(step) || undefined}
          >
            <b aria-hidden>{i < shown.indexOf(step) ? <Check /> : i + 1}</b>
            <span>{t(`step.${name}`)}</span>
          </li>
        ))}
      </ol>
      <Stack gap="lg" ref={body} tabIndex={-1} style={{ outline: "none" }}>
        {submitted ? (
          <Result submitted={submitted} compare={Boolean(rotating)} onRetry={retry} onDone={onDone} />
        ) : (
          <Questions {...{ gatewayId, replacing, refused, step, setStep }} onSubmitted={setSubmitted} />
        )}
      </Stack>
    </Stack>
  );
}

interface QuestionsProps extends Pick<Props, "gatewayId"> {
  replacing?: CredentialView;
  /** The version to start from, if not the active one. The next secret is meant for its address. */
  refused?: number;
  step: Step;
  setStep: (step: Step) => void;
  onSubmitted: (key: CredentialView) => void;
}

function Questions({ gatewayId, replacing, refused, step, setStep, onSubmitted }: QuestionsProps) {
  const c = useCommon();
  const t = useKeyTexts();
  const providers = useProviders();
  const existing =
    useAll("/gateways/{id}/credentials", { path: { id: gatewayId ?? "" } }, { enabled: Boolean(gatewayId) }).items ??
    [];
  const go = (by: number) => setStep(steps[steps.indexOf(step) + by] as Step);

  const store = (body: CredentialSpec) => {
    if (replacing) {
      // A new address inherits no place, so the one that the form shows is always sent.
      const changes = difference(specOf(replacing), body);
      const rotation: Json = {
        zone: body.zone,
        ...changes,
        binding: { ...body.binding, ...(changes.binding as Json) },
      };
      return api.POST("/credentials/{id}/versions", { ...at(replacing.id), body: rotation });
    }
    return gatewayId
      ? api.POST("/gateways/{id}/credentials", { ...at(gatewayId), body })
      : api.POST("/operator/credentials", { body });
  };
  async function checkBinding(spec: CredentialSpec) {
    const taken = existing.some(
      (key) => key.provider === spec.provider && key.alias === (spec.alias ?? "default") && key.state !== "revoked",
    );
    if (taken && !replacing)
      throw new ApiError(409, {
        code: "conflict",
        message: "",
        fields: [{ field: "alias", message: t("aliasTaken") }],
      });
    if (gatewayId) await estimate(gatewayId, spec);
  }
  const form = useForm<CredentialSpec>(
    replacing ? specOf(replacing, refused) : {},
    async (spec) => {
      try {
        if (step === "binding") await checkBinding(spec);
        if (step === "probes") {
          onSubmitted(await answer(store(spec)));
          go(1);
        }
      } catch (error) {
        if (error instanceof ApiError && error.fields[0]) setStep(stepOf(error.fields[0].field));
        throw error;
      }
    },
    { keep: true },
  );
  const fields = replacing
    ? fieldsOf({ ...form.root, update: (change) => form.root.update(rezoned(change)) })
    : form.fields;
  const chosen = providers.find(form.value.provider);

  if (step === "provider" || !chosen) {
    const choose = (provider: string) => {
      const model = firstModel[provider];
      if (provider !== form.value.provider)
        form.root.set({ provider, ...(model && { models: [model], features: ["streaming", "tools"] }) });
      setStep("binding");
    };
    const offered = providers.options.filter(({ value }) => !gatewayId || value !== "hosted");
    return (
      <Section title={t("ask.provider")}>
        <Loaded query={providers.query}>{() => <Choices options={offered} onChoose={choose} />}</Loaded>
      </Section>
    );
  }

  const footer = (
    <Group justify="end" gap="xs">
      {!(replacing && step === "binding") && (
        <Button variant="default" onClick={() => go(-1)}>
          {c("back")}
        </Button>
      )}
      <Button type="submit" loading={form.busy}>
        {step === "probes" ? t("verify") : c("continue")}
      </Button>
    </Group>
  );
  return (
    <Section
      title={step === "result" ? "" : t(`ask.${step}`, { provider: providers.title(chosen.provider) })}
      description={t.of("why", step)}
    >
      <FormBody
        // The next step shows only once the form is idle again, or it would swallow an early Enter.
        onSaved={() => step !== "probes" && go(1)}
        form={form}
        footer={footer}
      >
        {step === "binding" && (
          <BindingQuestions form={chosen} fields={fields}>
            {!replacing && (
              <TextField field={fields.alias} label={t("alias")} description={t("aliasHint")} placeholder="default" />
            )}
          </BindingQuestions>
        )}
        {step === "secret" && <SecretQuestions form={chosen} fields={fields} />}
        {step === "probes" && (
          <>
            <ProbeFields fields={fields} spec={{ ...form.value, provider: chosen.provider }} gatewayId={gatewayId} />
            {replacing ? (
              carriesTraffic(replacing) && <RollbackField field={fields.rollback_window_sec} />
            ) : (
              <Folded>
                <UpkeepFields fields={fields} ofOperator={!gatewayId} sandbox />
              </Folded>
            )}
          </>
        )}
      </FormBody>
    </Section>
  );
}

interface ResultProps extends Pick<Props, "onDone"> {
  submitted: CredentialView;
  compare: boolean;
  onRetry: (key: CredentialView) => void;
}

function Result({ submitted, compare, onRetry, onDone }: ResultProps) {
  const c = useCommon();
  const t = useKeyTexts();
  const name = useKeyName()(submitted);
  const version = submitted.versions?.length ?? 1;
  const key = useCredential(submitted.id).data ?? submitted;
  const query = useMatrix(key.id, version);
  const concluded = query.data && !query.data.checking;
  const refused = concluded && !carriesTraffic(query.data) && !query.data.sandbox && query.data.state !== "revoked";
  const waits = key.pending_version === version && carriesTraffic(key.versions?.[version - 1] ?? key);
  return (
    <>
      {compare || waits ? (
        <Rotation
          credential={key}
          from={submitted.pending_version ? submitted.active_version : version - 1}
          to={version}
        />
      ) : (
        <Section title={name} description={t("capabilitiesHint")}>
          <Loaded query={query}>
            {(matrix) => (
              <>
                <Layers matrix={matrix} />
                <Advice of={matrix} />
                <Matrix matrix={matrix} label={t("capabilities")} />
              </>
            )}
          </Loaded>
        </Section>
      )}
      <Group justify="end" gap="xs">
        <Button variant={concluded && !refused && !waits ? "filled" : "default"} onClick={() => onDone(key)}>
          {c("done")}
        </Button>
        {refused && <Button onClick={() => onRetry(key)}>{t("tryAnother")}</Button>}
      </Group>
    </>
  );
}
