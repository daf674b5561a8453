import { ActionIcon, Button, Group, Select, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Building2, Plus, UserRound, UsersRound, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, at } from "@/api/client";
import { useChange, useGet } from "@/api/queries";
import type { WorkspaceGrantee, WorkspaceShare, WorkspaceSharing } from "@/api/schema";
import { useCommon } from "@/i18n/common";
import { ErrorNotice } from "@/ui/notices";
import { Dialog, useOverlay } from "@/ui/overlay";
import { Loaded } from "@/ui/states";
import { Named } from "@/ui/values";
import { useChatTexts } from "./texts";

const icons = { user: UserRound, group: UsersRound, everyone: Building2 };
const same = (a: WorkspaceGrantee, b: WorkspaceGrantee) => a.kind === b.kind && a.id === b.id;

interface Props {
  /** The object's collection, such as "chats". */
  collection: string;
  id: string;
  title: string;
  /** Those that can be given; the first is the default. */
  roles?: WorkspaceShare["role"][];
  children?: ReactNode;
}

/** Says who else may use an object. Each change holds at once. Show it with `openOverlay`. */
export function ShareDialog({ collection, id, title, roles = ["viewer"], children }: Props) {
  const t = useChatTexts();
  const c = useCommon();
  const { close } = useOverlay();
  const path = `/${collection}/{id}/shares` as "/chats/{id}/shares"; // all have the same form
  const query = useGet(path, { path: { id } });
  const change = useChange((shares: WorkspaceShare[]) => api.PUT(path, { ...at(id), body: { shares } }));
  const [text, setText] = useState("");
  const [sought] = useDebouncedValue(text.trim(), 200);
  const found = useGet("/me/colleagues", { query: { q: sought } }, { placeholderData: (before) => before }).data?.items;
  const nameOf = (who: WorkspaceGrantee) => (who.kind === "everyone" ? t("everyone") : who.name || who.email || "");

  const body = ({ owner, shares }: WorkspaceSharing) => {
    const everyone: WorkspaceGrantee = { kind: "everyone" };
    const admitted = owner ? [owner, ...shares] : shares;
    const candidates = [...(found ?? []), everyone].filter((who) => !admitted.some((other) => same(other, who)));
    const add = (who: WorkspaceGrantee) => {
      change.mutate([...shares, { ...who, role: roles[0] ?? "viewer" }]);
      setText("");
    };
    return (
      <Stack gap="sm">
        {children}
        <TextInput
          data-autofocus
          label={t("addPeople")}
          description={t("addPeopleHint")}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Group gap={6}>
          {candidates.map((who) => (
            <Button
              key={who.id ?? ""}
              size="xs"
              variant="default"
              leftSection={<Plus />}
              disabled={change.isPending}
              onClick={() => add(who)}
            >
              {nameOf(who)}
            </Button>
          ))}
        </Group>
        {owner && (
          <Holder who={owner} name={nameOf(owner)}>
            <Text size="sm" c="dimmed">
              {t("owner")}
            </Text>
          </Holder>
        )}
        {shares.map((share) => (
          <Holder key={share.id ?? ""} who={share} name={nameOf(share)}>
            {roles.length > 1 && (
              <Select
                size="xs"
                w={130}
                aria-label={t("roleOf", { name: nameOf(share) })}
                allowDeselect={false}
                disabled={change.isPending}
                data={t.options("role", roles)}
                value={share.role}
                onChange={(role) =>
                  change.mutate(shares.map((s) => (s === share ? { ...s, role: role as typeof s.role } : s)))
                }
              />
            )}
            <ActionIcon
              aria-label={`${c("remove")}: ${nameOf(share)}`}
              disabled={change.isPending}
              onClick={() => change.mutate(shares.filter((s) => s !== share))}
            >
              <X />
            </ActionIcon>
          </Holder>
        ))}
        {!shares.length && (
          <Text size="sm" c="dimmed">
            {t("notShared")}
          </Text>
        )}
        <ErrorNotice error={change.error} />
        <Button ml="auto" onClick={close}>
          {c("done")}
        </Button>
      </Stack>
    );
  };
  return (
    <Dialog title={title} size={500}>
      <Loaded query={query}>{body}</Loaded>
    </Dialog>
  );
}

function Holder({ who, name, children }: { who: WorkspaceGrantee; name: string; children: ReactNode }) {
  const Icon = icons[who.kind];
  return (
    <Group gap="xs" wrap="nowrap">
      <Icon />
      <Text size="sm" flex={1} component="div">
        <Named name={name} detail={who.name && who.email} />
      </Text>
      {children}
    </Group>
  );
}
