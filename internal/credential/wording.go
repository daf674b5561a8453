package credential

import "github.com/weir-gateway/weir/internal/provider"

//nolint:misspell // the linter knows only English
var messages = map[string]Message{
	string(Submitted): {"The key has been received.", "Der Schlüssel ist eingegangen.", "De sleutel is ontvangen."},
	string(Quarantined): {
		"The key is being verified, and carries no traffic until it has passed.",
		"Der Schlüssel wird geprüft und erst danach für Anfragen verwendet.",
		"De sleutel wordt geverifieerd en krijgt pas daarna verkeer.",
	},
	string(Verified): {"The key works.", "Der Schlüssel funktioniert.", "De sleutel werkt."},
	string(Degraded): {
		"The key works in part; its capabilities show what has failed.",
		"Der Schlüssel funktioniert teilweise; seine Fähigkeiten zeigen, was fehlgeschlagen ist.",
		"De sleutel werkt gedeeltelijk; bij de mogelijkheden staat wat is mislukt.",
	},
	string(RotationRequired): {
		"The key has expired, or is older than max_age_sec allows. Create a new key at the provider and rotate to it.",
		"Der Schlüssel ist abgelaufen oder älter, als max_age_sec erlaubt. Erstellen Sie beim Anbieter einen neuen und rotieren Sie zu diesem.",
		"De sleutel is verlopen of ouder dan max_age_sec toestaat. Maak bij de provider een nieuwe aan en roteer daarnaar.",
	},
	string(Revoked): {
		"The key has been revoked and its secret destroyed. Delete it at the provider too, and add a new key if you need one.",
		"Der Schlüssel wurde widerrufen und vernichtet. Löschen Sie ihn auch beim Anbieter und fügen Sie bei Bedarf einen neuen hinzu.",
		"De sleutel is ingetrokken en vernietigd. Verwijder hem ook bij de provider en voeg zo nodig een nieuwe toe.",
	},
	inSandbox: {
		"The key is in its sandbox: calls are labelled and capped, and profiles do not use it. Unset sandbox_budget_usd to put it into production once it has passed.",
		"Der Schlüssel ist in der Sandbox: Aufrufe sind gekennzeichnet und begrenzt, Profile nutzen ihn nicht. Entfernen Sie sandbox_budget_usd, um ihn nach bestandener Prüfung produktiv zu schalten.",
		"De sleutel zit in de sandbox: aanroepen zijn gelabeld en begrensd, en profielen gebruiken hem niet. Verwijder sandbox_budget_usd om hem na verificatie in productie te nemen.",
	},
	regressed: {
		"The new key works, but can do less than the active one. Read its regressions, then accept this version, or repair the key and verify again.",
		"Der neue Schlüssel funktioniert, kann aber weniger als der aktive. Lesen Sie die Regressionen und akzeptieren Sie diese Version, oder korrigieren Sie den Schlüssel und prüfen Sie erneut.",
		"De nieuwe sleutel werkt, maar kan minder dan de actieve. Bekijk de regressies en accepteer deze versie, of herstel de sleutel en verifieer opnieuw.",
	},

	string(provider.AuthFailed): {
		"The provider does not accept the key: it is mistyped, expired, disabled or revoked. Create a new key at the provider and rotate to it.",
		"Der Anbieter akzeptiert den Schlüssel nicht: Er ist falsch eingegeben, abgelaufen, deaktiviert oder widerrufen. Erstellen Sie beim Anbieter einen neuen und rotieren Sie zu diesem.",
		"De provider accepteert de sleutel niet: hij is verkeerd overgenomen, verlopen, uitgeschakeld of ingetrokken. Maak bij de provider een nieuwe aan en roteer daarnaar.",
	},
	string(provider.WrongBinding): {
		"The key belongs to another organization, project or workspace. Correct the binding, or create a key in the intended one, and rotate.",
		"Der Schlüssel gehört zu einer anderen Organisation, einem anderen Projekt oder Workspace. Korrigieren Sie die Bindung oder erstellen Sie dort einen Schlüssel, und rotieren Sie.",
		"De sleutel hoort bij een andere organisatie, een ander project of een andere werkruimte. Corrigeer de binding of maak daar een sleutel aan, en roteer.",
	},
	string(provider.PermissionDenied): {
		"The key lacks a permission. Have the account's administrator grant it this model and endpoint, and allow this gateway's address; then verify again.",
		"Dem Schlüssel fehlt eine Berechtigung. Lassen Sie dieses Modell, diesen Endpunkt und die Adresse dieses Gateways freigeben und prüfen Sie erneut.",
		"De sleutel mist een machtiging. Laat de beheerder dit model, dit eindpunt en het adres van deze gateway toestaan en verifieer opnieuw.",
	},
	string(provider.ModelUnavailable): {
		"A model or deployment does not exist for this key. Check its spelling, enable it at the provider, or take it out of the credential and its profiles.",
		"Ein Modell oder Deployment ist für diesen Schlüssel nicht vorhanden. Prüfen Sie die Schreibweise, schalten Sie es beim Anbieter frei oder entfernen Sie es aus Zugangsdaten und Profilen.",
		"Een model of implementatie bestaat niet voor deze sleutel. Controleer de spelling, schakel het in bij de provider of haal het uit de inloggegevens en profielen.",
	},
	string(provider.QuotaExhausted): {
		"The account's credit or quota is used up. Add credit or raise the spending limit at the provider; the key recovers by itself after that.",
		"Guthaben oder Kontingent des Kontos sind aufgebraucht. Laden Sie Guthaben auf oder erhöhen Sie das Ausgabenlimit beim Anbieter; danach erholt sich der Schlüssel von selbst.",
		"Het tegoed of quotum van het account is op. Vul het tegoed aan of verhoog de bestedingslimiet bij de provider; daarna herstelt de sleutel vanzelf.",
	},
	string(provider.RateLimited): {
		"The provider is throttling the key, and Weir will try again. If this lasts, ask the provider for a higher rate limit.",
		"Der Anbieter drosselt den Schlüssel; Weir versucht es erneut. Hält das an, beantragen Sie beim Anbieter ein höheres Limit.",
		"De provider remt de sleutel af; Weir probeert het opnieuw. Vraag de provider om een hogere limiet als dit aanhoudt.",
	},
	string(provider.ContextTooLong): {
		"The model refused even a short prompt as too long. Raise the context length of its server or deployment.",
		"Das Modell hat selbst eine kurze Eingabe als zu lang abgelehnt. Erhöhen Sie die Kontextlänge des Servers oder Deployments.",
		"Het model weigerde zelfs een korte prompt als te lang. Verhoog de contextlengte van de server of implementatie.",
	},
	string(provider.ContentFiltered): {
		"The provider's content filter blocked a harmless probe. Review the filter of this account or deployment, and verify again.",
		"Der Inhaltsfilter des Anbieters hat eine harmlose Probe blockiert. Überprüfen Sie den Filter des Kontos oder Deployments und prüfen Sie erneut.",
		"Het inhoudsfilter van de provider blokkeerde een onschuldige test. Bekijk het filter van dit account of deze implementatie en verifieer opnieuw.",
	},
	string(provider.RegionUnsupported): {
		"The provider does not serve this key at this address or from this country. Rotate with the base_url and region of the key's project.",
		"Der Anbieter bedient den Schlüssel nicht unter dieser Adresse oder aus diesem Land. Rotieren Sie mit base_url und Region des zugehörigen Projekts.",
		"De provider bedient de sleutel niet op dit adres of vanuit dit land. Roteer met de base_url en regio van het bijbehorende project.",
	},
	string(provider.InvalidRequest): {
		"The model does not accept this kind of request. Choose a model that has the feature, check api_version, or take the feature out.",
		"Das Modell nimmt diese Art von Anfrage nicht an. Wählen Sie ein Modell mit dieser Funktion, prüfen Sie api_version oder entfernen Sie die Funktion.",
		"Het model accepteert dit soort verzoek niet. Kies een model met deze functie, controleer api_version of haal de functie weg.",
	},
	string(provider.Unavailable): {
		"The provider could not be reached or gave no sound answer, and Weir will try again. If this lasts, check base_url and the provider's status page.",
		"Der Anbieter war nicht erreichbar oder antwortete fehlerhaft; Weir versucht es erneut. Hält das an, prüfen Sie base_url und die Statusseite des Anbieters.",
		"De provider was onbereikbaar of gaf geen bruikbaar antwoord; Weir probeert het opnieuw. Controleer base_url en de statuspagina van de provider als dit aanhoudt.",
	},
	string(QuotaUnknown): {
		"Its rate limits cannot be read. Declare them in quota, or add an admin_secret.",
		"Seine Limits lassen sich nicht auslesen. Geben Sie sie in quota an oder hinterlegen Sie ein admin_secret.",
		"De limieten zijn niet uit te lezen. Geef ze op in quota of voeg een admin_secret toe.",
	},
	string(UsageUnavailable): {
		"Its usage cannot be reconciled with the provider's report, so Weir's own count stands. Add an admin key (admin_secret) where the provider has one, and make sure that a proxy passes usage on.",
		"Der Verbrauch lässt sich nicht mit dem Bericht des Anbieters abgleichen; es gilt Weirs eigene Zählung. Hinterlegen Sie, wo möglich, einen Admin-Schlüssel (admin_secret) und achten Sie darauf, dass ein Proxy die Verbrauchsdaten weitergibt.",
		"Het gebruik is niet af te stemmen met het rapport van de provider, dus Weirs eigen telling geldt. Voeg waar mogelijk een beheerderssleutel (admin_secret) toe en zorg dat een proxy de gebruiksgegevens doorgeeft.",
	},

	string(provider.UnusualKey): {
		"The key does not begin as this provider's keys do. Check that you pasted all of it.",
		"Der Schlüssel beginnt anders als bei diesem Anbieter üblich. Prüfen Sie, ob er vollständig eingefügt wurde.",
		"De sleutel begint anders dan bij deze provider gebruikelijk is. Controleer of u hem volledig hebt geplakt.",
	},
	string(provider.ForeignKey): {
		"The key looks like another provider's. Check the provider, unless base_url is a proxy that takes it.",
		"Der Schlüssel sieht aus wie der eines anderen Anbieters. Prüfen Sie den Anbieter, sofern base_url kein Proxy ist, der ihn annimmt.",
		"De sleutel lijkt van een andere provider te zijn. Controleer de provider, tenzij base_url een proxy is die hem accepteert.",
	},
	string(provider.UnrestrictedKey): {
		"This is a standard key with no known restrictions; unrestricted keys are unsafe, and Google refuses them. Replace it with an auth key from AI Studio, or restrict it to the Gemini API and say so in binding.restrictions.",
		"Dies ist ein Standardschlüssel ohne bekannte Einschränkungen; solche Schlüssel sind unsicher, und Google lehnt sie ab. Ersetzen Sie ihn durch einen Auth-Schlüssel aus AI Studio oder beschränken Sie ihn auf die Gemini API und vermerken Sie das in binding.restrictions.",
		"Dit is een standaardsleutel zonder bekende beperkingen; zulke sleutels zijn onveilig en Google weigert ze. Vervang hem door een auth-sleutel uit AI Studio, of beperk hem tot de Gemini API en vermeld dat in binding.restrictions.",
	},
	string(provider.UnusualEndpoint): {
		"The endpoint is not an Azure resource's, such as https://my-resource.openai.azure.com. Check it, unless it is a proxy.",
		"Der Endpunkt ist keine Azure-Ressource wie https://my-resource.openai.azure.com. Prüfen Sie ihn, sofern er kein Proxy ist.",
		"Het eindpunt is geen Azure-resource zoals https://my-resource.openai.azure.com. Controleer het, tenzij het een proxy is.",
	},
	string(provider.ZoneOverruled): {
		"The address, region or deployment type contradicts the declared zone, which is therefore ignored. For the EU, use the provider's EU endpoint or region.",
		"Adresse, Region oder Deployment-Typ widersprechen der angegebenen Zone; sie wird daher ignoriert. Verwenden Sie für die EU den EU-Endpunkt oder eine EU-Region des Anbieters.",
		"Het adres, de regio of het implementatietype spreekt de opgegeven zone tegen; die wordt daarom genegeerd. Gebruik voor de EU het EU-eindpunt of een EU-regio van de provider.",
	},
	string(addressBarred): {
		"The base_url leads to a private address, or lacks https. Rotate to a public one, or have the operator permit it with --allow-upstream.",
		"Die base_url führt zu einer privaten Adresse oder nutzt kein https. Rotieren Sie zu einer öffentlichen oder lassen Sie sie vom Betreiber mit --allow-upstream freigeben.",
		"De base_url leidt naar een privéadres of gebruikt geen https. Roteer naar een openbaar adres of laat de beheerder het toestaan met --allow-upstream.",
	},
	string(adminRefused): {
		"The provider refused the admin key a report. Rotate with an admin key of the same organization that may read usage and limits.",
		"Der Anbieter hat dem Admin-Schlüssel einen Bericht verweigert. Rotieren Sie mit einem Admin-Schlüssel derselben Organisation, der Verbrauch und Limits lesen darf.",
		"De provider weigerde de beheerderssleutel een rapport. Roteer met een beheerderssleutel van dezelfde organisatie die gebruik en limieten mag lezen.",
	},
	string(budgetSpent): {
		"This month's probe budget did not cover every probe. Raise probe_budget_usd, or list fewer models and features.",
		"Das Prüfbudget dieses Monats reichte nicht für alle Proben. Erhöhen Sie probe_budget_usd oder nennen Sie weniger Modelle und Funktionen.",
		"Het testbudget van deze maand dekte niet alle tests. Verhoog probe_budget_usd of geef minder modellen en functies op.",
	},
	string(expiresSoon): {
		"The key will soon expire, or be older than max_age_sec allows. Rotate it before rotate_by, when it stops carrying traffic.",
		"Der Schlüssel läuft bald ab oder ist bald älter, als max_age_sec erlaubt. Rotieren Sie ihn vor rotate_by; danach wird er nicht mehr verwendet.",
		"De sleutel verloopt binnenkort of is dan ouder dan max_age_sec toestaat. Roteer hem vóór rotate_by; daarna krijgt hij geen verkeer meer.",
	},
	string(modelUnlisted): {
		"The provider's list lacks one of the models. Check its spelling, or consent to probes with probe_budget_usd to be sure.",
		"In der Liste des Anbieters fehlt eines der Modelle. Prüfen Sie die Schreibweise oder erlauben Sie Proben mit probe_budget_usd.",
		"In de lijst van de provider ontbreekt een van de modellen. Controleer de spelling of sta tests toe met probe_budget_usd.",
	},
	string(nothingAtURL): {
		"There is no list of models at base_url, and no probe has succeeded, so calls may fail. Check the address: most end in the API's version, such as /v1.",
		"Unter base_url gibt es keine Modellliste, und keine Probe ist gelungen; Aufrufe können daher scheitern. Prüfen Sie die Adresse: Die meisten enden mit der API-Version, etwa /v1.",
		"Op base_url staat geen lijst met modellen en geen test is geslaagd, dus aanroepen kunnen mislukken. Controleer het adres: de meeste eindigen op de API-versie, zoals /v1.",
	},
	string(otherRegion): {
		"The provider answers from another region than binding.region. Rotate with the right region, since the zone rests on it.",
		"Der Anbieter antwortet aus einer anderen Region als binding.region. Rotieren Sie mit der richtigen Region, denn die Zone beruht darauf.",
		"De provider antwoordt vanuit een andere regio dan binding.region. Roteer met de juiste regio, want de zone berust daarop.",
	},
	string(otherType): {
		"Azure gives the deployment another type than binding.deployment_type, and the zone follows Azure. For the EU, deploy the model as DataZoneStandard or Standard.",
		"Azure nennt für das Deployment einen anderen Typ als binding.deployment_type; die Zone richtet sich nach Azure. Stellen Sie das Modell für die EU als DataZoneStandard oder Standard bereit.",
		"Azure geeft de implementatie een ander type dan binding.deployment_type; de zone volgt Azure. Implementeer het model voor de EU als DataZoneStandard of Standard.",
	},
	string(otherModel): {
		"A deployment runs another model or version than its name or price_as says, so its prices and probes may be wrong. Put the model that resource shows into price_as.",
		"Ein Deployment nutzt ein anderes Modell oder eine andere Version, als sein Name oder price_as angibt; Preise und Proben können daher falsch sein. Tragen Sie das Modell aus resource in price_as ein.",
		"Een implementatie draait een ander model of een andere versie dan de naam of price_as aangeeft, dus prijzen en tests kunnen onjuist zijn. Zet het model uit resource in price_as.",
	},
	string(modelUnnamed): {
		"No model is listed for one of the features, so that cannot be verified. Add one to models; if its name does not tell what it is for, say so in price_as.",
		"Für eine der Funktionen ist kein Modell angegeben; sie lässt sich daher nicht prüfen. Ergänzen Sie eines in models und, falls der Name seinen Zweck nicht verrät, in price_as.",
		"Voor een van de functies is geen model opgegeven, dus die is niet te verifiëren. Voeg er een toe aan models en, als de naam het doel niet verraadt, aan price_as.",
	},
	string(quotaLow): {
		"At the last check, less than a tenth of a rate limit was left. Ask the provider for a higher limit, or add a fallback.",
		"Bei der letzten Prüfung war weniger als ein Zehntel eines Limits übrig. Beantragen Sie beim Anbieter ein höheres Limit oder richten Sie einen Fallback ein.",
		"Bij de laatste controle was minder dan een tiende van een limiet over. Vraag de provider om een hogere limiet of voeg een fallback toe.",
	},
	noEndpoint: {
		"The server does not have this endpoint. Check base_url and api_version, or take the endpoint out of the credential's features and its profiles.",
		"Der Server hat diesen Endpunkt nicht. Prüfen Sie base_url und api_version oder entfernen Sie den Endpunkt aus Funktionen und Profilen.",
		"De server heeft dit eindpunt niet. Controleer base_url en api_version of haal het eindpunt uit de functies en profielen.",
	},

	lossOf + "capability": {
		"The new key has not shown this capability. Grant it at the provider and verify again, or accept that calls which need it will fail.",
		"Der neue Schlüssel hat diese Fähigkeit nicht nachgewiesen. Geben Sie sie beim Anbieter frei und prüfen Sie erneut, oder nehmen Sie hin, dass entsprechende Aufrufe scheitern.",
		"De nieuwe sleutel heeft deze mogelijkheid niet aangetoond. Sta haar toe bij de provider en verifieer opnieuw, of accepteer dat aanroepen die haar nodig hebben mislukken.",
	},
	lossOf + "confidence": {
		"Less is proved of the new key, so profiles with min_confidence may refuse it. Raise probe_budget_usd, or rotate with an admin_secret.",
		"Über den neuen Schlüssel ist weniger belegt; Profile mit min_confidence lehnen ihn womöglich ab. Erhöhen Sie probe_budget_usd oder rotieren Sie mit einem admin_secret.",
		"Van de nieuwe sleutel is minder bewezen, dus profielen met min_confidence kunnen hem weigeren. Verhoog probe_budget_usd of roteer met een admin_secret.",
	},
	lossOf + "usage_mode": {
		"The new key's usage is harder to reconcile with the provider's bill. Rotate with an admin_secret, and make sure that a proxy passes usage on.",
		"Der Verbrauch des neuen Schlüssels lässt sich schlechter mit der Rechnung abgleichen. Rotieren Sie mit einem admin_secret und achten Sie darauf, dass ein Proxy die Verbrauchsdaten weitergibt.",
		"Het gebruik van de nieuwe sleutel is slechter af te stemmen met de factuur. Roteer met een admin_secret en zorg dat een proxy de gebruiksgegevens doorgeeft.",
	},
	lossOf + "quota_source": {
		"Less is known of the new key's rate limits. Rotate with an admin_secret, or declare them in quota.",
		"Über die Limits des neuen Schlüssels ist weniger bekannt. Rotieren Sie mit einem admin_secret oder geben Sie sie in quota an.",
		"Over de limieten van de nieuwe sleutel is minder bekend. Roteer met een admin_secret of geef ze op in quota.",
	},
	lossOf + "quota": {
		"The new key has a lower rate limit. Raise the limit of its project or workspace, and verify again.",
		"Der neue Schlüssel hat ein niedrigeres Limit. Erhöhen Sie das Limit seines Projekts oder Workspace und prüfen Sie erneut.",
		"De nieuwe sleutel heeft een lagere limiet. Verhoog de limiet van het project of de werkruimte en verifieer opnieuw.",
	},
	lossOf + "account": {
		"The new key belongs to another project, workspace or address than callers' files and batches. Let running batches end and their results be fetched before you accept: one that Weir cannot read is charged its whole hold.",
		"Der neue Schlüssel gehört zu einem anderen Projekt, Workspace oder einer anderen Adresse als die Dateien und Batches der Aufrufer. Akzeptieren Sie erst, wenn laufende Batches beendet und ihre Ergebnisse abgeholt sind: Für einen, den Weir nicht lesen kann, wird der ganze reservierte Betrag berechnet.",
		"De nieuwe sleutel hoort bij een ander project, een andere werkruimte of een ander adres dan de bestanden en batches van aanroepers. Accepteer pas als lopende batches klaar zijn en hun resultaten zijn opgehaald: voor een batch die Weir niet kan lezen, wordt het hele gereserveerde bedrag berekend.",
	},
	lossOf + "zone": {
		"The new key is not known to be served in the EU, so a gateway that requires the EU will refuse it. Rotate with the provider's EU endpoint, region or deployment type, or declare the zone of a new address.",
		"Es ist nicht belegt, dass der neue Schlüssel in der EU bedient wird; ein Gateway, das die EU verlangt, lehnt ihn ab. Rotieren Sie mit dem EU-Endpunkt, einer EU-Region oder einem passenden Deployment-Typ, oder geben Sie die Zone einer neuen Adresse an.",
		"Het staat niet vast dat de nieuwe sleutel in de EU wordt bediend, dus een gateway die de EU eist weigert hem. Roteer met het EU-eindpunt, een EU-regio of een passend implementatietype, of geef de zone van een nieuw adres op.",
	},
}

type hint struct {
	provider string
	outcome  Outcome
}

// hints follow an outcome's message at one provider.
var hints = map[hint]Message{
	{provider.OpenAI, provider.PermissionDenied}: {
		"A key's scopes cannot grant more than its role in the project.",
		"Die Scopes eines Schlüssels gewähren nie mehr als seine Rolle im Projekt.",
		"De scopes van een sleutel geven nooit meer dan zijn rol in het project.",
	},
	{provider.Anthropic, provider.WrongBinding}: {
		"A key that spans workspaces needs binding.workspace.",
		"Ein Schlüssel für mehrere Workspaces braucht binding.workspace.",
		"Een sleutel voor meerdere werkruimten heeft binding.workspace nodig.",
	},
	{provider.Gemini, provider.PermissionDenied}: {
		"Keep the key restricted: enable the Gemini API in its project, or create an auth key in AI Studio.",
		"Lassen Sie den Schlüssel eingeschränkt: Aktivieren Sie die Gemini API im Projekt oder erstellen Sie einen Auth-Schlüssel in AI Studio.",
		"Houd de sleutel beperkt: schakel de Gemini API in het project in of maak een auth-sleutel in AI Studio.",
	},
	{provider.Azure, provider.AuthFailed}: {
		"Azure says the same of a good key at another resource, so check the endpoint first.",
		"Azure meldet dasselbe bei einem gültigen Schlüssel einer anderen Ressource; prüfen Sie zuerst den Endpunkt.",
		"Azure meldt hetzelfde bij een geldige sleutel van een andere resource; controleer eerst het eindpunt.",
	},
	{provider.Azure, provider.ModelUnavailable}: {
		"Use the deployment's name, not the model's; a new deployment takes five minutes to appear.",
		"Verwenden Sie den Namen des Deployments, nicht des Modells; ein neues erscheint nach fünf Minuten.",
		"Gebruik de naam van de implementatie, niet van het model; een nieuwe verschijnt na vijf minuten.",
	},
	{provider.Bedrock, provider.ModelUnavailable}: {
		"Many models need an inference profile's id, such as one that starts with eu.",
		"Viele Modelle brauchen die ID eines Inferenzprofils, etwa mit eu. am Anfang.",
		"Veel modellen vereisen de id van een inferentieprofiel, bijvoorbeeld met eu. ervoor.",
	},
}
