import { Button, Group, Stack, Text } from "@mantine/core";
import { useBlocker } from "@tanstack/react-router";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useErrorTexts } from "@/api/errors";
import { useCommon } from "@/i18n/common";
import { confirm } from "@/ui/confirm";
import { ErrorNotice, Notice, toast } from "@/ui/notices";
import { Panel, useOverlay } from "@/ui/overlay";
import classes from "./form.module.css";
import { Lock } from "./layout";
import type { FormState } from "./useForm";

interface FormProps {
  form: FormState;
  /** Stands below the error, if there is one. */
  footer: ReactNode;
  onSaved?: () => void;
  /** Names the place of an error whose input is not on screen. */
  placeOf?: (path: string) => string;
  children: ReactNode;
}

/** A form element. After a refusal it goes to the first marked input, and lists the errors that have none. */
export function FormBody({ form, footer, onSaved, placeOf = (path) => path, children }: FormProps) {
  const c = useCommon();
  const t = useErrorTexts();
  const element = useRef<HTMLFormElement>(null);
  const [marked, setMarked] = useState<(string | undefined)[]>([]);
  // Before the paint, or an error would flash in the list as well as at its input.
  useLayoutEffect(() => {
    if (!form.error || !element.current) return;
    const inputs = [...element.current.querySelectorAll<HTMLElement>("[data-field]")];
    setMarked(inputs.map((input) => input.dataset.field));
    for (const input of inputs) input.closest("details")?.setAttribute("open", "");
    const first = element.current.querySelector<HTMLElement>("[aria-invalid=true], [role=alert]");
    first?.scrollIntoView({ block: "center" });
    first?.focus();
  }, [form.error]);
  const unmarked = [...form.errors].filter(([path]) => !marked.includes(path));

  return (
    <Stack
      flex={1}
      renderRoot={(props) => (
        <form
          {...props}
          ref={element}
          onSubmit={(event) => {
            event.preventDefault();
            event.stopPropagation();
            form.submit(onSaved);
          }}
        />
      )}
    >
      {children}
      {form.errors.size > 0 ? (
        <Notice tone="bad" title={t(unmarked.length ? "code.invalid_request" : "checkFields")}>
          {unmarked.map(([path, message]) => (
            <div key={path}>{path ? `${placeOf(path)}: ${message}` : message}</div>
          ))}
        </Notice>
      ) : (
        <ErrorNotice
          error={form.error}
          action={
            form.stale && (
              <Button size="xs" variant="default" onClick={form.discard}>
                {c("loadCurrent")}
              </Button>
            )
          }
        />
      )}
      {footer}
    </Stack>
  );
}

function useAskToDiscard() {
  const c = useCommon();
  return () => confirm({ title: c("leaveUnsaved"), message: c("leaveUnsavedHint"), label: c("discard") });
}

/** The footer of a panel, which stays in view. */
export function PanelFooter({ children }: { children: ReactNode }) {
  return (
    <Group justify="end" gap="xs" className={classes.footer}>
      {children}
    </Group>
  );
}

interface FrameProps {
  form: FormState;
  /** The user may only read. */
  readOnly?: boolean;
  /** The object, if it exists already. One that the config file declares cannot be edited. */
  of?: { managed_by?: string };
  children: ReactNode;
}

function Inputs({ readOnly, of, children }: Omit<FrameProps, "form">) {
  const c = useCommon();
  return (
    <>
      {of?.managed_by && <Notice>{c("fromFileHint")}</Notice>}
      <Lock when={Boolean(readOnly || of?.managed_by)}>{children}</Lock>
    </>
  );
}

/** A form in a side panel, to be shown with `openOverlay`. */
export function FormPanel({
  title,
  submitLabel,
  form,
  ...inputs
}: FrameProps & { title: string; submitLabel?: string }) {
  const c = useCommon();
  const { close } = useOverlay();
  const askToDiscard = useAskToDiscard();
  const locked = inputs.readOnly || inputs.of?.managed_by;
  return (
    <Panel title={title} onClose={async () => (!form.dirty || (await askToDiscard())) && close()}>
      <FormBody
        form={form}
        onSaved={close}
        footer={
          <PanelFooter>
            <Button variant="default" onClick={close}>
              {c(locked ? "close" : "cancel")}
            </Button>
            {!locked && (
              <Button type="submit" loading={form.busy}>
                {submitLabel ?? c(inputs.of ? "save" : "create")}
              </Button>
            )}
          </PanelFooter>
        }
      >
        <Inputs {...inputs} />
      </FormBody>
    </Panel>
  );
}

/** A form that fills a page. A bar offers to save once something has changed. */
export function SettingsForm({ form, placeOf, ...inputs }: FrameProps & Pick<FormProps, "placeOf">) {
  const c = useCommon();
  const askToDiscard = useAskToDiscard();
  useBlocker({ disabled: !form.dirty, shouldBlockFn: async () => !(await askToDiscard()) });
  return (
    <FormBody
      form={form}
      placeOf={placeOf}
      onSaved={() => toast(c("saved"))}
      footer={
        form.dirty && (
          <Group gap="xs" wrap="nowrap" className={classes.saveBar}>
            <Text size="sm" flex={1} truncate>
              {c("unsaved")}
            </Text>
            <Button variant="default" onClick={form.discard}>
              {c("discard")}
            </Button>
            <Button type="submit" loading={form.busy}>
              {c("save")}
            </Button>
          </Group>
        )
      }
    >
      <Inputs {...inputs} />
    </FormBody>
  );
}
