import { useEffect, useRef, useState } from "react";
import { queryClient, sessionKey } from "@/api/queries";
import type { Me } from "@/api/schema";

// Signing in loads the page afresh, so memory will not do. This storage is the tab's own.
const storageKey = "weir-draft";

const stored = (): { userId?: string; place?: string; text?: string } =>
  JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
const signedIn = () => queryClient.getQueryData<{ me?: Me }>(sessionKey)?.me;
const here = () => location.pathname + location.search;

export function forgetDraftUnlessOf(userId?: string) {
  if (!userId || stored().userId !== userId) sessionStorage.removeItem(storageKey);
}

/** Text that is being typed. If `kept`, it outlasts a sign-in's expiry, and comes back to its writer at the same place. */
export function useDraft(kept: boolean) {
  const [userId] = useState(signedIn()?.user?.id);
  const [text, setText] = useState("");
  const latest = useRef<{ place: string; text: string }>(undefined);
  useEffect(() => {
    latest.current = kept && text ? { place: here(), text } : undefined;
  }, [kept, text]);
  useEffect(() => {
    const draft = stored();
    if (draft.text && draft.userId === userId && draft.place === here()) {
      setText(draft.text);
      sessionStorage.removeItem(storageKey);
    }
    return () => {
      if (latest.current && !signedIn())
        sessionStorage.setItem(storageKey, JSON.stringify({ userId, ...latest.current }));
    };
  }, [userId]);
  return [text, setText] as const;
}
