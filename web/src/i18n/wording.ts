import { upperFirst } from "@mantine/hooks";
import { defineTexts, useLanguage } from ".";

/**
 * Translations of sentences that the server words in English and gives no code. Each key is the format string in the
 * Go code, whose values are $1, $2 and so on, or #1 for a term or an amount that is to be translated too. The English
 * is the server's own, unless a better one is given.
 */
export type Sentences = Record<string, readonly [de: string, nl: string, en?: string]>;

const useTerms = defineTexts("terms", {
  "term.tenant": ["tenant", "des Mandanten", "van de tenant"],
  "term.gateway": ["gateway", "des Gateways", "van de gateway"],
  "term.group": ["group", "der Gruppe", "van de groep"],
  "term.user": ["user", "des Benutzers", "van de gebruiker"],
  "term.token": ["token", "des Tokens", "van het token"],
  "term.sandbox": ["sandbox", "der Sandbox", "van de sandbox"],
  "term.daily": ["daily", "Tagesbudget", "dagbudget"],
  "term.monthly": ["monthly", "Monatsbudget", "maandbudget"],
  "term.total": ["total", "Gesamtbudget", "totale budget"],
});

function patternOf(format: string) {
  const literals = format.split(/%[.\d]*[a-z]/).map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`^${literals.join("(.+?)")}$`, "s");
}

/** Words a sentence of the server's in the user's language. One that is not known stays as it is. */
export function useWording(sentences: Sentences) {
  const language = useLanguage();
  const t = useTerms();
  const translate = (value: string) => t.of("term", value, language === "en" ? value : value.replace(".", ","));
  return (sentence: string) => {
    for (const [format, [de, nl, en]] of Object.entries(sentences)) {
      const [text, values] = [{ de, nl, en }[language], patternOf(format).exec(sentence)];
      if (text && values)
        return text.replace(/([$#])(\d)/g, (_, mark, i) =>
          mark === "#" ? translate(values[i] ?? "") : (values[i] ?? ""),
        );
    }
    return upperFirst(sentence);
  };
}
