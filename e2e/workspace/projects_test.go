package workspace

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/weir-gateway/weir/e2e/rig"
	"github.com/weir-gateway/weir/internal/document/sample"
	"github.com/weir-gateway/weir/internal/sim"
	"github.com/weir-gateway/weir/internal/store/storetest"
)

const lease = "Die Mieterin Frau Erika Mustermann (erika.mustermann@example.de) kann kündigen.\nDie Kündigungsfrist beträgt sechs Monate."

// project makes one on the gateway, and returns its path. more holds further members.
func (c client) project(more ...string) string {
	c.t.Helper()
	members := strings.Join(append(more, `"name":"Akte Zaunkönig","gateway_id":"`+c.gatewayID+`"`), ",")
	return "/projects/" + c.do("POST /projects", "{"+members+"}").Expect(http.StatusCreated).ID()
}

func within(project string) string {
	return `"project_id":"` + strings.TrimPrefix(project, "/projects/") + `"`
}

func (c client) search(project, text string) *rig.Response {
	return c.do("POST "+project+"/search", fmt.Sprintf(`{"text":%q}`, text))
}

// awaitEmbedding waits until no file of a project waits, and returns the list of them.
func (c client) awaitEmbedding(project string) (files *rig.Response) {
	c.t.Helper()
	rig.Eventually(c.t, "the embedding to end", func() bool {
		files = c.do("GET " + project + "/files").Expect(http.StatusOK)
		return !strings.Contains(files.Body, `"waiting"`)
	})
	return files
}

// sharedWith takes clients, each followed by a role.
func sharedWith(clientsAndRoles ...any) string {
	var shares []string
	for i := 0; i < len(clientsAndRoles); i += 2 {
		shares = append(shares, fmt.Sprintf(`{"kind":"user","id":%q,"role":%q}`, clientsAndRoles[i].(client).id, clientsAndRoles[i+1]))
	}
	return `{"shares":[` + strings.Join(shares, ",") + `]}`
}

func TestAProtectedProjectAnswersFromAContractWithNamesThatNoProviderSaw(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	ada := s.person("ada")
	project := ada.project(`"level":"pii_required"`, `"instructions":"Antworte knapp."`)
	contract := sample.PDF("Mietvertrag über Geschäftsräume", lease, "Gerichtsstand ist der Ort der Sache.")
	file := ada.upload(project+"/files", "Vertrag.pdf", string(contract)).Expect(http.StatusCreated).Has("pages", 3, "passages", 3).ID()
	ada.awaitEmbedding(project).Has("items.0.embedding.state", "ready")
	ada.search(project, "Welche Frist hat Frau Erika Mustermann?").Has("by_meaning", true, "items.0.page", 2)

	tenant := regexp.MustCompile(`Mieterin Frau (\[[^\]]+\])`)
	s.Sim.Respond(func(call sim.Call) sim.Reply {
		return sim.Reply{Text: append(tenant.FindStringSubmatch(string(call.Body)), "", "")[1] + " hat sechs Monate [1]."}
	})
	answer := ada.answer(ada.begin("Welche Frist gilt?", within(project)))
	answer.Has("text", "Erika Mustermann hat sechs Monate [1].", "sources.0.file_id", file, "sources.0.page", 2)
	ada.do("GET /files/"+file+"/passages/"+answer.Get("sources.0.id").Str).Expect(http.StatusOK, "Erika Mustermann").
		Has("total", 3, "before.0.page", 1, "passage.page", 2, "after.0.page", 3)

	saw := s.providerSaw()
	mustLack(t, "what the provider saw", saw, "Erika", "Mustermann", "example.de")
	if !strings.Contains(saw, "Antworte knapp.") || s.Sim.Calls()[0].Path != "/openai/v1/embeddings" {
		t.Errorf("the provider saw %s", saw)
	}
	rig.Eventually(t, "the embedding in the user's log", func() bool {
		return strings.Contains(s.Admin("GET /logs?user_id="+ada.id).Body, "embedding")
	})
	s.MustNotHold("Mustermann", "Kündigungsfrist", "Zaunkönig", "Vertrag.pdf")
}

func TestAProjectsLevelKeepsItsKnowledgeFromModelsOutside(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	ada := s.person("ada")
	for _, level := range []string{"eu_only", "hosted_only"} {
		project := ada.project(`"level":"`+level+`"`, `"embedding_model":"openai/text-embedding-3-small"`)
		file := ada.upload(project+"/files", "vertrag.txt", lease).Expect(http.StatusCreated).ID()
		if files := ada.awaitEmbedding(project).Has("items.0.embedding.state", "failed"); files.Get("items.0.embedding.failure").Str == "" {
			t.Errorf("no cause is given: %s", files.Body)
		}
		ada.search(project, "Frist").Expect(http.StatusOK, "sechs Monate").Has("by_meaning", false)
		ada.answer(ada.begin("Welche Frist gilt?", within(project))).Has("state", "failed")
		ada.do("POST /chats", question("Lies das", `"gateway_id":"`+s.gatewayID+`"`, `"file_ids":["`+file+`"]`)).Expect(http.StatusBadRequest, "file_ids")
	}
	if saw := s.providerSaw(); saw != "" {
		t.Errorf("the provider saw %s", saw)
	}
}

func TestEmbeddingFollowsTheSettingsAndCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	ada := s.person("ada")
	project := ada.project(`"embedding_model":"none"`)
	ada.upload(project+"/files", "vertrag.txt", lease).Expect(http.StatusCreated)
	ada.search(project, "Frist").Has("by_meaning", false, "items.#", 1)
	if calls := len(s.Sim.Calls()); calls > 0 {
		t.Errorf("keywords alone took %d calls", calls)
	}
	s.Sim.Script(sim.Reply{Status: http.StatusBadRequest, Raw: []byte(`{"error":{"message":"Not today."}}`)})
	ada.do("PATCH "+project, `{"embedding_model":"openai/text-embedding-3-small"}`).Expect(http.StatusOK)
	ada.awaitEmbedding(project).Expect(http.StatusOK, "Not today.")
	ada.do("POST " + project + "/embed").Expect(http.StatusAccepted)
	ada.awaitEmbedding(project).Has("items.0.embedding.state", "ready")

	calls := len(s.Sim.Calls())
	ada.do("PATCH "+project, `{"level":"pii_required"}`).Expect(http.StatusOK)
	if ada.awaitEmbedding(project).Has("items.0.embedding.state", "ready"); len(s.Sim.Calls()) != calls {
		t.Error("the same model was paid twice")
	}
	s.Kill()
	s.Start()
	ada.search(project, "Monate").Has("by_meaning", true)
	s.Sim.Script(sim.Reply{Status: http.StatusBadRequest})
	ada.search(project, "Frist").Has("by_meaning", false, "items.#", 1)
}

func TestEachRoleInAProjectMayDoOnlyItsPart(t *testing.T) {
	t.Parallel()
	s := start(t, rig.Options{})
	owner, editor, viewer, boss := s.person("owner"), s.person("editor"), s.person("viewer"), s.person("boss", `"role":"tenant_admin"`)
	group := s.Admin("POST /tenants/"+s.tenantID+"/groups", `{"name":"few"}`).Expect(http.StatusCreated).ID()
	closed := s.Admin("POST /tenants/"+s.tenantID+"/gateways", `{"slug":"closed","config":{"groups":["`+group+`"]}}`).Expect(http.StatusCreated).ID()
	other := s.Admin("POST /tenants/"+s.tenantID+"/gateways", `{"slug":"other"}`).Expect(http.StatusCreated).ID()
	owner.do("POST /projects", `{"name":"a","gateway_id":"`+closed+`"}`).Expect(http.StatusBadRequest, "gateway_id")

	project := owner.project(`"embedding_model":"none"`)
	sharing := owner.do("PUT "+project+"/shares", sharedWith(editor, "editor", viewer, "viewer")).Expect(http.StatusOK)
	owner.do("PUT "+project+"/shares", sharing.Body).Has("owner.id", owner.id, "shares.#", 2)
	file := "/files/" + editor.upload(project+"/files", "vertrag.txt", lease).Expect(http.StatusCreated).ID()
	for _, c := range []struct {
		route, body           string
		viewer, editor, owner int
	}{
		{"GET " + project, "", 200, 200, 200},
		{"GET " + project + "/files", "", 200, 200, 200},
		{"POST " + project + "/search", `{"text":"Frist"}`, 200, 200, 200},
		{"GET " + file + "/content", "", 200, 200, 200},
		{"GET " + file + "/passages/1", "", 200, 200, 200},
		{"GET " + file + "/passages/2", "", 404, 404, 404},
		{"POST " + project + "/files?name=a.txt", "text", 403, 201, 201},
		{"PATCH " + project, `{"instructions":"Kurz."}`, 403, 200, 200},
		{"PATCH " + project, `{"level":"pii_required"}`, 403, 200, 200},
		{"PATCH " + project, `{"level":"eu_only"}`, 403, 403, 200},
		{"PATCH " + project, `{"level":null}`, 403, 403, 200},
		{"PATCH " + project, `{"gateway_id":"` + other + `"}`, 403, 403, 200},
		{"PATCH " + project, `{"name":"late","revision":1}`, 403, 409, 409},
		{"PUT " + project + "/shares", sharedWith(viewer, "viewer"), 403, 403, 200},
		{"GET " + file + "/content", "", 200, 404, 200}, // the editor has left, and the file stays
		{"DELETE " + file, "", 403, 404, 204},
		{"DELETE " + project, "", 403, 404, 204},
	} {
		boss.do("GET /projects").Has("items.#", 0)
		boss.do(c.route, c.body).Expect(http.StatusNotFound)
		viewer.do(c.route, c.body).Expect(c.viewer)
		editor.do(c.route, c.body).Expect(c.editor)
		owner.do(c.route, c.body).Expect(c.owner)
	}
	s.awaitNoBlobOf(s.tenantID)
	mustLack(t, "the audit trail", s.Admin("GET /audit").Body, "Zaunkönig", "vertrag.txt")
}

func TestAUsersFilesAndProjectsGoWithTheUser(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		s := start(t, rig.Options{Database: database})
		ada, bob, eve := s.person("ada"), s.person("bob"), s.person("eve")
		legal := s.Admin("POST /tenants/"+s.tenantID+"/groups", `{"name":"Legal"}`).ID()
		s.Admin("PUT /groups/" + legal + "/members/" + bob.id).Expect(http.StatusNoContent)
		own, filled, common := ada.project(), ada.project(), ada.project()
		ada.do("PUT "+filled+"/shares", `{"shares":[{"kind":"group","id":"`+legal+`","role":"editor"}]}`).Expect(http.StatusOK)
		ada.do("PUT "+own+"/shares", sharedWith(bob, "editor")).Expect(http.StatusOK)
		ada.do("PUT "+common+"/shares", sharedWith(bob, "owner", eve, "viewer")).Expect(http.StatusOK)
		ada.upload("/files", "notiz.txt", "Notiz").Expect(http.StatusCreated)
		ada.upload(common+"/files", "ada.txt", lease).Expect(http.StatusCreated)
		bob.upload(filled+"/files", "bob.txt", lease).Expect(http.StatusCreated)
		bob.upload(common+"/files", "bob.txt", "Die Frist für Bob").Expect(http.StatusCreated)
		ada.awaitEmbedding(filled)
		ada.awaitEmbedding(common)
		eve.search(common, "Frist").Has("items.#", 2)
		export := ada.do("GET /me/data").Expect(http.StatusOK, "Akte Zaunkönig", "notiz.txt", `"content":"Tm90aXo="`)
		mustLack(t, "the export", export.Body, `"key"`, "bob.txt")

		s.Admin("POST /users/"+ada.id+"/erase").Expect(http.StatusOK).Has("erased.files", 2)
		mustLack(t, "the folder of files", strings.Join(s.blobs(), " "), ada.id)
		bob.do("GET " + own).Expect(http.StatusNotFound)
		bob.do("GET "+filled).Has("owner_id", bob.id)
		bob.search(filled, "Frist").Has("items.0.title", "bob.txt")
		bob.do("GET "+common).Has("owner_id", bob.id, "role", "owner")
		eve.search(common, "Frist").Has("items.#", 1, "items.0.title", "bob.txt")

		s.Admin("DELETE /users/" + bob.id).Expect(http.StatusNoContent)
		eve.do("GET /projects").Has("items.#", 0)
		s.awaitNoBlobOf(s.tenantID)
	})
}
