import {
  Autocomplete,
  Checkbox,
  Group,
  MultiSelect,
  NativeSelect,
  PasswordInput,
  Switch,
  TagsInput,
  Textarea,
  TextInput,
} from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useLanguage } from "@/i18n";
import { useCommon } from "@/i18n/common";
import type { Field } from "./field";
import { readNumber } from "./numbers";

export interface InputProps<T> {
  field: Field<T>;
  label?: string;
  "aria-label"?: string;
  description?: ReactNode;
  placeholder?: string;
  required?: boolean;
  disabled?: boolean;
  "data-autofocus"?: boolean;
}

export type Option<T extends string = string> = T | { value: T; label: string };

/** Ties an input to the server's error about its field, or about an entry of it. */
function wired({ path, errors }: Pick<Field<unknown>, "path" | "errors">) {
  const mistaken = [...errors.keys()].find((key) => key.replace(/\[\d+\]$/, "") === path);
  return { error: mistaken && errors.get(mistaken), "data-field": mistaken };
}

const plain = { autoComplete: "off", spellCheck: false, autoCapitalize: "none" };

export function TextField({
  field,
  suggestions,
  ...props
}: InputProps<string> & { type?: string; suggestions?: readonly string[] }) {
  const shared = { ...plain, ...wired(field), ...props, value: field.value ?? "" };
  return suggestions?.length ? (
    <Autocomplete
      {...shared}
      data={[...new Set(suggestions)]}
      limit={30}
      onChange={(text) => field.set(text || undefined)}
    />
  ) : (
    <TextInput {...shared} onChange={(event) => field.set(event.target.value || undefined)} />
  );
}

/** One line of prose, which wraps where it is longer than the input. */
export function SentenceField({ field, ...props }: InputProps<string>) {
  return (
    <Textarea
      {...wired(field)}
      {...props}
      autosize
      value={field.value ?? ""}
      onChange={(event) => field.set(event.target.value.replaceAll("\n", " ") || undefined)}
    />
  );
}

export function SecretField({ field, ...props }: InputProps<string>) {
  return (
    <PasswordInput
      {...plain}
      {...wired(field)}
      {...props}
      autoComplete="new-password"
      value={field.value ?? ""}
      onChange={(event) => field.set(event.target.value || undefined)}
    />
  );
}

const monospace = { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: "0.78125rem" } };

export function LongTextField({ field, ...props }: InputProps<string>) {
  return (
    <Textarea
      {...plain}
      {...wired(field)}
      {...props}
      rows={5}
      resize="vertical"
      styles={monospace}
      value={field.value ?? ""}
      onChange={(event) => field.set(event.target.value || undefined)}
    />
  );
}

export function JsonField({ field, ...props }: InputProps<unknown>) {
  const c = useCommon();
  const [text, setText] = useState(() => JSON.stringify(field.value, null, 2) ?? "");
  return (
    <Textarea
      {...plain}
      {...wired(field)}
      {...props}
      rows={8}
      resize="vertical"
      styles={monospace}
      value={text}
      onChange={({ target }) => {
        setText(target.value);
        try {
          field.set(target.value.trim() ? JSON.parse(target.value) : undefined);
          target.setCustomValidity("");
        } catch {
          target.setCustomValidity(c("notJson"));
        }
      }}
    />
  );
}

/** A `short` one does not stretch over a wide form. */
type NumberProps = InputProps<number> & { short?: boolean };

/** `scale` is how many of the API's units make one of those shown, such as 86400 seconds a day. */
export function NumberField({
  field,
  unit,
  scale = 1,
  decimals = scale > 1 ? 3 : 0,
  signed,
  most = Number.POSITIVE_INFINITY,
  short,
  ...props
}: NumberProps & { unit?: string; decimals?: number; scale?: number; signed?: boolean; most?: number }) {
  const c = useCommon();
  const language = useLanguage();
  const [typed, setTyped] = useState<{ text: string; value?: number; unread: boolean }>();
  // What is typed stays until the value changes by other means: "0.0" may be on its way to "0.05".
  const shown = typed?.value === field.value ? typed : undefined;
  const stored = field.value === undefined ? undefined : field.value / scale;
  // Only a change of unit may round: a weight or price that shows as 0 would mean something else.
  const write = (amount: number) =>
    amount.toLocaleString(language, { useGrouping: false, maximumFractionDigits: scale === 1 ? 20 : decimals });
  const excess = (stored ?? 0) > most ? c("atMost", { most }) : "";
  const mistake = shown?.unread ? c(decimals ? "notNumber" : "notWhole") : excess;
  const { error, ...marks } = wired(field);
  // The server names its bounds in the API's units.
  const rescaled = (bound: string) => write(Math.ceil((Number(bound) * 10 ** decimals) / scale) / 10 ** decimals);
  return (
    <TextInput
      {...plain}
      {...marks}
      {...props}
      error={mistake || (scale === 1 ? error : error?.replace(/\d+/g, rescaled))}
      ref={(input) => input?.setCustomValidity(mistake)}
      inputMode={signed ? undefined : "decimal"}
      styles={short ? { wrapper: { maxWidth: "16rem" } } : undefined}
      rightSection={unit}
      rightSectionWidth={unit && unit.length * 7 + 22}
      rightSectionPointerEvents="none"
      value={shown?.text ?? (stored === undefined ? "" : write(stored))}
      onChange={({ target: { value: text } }) => {
        const amount = readNumber(text, { separator: language === "en" ? "." : ",", decimals, signed });
        const unread = Number.isNaN(amount);
        const scaled = scale === 1 ? amount : Math.round(amount * scale);
        const value = unread ? field.value : text.trim() ? scaled : undefined;
        setTyped({ text, value, unread });
        field.set(value);
      }}
    />
  );
}

export const MoneyField = (props: NumberProps) => <NumberField unit="USD" decimals={6} {...props} />;

/** `placeholder` names the choice that leaves the field unset, and `fallback` is the option that unset means. */
export function SelectField<T extends string>({
  field,
  options,
  placeholder,
  fallback,
  ...props
}: InputProps<T> & { options: readonly Option<T>[]; fallback?: NoInfer<T> }) {
  const c = useCommon();
  const value = field.value ?? fallback ?? "";
  const data = options.map((option) => (typeof option === "string" ? { value: option, label: option } : option));
  const unlisted = value && !data.some((option) => option.value === value) ? [{ value, label: value }] : [];
  const unset = placeholder !== undefined || !value ? [{ value: "", label: placeholder ?? c("choose") }] : [];
  return (
    <NativeSelect
      {...wired(field)}
      {...props}
      data={[...unset, ...data, ...unlisted]}
      value={value}
      onChange={(event) => field.set((event.target.value as T) || undefined)}
    />
  );
}

/** `fallback` is what the API assumes where the field is unset. */
export function SwitchField({ field, fallback = false, ...props }: InputProps<boolean> & { fallback?: boolean }) {
  return (
    <Switch
      {...wired(field)}
      {...props}
      checked={field.value ?? fallback}
      onChange={({ target }) => field.set(target.checked === fallback ? undefined : target.checked)}
    />
  );
}

/** An emptied list is unset. One that is stored empty says so, since to the API that often means the opposite. */
function useListProps<T extends string>(field: Field<T[]>, placeholder?: string) {
  const c = useCommon();
  return {
    ...wired(field),
    value: field.value ?? [],
    placeholder: field.value?.length ? undefined : field.value ? c("none") : placeholder,
    onChange: (values: string[]) => field.set(values.length ? (values as T[]) : undefined),
  };
}

/** With `verbatim`, a comma is part of an entry, as in a pattern, and entries may be alike. */
export function TagsField({
  field,
  suggestions,
  verbatim,
  placeholder,
  ...props
}: InputProps<string[]> & { suggestions?: readonly string[]; verbatim?: boolean }) {
  const c = useCommon();
  const list = useListProps(field, placeholder ?? c("pressEnter"));
  return (
    <TagsInput
      {...plain}
      {...props}
      {...list}
      data={[...new Set(suggestions)]}
      limit={30}
      openOnFocus={false}
      allowDuplicates={verbatim}
      isDuplicate={(entry, entries) => entries.includes(entry)} // by default it would drop one that differs in case
      splitChars={verbatim ? ["\n"] : [",", "\n"]}
    />
  );
}

export function MultiField<T extends string>({
  field,
  options,
  placeholder,
  ...props
}: InputProps<T[]> & { options: readonly Option<T>[] }) {
  return (
    <MultiSelect<string> {...props} {...useListProps(field, placeholder)} data={options} searchable hidePickedOptions />
  );
}

export function ChecksField<T extends string>({
  field,
  options,
  label,
  description,
}: InputProps<T[]> & { options: { value: T; label: string }[] }) {
  const { placeholder: _, ...list } = useListProps(field);
  return (
    <Checkbox.Group {...list} label={label} description={description}>
      <Group gap="xs" my={6} style={{ columnGap: 20 }}>
        {options.map((option) => (
          <Checkbox key={option.value} {...option} />
        ))}
      </Group>
    </Checkbox.Group>
  );
}

/** Edits an RFC 3339 moment in the browser's time zone. */
export function MomentField({ field, ...props }: InputProps<string>) {
  const local = (moment: Date) =>
    new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return (
    <TextInput
      {...wired(field)}
      {...props}
      type="datetime-local"
      max="9999-12-31T23:59"
      value={field.value && Date.parse(field.value) ? local(new Date(field.value)) : ""}
      onChange={({ target }) => field.set(target.value ? new Date(target.value).toISOString() : undefined)}
    />
  );
}
