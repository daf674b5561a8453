package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/weir-gateway/weir/internal/identity"
	"github.com/weir-gateway/weir/internal/personal"
	"github.com/weir-gateway/weir/internal/record"
	"github.com/weir-gateway/weir/internal/store"
	"github.com/weir-gateway/weir/internal/workspace"
	"github.com/weir-gateway/weir/internal/workspace/file"
)

type personalExportCommand struct {
	Who     string `arg:"" help:"A user's e-mail address, or the id, by which a deleted user is found too."`
	Tenant  string `required:"" placeholder:"SLUG" help:"The person's tenant, by slug or id."`
	EndUser bool   `help:"The person has no account, and this is the name that an application gives in its requests."`
	storeFlags
	fileFlags
}

func (c *personalExportCommand) Run(ctx context.Context, term console) error {
	archive, err := c.openArchive(ctx)
	if err != nil {
		return err
	}
	defer archive.DB.Close()
	if archive.Vault == nil {
		return errNoMasterKey
	}
	tenant, err := findTenant(ctx, archive.DB, &c.Tenant)
	if err != nil {
		return err
	}
	scope := archive.DB.Tenant(tenant.ID, "command_line")
	person, err := c.find(ctx, scope, tenant.ID)
	if err != nil {
		return err
	}
	bucket, err := c.openBucket(c.Data)
	if err != nil {
		return err
	}
	if err := c.catchUp(ctx, archive, term.err); err != nil {
		return err
	}
	service := personal.Service{
		Log:   record.Log{DB: archive.DB, Vault: archive.Vault},
		Files: file.NewStore(&workspace.Service{DB: archive.DB, Vault: archive.Vault}, bucket, nil),
	}
	export, err := service.Export(ctx, scope, person, personal.Reader{OnServer: true})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(term.out)
	return errors.Join(export.Write(ctx, json.NewEncoder(out)), out.Flush())
}

func (c *personalExportCommand) find(ctx context.Context, s store.Scope, tenantID string) (personal.Person, error) {
	if c.EndUser {
		return personal.Person{TenantID: tenantID, EndUser: c.Who}, nil
	}
	u, err := identity.FindUser(ctx, s, tenantID, c.Who)
	if err == nil {
		return personal.Person{TenantID: tenantID, UserID: u.ID, EndUser: u.Email}, nil
	} else if !errors.Is(err, store.ErrNotFound) {
		return personal.Person{}, err
	}
	p, err := personal.FindUser(ctx, s, c.Who)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("%s has no account in %s; name a deleted user by id, and see --end-user", c.Who, c.Tenant)
	}
	return p, err
}
