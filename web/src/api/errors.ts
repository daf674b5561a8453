import { defineTexts } from "@/i18n";

/** A message for each of the stable codes, of both the admin and the inference API. */
export const useErrorTexts = defineTexts("errors", {
  unexpected: ["Something went wrong.", "Etwas ist schiefgegangen.", "Er is iets misgegaan."],
  checkFields: [
    "Please correct the marked fields.",
    "Bitte korrigieren Sie die markierten Felder.",
    "Corrigeer de gemarkeerde velden.",
  ],
  "code.review_began": [
    "Review has just been switched on, so nothing was sent.",
    "Die Prüfung wurde soeben eingeschaltet, daher wurde nichts gesendet.",
    "Controle is zojuist ingeschakeld, dus er is niets verstuurd.",
  ],
  "code.network": [
    "Weir cannot be reached. Check your connection.",
    "Weir ist nicht erreichbar. Prüfen Sie Ihre Verbindung.",
    "Weir is niet bereikbaar. Controleer uw verbinding.",
  ],
  "code.conflict": [
    "This conflicts with what is stored now.",
    "Das widerspricht dem gespeicherten Stand.",
    "Dit botst met wat nu is opgeslagen.",
  ],
  "code.not_found": [
    "This does not exist, or no longer does.",
    "Das gibt es nicht oder nicht mehr.",
    "Dit bestaat niet, of niet meer.",
  ],
  "code.invalid_request": ["The request is not valid.", "Die Anfrage ist ungültig.", "Het verzoek is ongeldig."],
  "code.unauthorized": [
    "The token or sign-in is missing, wrong or no longer valid.",
    "Das Token oder die Anmeldung fehlt, ist falsch oder nicht mehr gültig.",
    "Het token of de aanmelding ontbreekt, is onjuist of niet meer geldig.",
  ],
  "code.forbidden": [
    "This role, address, model or tool is not allowed.",
    "Diese Rolle, Adresse, dieses Modell oder Werkzeug ist nicht zugelassen.",
    "Deze rol, dit adres, model of hulpmiddel is niet toegestaan.",
  ],
  "code.rate_limited": [
    "Too many requests. Wait a moment.",
    "Zu viele Anfragen. Warten Sie einen Moment.",
    "Te veel verzoeken. Wacht even.",
  ],
  "code.quota_exceeded": [
    "A budget is used up. An administrator can raise it, or reset its spend.",
    "Ein Budget ist erschöpft. Ein Administrator kann es erhöhen oder die Ausgaben zurücksetzen.",
    "Een budget is op. Een beheerder kan het verhogen of de uitgaven op nul zetten.",
  ],
  "code.subscription_inactive": [
    "The subscription is not active.",
    "Das Abonnement ist nicht aktiv.",
    "Het abonnement is niet actief.",
  ],
  "code.trial_expired": ["The trial has ended.", "Der Testzeitraum ist vorbei.", "De proefperiode is voorbij."],
  "code.data_residency_blocked": [
    "The call would leave the EU. Choose a key in the EU.",
    "Der Aufruf würde die EU verlassen. Wählen Sie einen Schlüssel in der EU.",
    "De aanroep zou de EU verlaten. Kies een sleutel in de EU.",
  ],
  "code.guardrail_blocked": [
    "A guardrail blocked the content.",
    "Ein Guardrail hat den Inhalt gesperrt.",
    "Een guardrail heeft de inhoud geblokkeerd.",
  ],
  "code.processing_restricted": [
    "Processing is restricted for this account.",
    "Für dieses Konto ist die Verarbeitung eingeschränkt.",
    "De verwerking is voor dit account beperkt.",
  ],
  "code.context_length_exceeded": [
    "The provider found the prompt too long for the model.",
    "Der Anbieter hält den Prompt für zu lang für das Modell.",
    "De provider vindt de prompt te lang voor het model.",
  ],
  "code.context_overflow": [
    "The prompt does not fit the model's context window.",
    "Der Prompt passt nicht ins Kontextfenster des Modells.",
    "De prompt past niet in het contextvenster van het model.",
  ],
  "code.request_too_large": ["The request is too large.", "Die Anfrage ist zu groß.", "Het verzoek is te groot."],
  "code.file_too_large": ["The file is too large.", "Die Datei ist zu groß.", "Het bestand is te groot."],
  "code.file_too_complex": [
    "Reading the file took too long.",
    "Das Lesen der Datei hat zu lange gedauert.",
    "Het lezen van het bestand duurde te lang.",
  ],
  "code.file_empty": ["The file is empty.", "Die Datei enthält keinen Text.", "Het bestand bevat geen tekst."],
  "code.file_damaged": [
    "The file is damaged.",
    "Die Datei ist beschädigt. Speichern Sie sie neu.",
    "Het bestand is beschadigd. Sla het opnieuw op.",
  ],
  "code.file_encoding": [
    "The file is not in UTF-8.",
    "Die Datei ist nicht in UTF-8 gespeichert; Umlaute könnten falsch gelesen werden. Speichern Sie sie als UTF-8, in Excel als „CSV UTF-8“ oder .xlsx.",
    "Het bestand is niet als UTF-8 opgeslagen, dus letters kunnen verkeerd worden gelezen. Sla het op als UTF-8, in Excel als ‘CSV UTF-8’ of .xlsx.",
  ],
  "code.file_encrypted": [
    "The file is protected.",
    "Die Datei ist verschlüsselt. Laden Sie eine ungeschützte Kopie hoch.",
    "Het bestand is versleuteld. Upload een onbeveiligde kopie.",
  ],
  "code.file_scanned": [
    "The file is a scan.",
    "Die Datei ist ein Scan ohne Text. Führen Sie zuerst eine Texterkennung aus.",
    "Het bestand is een scan zonder tekst. Voer eerst tekstherkenning uit.",
  ],
  "code.file_legacy": [
    "The format is too old.",
    "Das Format ist veraltet. Speichern Sie als .docx, .xlsx, .pptx oder PDF.",
    "De indeling is verouderd. Sla op als .docx, .xlsx, .pptx of pdf.",
  ],
  "code.file_unsupported": [
    "The file cannot be used.",
    "Diese Art von Datei lässt sich hier nicht verwenden.",
    "Dit soort bestand kan hier niet worden gebruikt.",
  ],
  "code.upload_incomplete": [
    "The file did not arrive.",
    "Das Hochladen ist abgebrochen. Versuchen Sie es erneut.",
    "Het uploaden is afgebroken. Probeer het opnieuw.",
  ],
  "code.storage_full": [
    "Your storage is full.",
    "Ihr Speicher ist voll. Löschen Sie Chats oder Dateien.",
    "Uw opslag is vol. Verwijder chats of bestanden.",
  ],
  "code.project_full": [
    "The project is full.",
    "Das Projekt ist voll. Löschen Sie Dateien.",
    "Het project is vol. Verwijder bestanden.",
  ],
  "code.response_too_large": [
    "The provider's answer is too large.",
    "Die Antwort des Anbieters ist zu groß.",
    "Het antwoord van de provider is te groot.",
  ],
  "code.model_capability_mismatch": [
    "The model or key cannot do what is asked.",
    "Modell oder Schlüssel können das Verlangte nicht.",
    "Het model of de sleutel kan niet wat wordt gevraagd.",
  ],
  "code.model_unpriced": [
    "A budget applies, and the model has no price.",
    "Es gilt ein Budget, und das Modell hat keinen Preis.",
    "Er geldt een budget en het model heeft geen prijs.",
  ],
  "code.web_search_not_supported": [
    "The model cannot search the web.",
    "Das Modell kann nicht im Web suchen.",
    "Het model kan niet op het web zoeken.",
  ],
  "code.tenant_not_found": [
    "There is no such tenant or gateway.",
    "Diesen Mandanten oder dieses Gateway gibt es nicht.",
    "Deze tenant of gateway bestaat niet.",
  ],
  "code.provider_error": [
    "The provider failed on every attempt.",
    "Der Anbieter ist bei jedem Versuch gescheitert.",
    "De provider faalde bij elke poging.",
  ],
  "code.all_providers_failed": [
    "Every provider in the chain failed.",
    "Alle Anbieter der Kette sind gescheitert.",
    "Alle providers in de keten faalden.",
  ],
  "code.provider_key_missing": [
    "There is no usable key for this provider.",
    "Für diesen Anbieter gibt es keinen nutzbaren Schlüssel.",
    "Er is geen bruikbare sleutel voor deze provider.",
  ],
  "code.request_timeout": [
    "The request took too long.",
    "Die Anfrage hat zu lange gedauert.",
    "Het verzoek duurde te lang.",
  ],
  "code.service_starting": [
    "Weir is not ready. Try again shortly.",
    "Weir ist nicht bereit. Versuchen Sie es gleich noch einmal.",
    "Weir is niet gereed. Probeer het zo opnieuw.",
  ],
  "code.overloaded": [
    "Weir is overloaded. Try again shortly.",
    "Weir ist überlastet. Versuchen Sie es gleich noch einmal.",
    "Weir is overbelast. Probeer het zo opnieuw.",
  ],
  "code.service_unavailable": [
    "Weir cannot answer just now. Try again shortly.",
    "Weir kann gerade nicht antworten. Versuchen Sie es gleich noch einmal.",
    "Weir kan nu niet antwoorden. Probeer het zo opnieuw.",
  ],
  "code.batch_unsettled": [
    "The batch has not been charged yet, so its results cannot be deleted.",
    "Der Batch ist noch nicht abgerechnet; seine Ergebnisse lassen sich daher nicht löschen.",
    "De batch is nog niet afgerekend, dus de resultaten kunnen niet worden verwijderd.",
  ],
  "code.settings_outdated": [
    "This node cannot tell whether its settings still hold. Try again shortly.",
    "Dieser Knoten kann nicht feststellen, ob seine Einstellungen noch gelten. Versuchen Sie es gleich noch einmal.",
    "Dit knooppunt kan niet nagaan of zijn instellingen nog gelden. Probeer het zo opnieuw.",
  ],
  "code.limits_unavailable": [
    "Limits and budgets cannot be checked just now. Try again shortly.",
    "Limits und Budgets lassen sich gerade nicht prüfen. Versuchen Sie es gleich noch einmal.",
    "Limieten en budgetten zijn nu niet te controleren. Probeer het zo opnieuw.",
  ],
  "code.client_closed_request": [
    "The caller left before the answer was complete.",
    "Der Aufrufer hat die Verbindung vor dem Ende der Antwort getrennt.",
    "De aanroeper verbrak de verbinding voordat het antwoord af was.",
  ],
  "code.usage_unrecognised": [
    "The provider's usage could not be read, so the cost is an estimate.",
    "Der gemeldete Verbrauch war nicht lesbar; die Kosten sind daher geschätzt.",
    "Het gemelde gebruik was onleesbaar, dus de kosten zijn geschat.",
  ],
  "code.terms_changed": [
    "The access level, the gateway or the members changed meanwhile. Please try again.",
    "Zugriffsstufe, Gateway oder Mitglieder haben sich inzwischen geändert. Bitte versuchen Sie es erneut.",
    "Het toegangsniveau, de gateway of de leden zijn intussen gewijzigd. Probeer het opnieuw.",
  ],
  "code.tool_limit_reached": [
    "The model kept calling tools past its last round.",
    "Das Modell hat nach seiner letzten Runde weiter Werkzeuge aufgerufen.",
    "Het model bleef na zijn laatste ronde hulpmiddelen aanroepen.",
  ],
  "code.tool_unavailable": [
    "One of the agent's tools cannot be reached.",
    "Ein Werkzeug des Agenten ist nicht erreichbar.",
    "Een hulpmiddel van de agent is niet bereikbaar.",
  ],
  "code.log_unavailable": [
    "The log cannot be written, so the call was refused.",
    "Das Protokoll lässt sich nicht schreiben; der Aufruf wurde abgewiesen.",
    "Het logboek kan niet worden geschreven; de aanroep is geweigerd.",
  ],
  "code.store_unavailable": [
    "The database cannot be reached. Try again shortly.",
    "Die Datenbank ist nicht erreichbar. Versuchen Sie es gleich noch einmal.",
    "De database is niet bereikbaar. Probeer het zo opnieuw.",
  ],
  "code.interrupted": [
    "Weir stopped while the call was under way.",
    "Weir wurde während des Aufrufs beendet.",
    "Weir is tijdens de aanroep gestopt.",
  ],
  "code.configuration_error": [
    "The gateway's settings cannot be used. The server's log has the cause.",
    "Die Einstellungen des Gateways sind nicht nutzbar. Die Ursache steht im Serverprotokoll.",
    "De instellingen van de gateway zijn onbruikbaar. De oorzaak staat in het serverlog.",
  ],
  "code.internal_error": [
    "Weir has failed. The server's log has the cause.",
    "In Weir ist ein Fehler aufgetreten. Die Ursache steht im Serverprotokoll.",
    "Er is een fout opgetreden in Weir. De oorzaak staat in het serverlog.",
  ],
  "code.auth_failed": [
    "The provider does not accept the key.",
    "Der Anbieter akzeptiert den Schlüssel nicht.",
    "De provider accepteert de sleutel niet.",
  ],
  "code.wrong_project_or_workspace": [
    "The key belongs to another project or workspace.",
    "Der Schlüssel gehört zu einem anderen Projekt oder Workspace.",
    "De sleutel hoort bij een ander project of een andere werkruimte.",
  ],
  "code.permission_denied": [
    "The key lacks a permission at the provider.",
    "Dem Schlüssel fehlt beim Anbieter eine Berechtigung.",
    "De sleutel mist een recht bij de provider.",
  ],
  "code.model_unavailable": [
    "The provider does not offer this model to the key.",
    "Der Anbieter bietet dem Schlüssel dieses Modell nicht an.",
    "De provider biedt dit model niet aan voor de sleutel.",
  ],
  "code.provider_quota_exhausted": [
    "The account at the provider is out of credit or quota.",
    "Guthaben oder Kontingent beim Anbieter sind erschöpft.",
    "Het tegoed of quotum bij de provider is op.",
  ],
  "code.provider_rate_limited": [
    "The provider's rate limit was reached.",
    "Das Ratenlimit des Anbieters ist erreicht.",
    "De snelheidslimiet van de provider is bereikt.",
  ],
  "code.content_filtered": [
    "The provider's filter refused the content.",
    "Der Filter des Anbieters hat den Inhalt abgelehnt.",
    "Het filter van de provider heeft de inhoud geweigerd.",
  ],
  "code.region_unsupported": [
    "The provider does not serve this region.",
    "Der Anbieter bedient diese Region nicht.",
    "De provider bedient deze regio niet.",
  ],
  "code.quota_unknown": [
    "The key's rate limits cannot be read.",
    "Die Limits des Schlüssels lassen sich nicht auslesen.",
    "De limieten van de sleutel zijn niet uit te lezen.",
  ],
  "code.usage_reporting_unavailable": [
    "The provider does not report this key's usage.",
    "Der Anbieter meldet den Verbrauch dieses Schlüssels nicht.",
    "De provider rapporteert het gebruik van deze sleutel niet.",
  ],
});
