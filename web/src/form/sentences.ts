import type { Sentences } from "@/i18n/wording";

/** What the server says of a field that a form can hold. */
export const mistakes: Sentences = {
  "is required": ["Das ist ein Pflichtfeld.", "Dit is verplicht.", "This is required."],
  "is required for %s": ["Das ist für $1 ein Pflichtfeld.", "Dit is verplicht voor $1.", "This is required for $1."],
  "is required for a key that spans workspaces": [
    "Ein Schlüssel für mehrere Workspaces braucht diese Angabe.",
    "Een sleutel voor meerdere workspaces heeft dit nodig.",
  ],
  "must be one short line": ["Verwenden Sie eine kurze Zeile.", "Gebruik één korte regel.", "Use one short line."],
  "must be one line": ["Verwenden Sie eine einzige Zeile.", "Gebruik één regel."],
  "must be one line of at most %d bytes": [
    "Verwenden Sie eine Zeile mit höchstens $1 Bytes.",
    "Gebruik één regel van hoogstens $1 bytes.",
  ],
  "must be 1 to 63 lower-case letters, digits, hyphens or underscores, starting with a letter or digit": [
    "Verwenden Sie Kleinbuchstaben, Ziffern und Bindestriche, höchstens 63.",
    "Gebruik kleine letters, cijfers en koppeltekens, hoogstens 63.",
    "Use lower-case letters, digits and hyphens, at most 63.",
  ],
  "may hold only letters, digits and . _ : -": [
    "Erlaubt sind Buchstaben, Ziffern und . _ : -",
    "Toegestaan zijn letters, cijfers en . _ : -",
  ],
  "must be %d characters or more": ["Verwenden Sie mindestens $1 Zeichen.", "Gebruik minstens $1 tekens."],
  "may have at most %d bytes": ["Erlaubt sind höchstens $1 Bytes.", "Hoogstens $1 bytes zijn toegestaan."],
  "must be from %d to %d": ["Muss zwischen $1 und $2 liegen.", "Moet tussen $1 en $2 liggen."],
  "must be above 0 and at most 1": [
    "Muss über 0 liegen und darf höchstens 1 sein.",
    "Moet boven 0 liggen en mag hoogstens 1 zijn.",
  ],
  "must not be negative": ["Darf nicht negativ sein.", "Mag niet negatief zijn."],
  "%.64q is not one of %s": ["$1 ist keines von $2.", "$1 is niet een van $2."],
  "needs at least one entry": ["Mindestens ein Eintrag ist nötig.", "Er is minstens één item nodig."],
  "needs 1 to %d entries": ["Nötig sind 1 bis $1 Einträge.", "Er zijn 1 tot $1 items nodig."],
  "may hold at most %d entries": ["Erlaubt sind höchstens $1 Einträge.", "Hoogstens $1 items zijn toegestaan."],
  "must be a plain e-mail address": [
    "Geben Sie eine E-Mail-Adresse ein.",
    "Voer een e-mailadres in.",
    "Enter an e-mail address.",
  ],
  "must lie in the future": ["Muss in der Zukunft liegen.", "Moet in de toekomst liggen."],
  "must lie between now and %s": ["Muss zwischen jetzt und $1 liegen.", "Moet tussen nu en $1 liggen."],
  "must be a zone's name, such as Europe/Berlin": [
    "Geben Sie eine Zeitzone ein, etwa Europe/Berlin.",
    "Voer een tijdzone in, zoals Europe/Amsterdam.",
  ],
  "cannot be changed": ["Das lässt sich nicht ändern.", "Dit kan niet worden gewijzigd."],

  // Addresses and secrets
  "must be an https URL": ["Geben Sie eine https-URL ein.", "Voer een https-URL in."],
  "must be an https URL without a query": [
    "Geben Sie eine https-URL ohne Parameter ein.",
    "Voer een https-URL zonder parameters in.",
  ],
  "must be a URL that starts with https://": [
    "Geben Sie eine URL ein, die mit https:// beginnt.",
    "Voer een URL in die met https:// begint.",
  ],
  "cannot be given together with metadata_url": [
    "Geben Sie entweder die Metadaten oder ihre URL an.",
    "Geef de metadata of de URL ervan op, niet beide.",
    "Give either the metadata or its URL.",
  ],
  "is an admin key, which cannot run models; %s": [
    "Das ist ein Admin-Schlüssel, der keine Modelle aufrufen kann. Erstellen Sie einen gewöhnlichen API-Schlüssel; dieser passt zu „Admin-Schlüssel“.",
    "Dit is een beheerderssleutel, die geen modellen kan aanroepen. Maak een gewone API-sleutel; deze hoort bij ‘Beheerderssleutel’.",
    "This is an admin key, which cannot run models. Create an ordinary API key; this one goes under “Admin key”.",
  ],
  "must end before /.well-known/": ["Lassen Sie alles ab /.well-known/ weg.", "Laat alles vanaf /.well-known/ weg."],
  "must hold no password, query or fragment; the key goes in secret": [
    "Die URL darf kein Passwort, keine Parameter und kein Fragment enthalten.",
    "De URL mag geen wachtwoord, parameters of fragment bevatten.",
  ],
  "must end before the endpoint's own path, as in https://api.openai.com/v1": [
    "Lassen Sie den Pfad des Endpunkts weg, wie in https://api.openai.com/v1.",
    "Laat het pad van het eindpunt weg, zoals in https://api.openai.com/v1.",
  ],
  "must be the id of one of %s's regions, such as %s": [
    "Geben Sie die Kennung einer Region von $1 ein, etwa $2.",
    "Voer de code van een regio van $1 in, zoals $2.",
  ],
  "must be a short name in lower case, such as eu": [
    "Verwenden Sie einen kurzen Namen in Kleinbuchstaben, etwa eu.",
    "Gebruik een korte naam in kleine letters, zoals eu.",
  ],
  "must be given again when the type or the server changes": [
    "Geben Sie es erneut ein, wenn sich Typ oder Server ändern.",
    "Voer het opnieuw in als het type of de server verandert.",
  ],
  "must be given again when the URL or the header changes": [
    "Geben Sie es erneut ein, wenn sich URL oder Header ändern.",
    "Voer het opnieuw in als de URL of de header verandert.",
  ],
  "must be given again with another issuer, to which it would be sent": [
    "Geben Sie es für einen anderen Aussteller erneut ein.",
    "Voer het voor een andere uitgever opnieuw in.",
  ],

  // Limits, rules and guardrails
  "needs requests, tokens or concurrent": [
    "Begrenzen Sie Anfragen, Tokens oder gleichzeitige Aufrufe.",
    "Beperk verzoeken, tokens of gelijktijdige aanroepen.",
    "Limit requests, tokens or concurrent calls.",
  ],
  "needs input and output": [
    "Geben Sie Preise für Eingabe und Ausgabe an.",
    "Geef prijzen voor invoer en uitvoer op.",
    "Give a price for both input and output.",
  ],
  "needs a provider, model, alias, load_balance or fallbacks": [
    "Wählen Sie einen Anbieter, ein Modell oder ein Ausweichziel.",
    "Kies een provider, een model of een terugvaloptie.",
    "Choose a provider, a model or a fallback.",
  ],
  "must be model, provider, endpoint, header:{name} or meta:{key}": [
    "Erlaubt sind model, provider, endpoint, header:{name} und meta:{key}.",
    "Toegestaan zijn model, provider, endpoint, header:{name} en meta:{key}.",
  ],
  "must be header:{name}, meta:{key}, token or user": [
    "Erlaubt sind header:{name}, meta:{key}, token und user.",
    "Toegestaan zijn header:{name}, meta:{key}, token en user.",
  ],
  "has more than %d steps once its repetitions are written out; write + or * for a high count": [
    "Das Muster wiederholt zu viel. Schreiben Sie + oder * statt einer hohen Anzahl.",
    "Het patroon herhaalt te veel. Schrijf + of * in plaats van een hoog aantal.",
    "The pattern repeats too much. Write + or * in place of a high count.",
  ],
  "must match at least one character": [
    "Muss auf mindestens ein Zeichen passen.",
    "Moet met minstens één teken overeenkomen.",
  ],
  "or sets is required": [
    "Geben Sie Muster ein oder wählen Sie fertige.",
    "Voer patronen in of kies kant-en-klare.",
    "Enter patterns, or choose ready-made ones.",
  ],
  "or patterns is required": [
    "Geben Sie Begriffe oder Muster ein.",
    "Voer termen of patronen in.",
    "Enter terms or patterns.",
  ],
  "must be 2 to 32 capital letters or underscores": [
    "Verwenden Sie 2 bis 32 Großbuchstaben oder Unterstriche.",
    "Gebruik 2 tot 32 hoofdletters of liggende streepjes.",
  ],
  "must name at least one; set paused to send none": [
    "Wählen Sie mindestens eines, oder pausieren Sie das Ziel.",
    "Kies er minstens één, of pauzeer de bestemming.",
    "Choose at least one, or pause the destination.",
  ],

  // People and the workspace
  "is not a user of this tenant": [
    "Diesen Benutzer gibt es im Mandanten nicht.",
    "Deze gebruiker bestaat niet in de tenant.",
  ],
  "is that of a system role": [
    "So heißt bereits eine Systemrolle.",
    "Zo heet al een systeemrol.",
    "A system role has this name.",
  ],
  "is taken by another agent": [
    "So heißt bereits ein anderer Agent.",
    "Zo heet al een andere agent.",
    "Another agent has this name.",
  ],
  "is no gateway that you may use": [
    "Dieses Gateway dürfen Sie nicht nutzen.",
    "Deze gateway mag u niet gebruiken.",
    "You may not use this gateway.",
  ],
  "must begin with a to z, and have at most 40 of a to z, 0 to 9 and _": [
    "Beginnen Sie mit a bis z, und verwenden Sie höchstens 40 Zeichen aus a bis z, 0 bis 9 und _.",
    "Begin met a tot z, en gebruik hoogstens 40 tekens uit a tot z, 0 tot 9 en _.",
  ],
  "must be like https://example.com/path, with references only after the host": [
    "Schreiben Sie etwa https://example.com/pfad. Eingefügte Werte dürfen erst nach dem Host stehen.",
    "Schrijf bijvoorbeeld https://example.com/pad. Ingevoegde waarden mogen pas na de host staan.",
  ],
  "must be JSON, with references inside strings, as in %s": [
    "Schreiben Sie JSON, mit eingefügten Werten in Anführungszeichen, etwa $1.",
    "Schrijf JSON, met ingevoegde waarden tussen aanhalingstekens, zoals $1.",
  ],
  "cannot be sent with GET": ["Das lässt sich mit GET nicht senden.", "Dit kan niet met GET worden verzonden."],
  "is no header that a step may set": [
    "Diesen Header darf ein Schritt nicht setzen.",
    "Deze header mag een stap niet instellen.",
  ],
  "must be a letter and at most 23 more letters, digits or hyphens": [
    "Beginnen Sie mit einem Buchstaben, gefolgt von höchstens 23 Buchstaben, Ziffern oder Bindestrichen.",
    "Begin met een letter, gevolgd door hoogstens 23 letters, cijfers of koppeltekens.",
  ],
  "must be one line of at most %d characters, with a letter or a digit": [
    "Verwenden Sie höchstens $1 Zeichen, darunter einen Buchstaben oder eine Ziffer.",
    "Gebruik hoogstens $1 tekens, waaronder een letter of een cijfer.",
  ],
  "expected number <= %d": ["Erlaubt ist höchstens $1.", "Hoogstens $1 is toegestaan.", "Enter at most $1."],
  "expected number >= %d": ["Nötig ist mindestens $1.", "Minstens $1 is nodig.", "Enter at least $1."],
  "is used twice": ["Das kommt zweimal vor.", "Dit komt twee keer voor.", "This is used twice."],
  "refers to %.60s, which is no input or earlier step": [
    "$1 ist weder eine Eingabe noch ein früherer Schritt.",
    "$1 is geen invoer of eerdere stap.",
  ],
  "must be five fields, such as 0 8 * * MON-FRI: %v": [
    "Geben Sie fünf Felder ein, etwa 0 8 * * MON-FRI ($1).",
    "Voer vijf velden in, zoals 0 8 * * MON-FRI ($1).",
  ],
};
