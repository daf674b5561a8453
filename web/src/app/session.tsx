import { useLocalStorage } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect } from "react";
import { ApiError, answer, auth } from "@/api/client";
import { sessionKey, useGet } from "@/api/queries";
import type { Me, MyTenant } from "@/api/schema";
import { Loading } from "@/ui/states";
import { forgetDraftUnlessOf } from "./draft";

export type Permission =
  | `${"inference" | "chat" | "workspace"}.use`
  | `${"settings" | "spend" | "logs" | "payloads" | "audit" | "users"}.read`
  | `${"agents" | "tokens" | "gateways" | "credentials" | "tenant" | "budgets" | "personal_data" | "integrations" | "users" | "sign_in"}.manage`
  | "tokens.own"
  | `platform.${"tenants" | "manage" | "metrics"}`;

export interface Session {
  me: Me;
  /** Whether the user holds any of these. It only decides what to offer: the server checks every call. */
  may: (...permissions: Permission[]) => boolean;
  /** The user's own, or the one that a platform administrator is looking at. There is none on an empty platform. */
  tenant: MyTenant | undefined;
  tenantId: string;
  lookAt: (tenantId: string) => void;
}

const Context = createContext<Session | undefined>(undefined);

export const useSession = () => use(Context) as Session;

export const useVisitor = () => useQuery({ queryKey: sessionKey, queryFn: () => answer(auth.GET("/auth/visitor")) });

export function SessionProvider({ me, children }: { me: Me; children: ReactNode }) {
  const may: Session["may"] = (...permissions) => permissions.some((name) => me.permissions.includes(name));
  const [chosenId, lookAt] = useLocalStorage({
    key: `weir-tenant-${me.user?.id}`,
    defaultValue: "",
    getInitialValueInEffect: false,
    sync: false,
  });
  useEffect(() => forgetDraftUnlessOf(me.user?.id), [me.user?.id]);
  const roams = may("platform.tenants");
  const chosen = useGet("/tenants/{id}", { path: { id: chosenId } }, { enabled: roams && Boolean(chosenId) });
  const undecided = !chosenId || (chosen.error instanceof ApiError && chosen.error.status === 404);
  const first = useGet("/tenants", { query: { limit: 1 } }, { enabled: roams && undecided && !me.tenant });
  if (chosen.isLoading || first.isLoading) return <Loading />;

  const tenant = (roams && chosen.data) || me.tenant || first.data?.items?.[0];
  return <Context value={{ me, may, tenant, tenantId: tenant?.id ?? "", lookAt }}>{children}</Context>;
}

/** Takes a platform administrator who has followed a link into the tenant that it leads to. */
export function useFollowTenant(id: string | undefined) {
  const { tenantId, lookAt } = useSession();
  useEffect(() => {
    if (id && id !== tenantId) lookAt(id);
  }, [id, tenantId, lookAt]);
}

/**
 * Loads the page afresh, so that nothing of one account stays in memory for the next. It never settles, or what is
 * on screen would be read again under a session that has ended.
 */
const restartAt = (path: string) => new Promise<never>(() => location.assign(path));

export const signOut = () => {
  forgetDraftUnlessOf(undefined);
  return auth.POST("/auth/logout").then(() => restartAt("/sign-in"));
};

export const switchAccount = (tenant_id: string | undefined, path = "/") =>
  auth.POST("/auth/tenant", { body: { tenant_id } }).then(() => restartAt(path));
