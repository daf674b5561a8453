-- Entries up to this one are indexed only by their end user's own spelling, and not also in lower case.
CREATE TABLE log_unfolded (
  last_id {id} PRIMARY KEY
) {options};
INSERT INTO log_unfolded (last_id) SELECT last_id FROM log_blocks ORDER BY last_id DESC LIMIT 1;
