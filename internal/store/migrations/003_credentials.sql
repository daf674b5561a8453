-- The evidence behind each version's verdict. It is neither audited nor read by requests.
CREATE TABLE credential_reports (
  id        {id} PRIMARY KEY,
  tenant_id {id} NOT NULL,
  doc       {json} NOT NULL
) {options};
CREATE INDEX credential_reports_by_tenant ON credential_reports (tenant_id);
