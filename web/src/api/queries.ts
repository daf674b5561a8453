import {
  MutationCache,
  QueryCache,
  QueryClient,
  queryOptions,
  type UseQueryOptions,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { ApiError, answer, api } from "./client";
import type { paths } from "./schema";

type Reads<Body> = { get: { responses: { 200: { content: { "application/json": Body } } } } };
type Page<Item> = { items: Item[] | null; next_cursor?: string | null };
type PathOf<Body> = { [P in keyof paths]: paths[P] extends Reads<Body> ? P : never }[keyof paths];

export type Answer<P extends PathOf<unknown>> = paths[P] extends Reads<infer Body> ? Body : never;
export type Params<P extends PathOf<unknown>> = paths[P]["get"]["parameters"];
type Item<P extends PathOf<Page<unknown>>> = Answer<P> extends Page<infer T> ? T : never;
type Options<T> = Pick<UseQueryOptions<T>, "enabled" | "refetchInterval" | "staleTime" | "placeholderData" | "meta">;

/** The key of the query that holds the session. */
export const sessionKey = ["session"];

export function noticeSignOut(error: Error) {
  if (error instanceof ApiError && error.status === 401) queryClient.invalidateQueries({ queryKey: sessionKey });
}

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 5000,
      networkMode: "always", // Weir may well be reachable when the internet is not
      retry: (failures, error) => failures < 2 && error instanceof ApiError && (!error.status || error.status >= 500),
    },
    mutations: { networkMode: "always", gcTime: 0 }, // so that no secret lingers in the cache
  },
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({
    onError: noticeSignOut,
    // One change can show on many pages, so all that is on screen is read again before it counts as done.
    onSettled: () => queryClient.invalidateQueries({ predicate: (query) => !query.meta?.fixed }),
  }),
});

export const get = <P extends PathOf<unknown>>(path: P, params: Params<P>, signal?: AbortSignal) =>
  answer(api.GET(path, { params, signal } as never)) as Promise<Answer<P>>;

export const reading = <P extends PathOf<unknown>>(path: P, params: Params<P>) =>
  queryOptions<Answer<P>>({ queryKey: [path, params], queryFn: ({ signal }) => get(path, params, signal) });

/** Reads one object. With `meta: { fixed: true }` it is not read again after a change. */
export function useGet<P extends PathOf<unknown>>(path: P, params: Params<P>, options?: Options<Answer<P>>) {
  return useQuery({ ...reading(path, params), ...options });
}

/** A list that may be loading, have failed, or have more to come. */
export interface List<T> {
  items: T[] | undefined;
  error?: Error | null;
  refetch?: () => unknown;
  more?: { load: () => unknown; loading: boolean };
}

type ListOptions = {
  enabled?: boolean;
  staleTime?: number;
  gcTime?: number;
  refetchInterval?: number | false;
  meta?: { fixed: boolean };
};

/** Reads a list a page at a time. */
export function useList<P extends PathOf<Page<unknown>>>(
  path: P,
  params: Params<P>,
  options?: ListOptions,
): List<Item<P>> {
  const { data, error, refetch, hasNextPage, fetchNextPage, isFetching, isFetchingNextPage } = useInfiniteQuery({
    queryKey: [path, params, "pages"],
    queryFn: ({ pageParam: cursor, signal }) =>
      get(path, { ...params, query: { ...params.query, cursor } }, signal) as Promise<Page<Item<P>>>,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor || undefined,
    ...options,
  });
  const items = useMemo(() => data?.pages.flatMap((page) => page.items ?? []), [data]);
  const load = () => isFetching || fetchNextPage();
  return { items, error, refetch, more: hasNextPage ? { load, loading: isFetchingNextPage } : undefined };
}

/** Reads a list to its end, for choices and for lists whose order is edited. */
export function useAll<P extends PathOf<Page<unknown>>>(
  path: P,
  params: Params<P>,
  options?: ListOptions,
): List<Item<P>> {
  const { more, ...list } = useList(path, params, options);
  useEffect(() => {
    if (!list.error) more?.load();
  });
  return list;
}

/** Makes a change, and then reads what is on screen again. */
export function useChange<Result, Input = void>(change: (input: Input) => Promise<Result>) {
  return useMutation({ mutationFn: change });
}
