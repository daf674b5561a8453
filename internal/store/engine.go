package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// An engine lists all that differs between the databases. Queries are written once, with "?".
type engine struct {
	name         string            // marks the migrations that are its alone
	types        *strings.Replacer // of the migrations' column types
	insertGroup  string            // starts an insert of several rows
	numbered     bool              // placeholders are $1, $2, …
	onConflict   string            // starts an upsert's assignments; {keys} names the unique columns
	useIndex     string            // follows a table, and names an {index}; PostgreSQL goes by its statistics
	scrub        string            // rids the engine's own log of what was deleted
	lock, unlock string            // keep other nodes out during migration

	// idIndex names the index for a list of ids, for which MariaDB would walk all of the tenant's rows.
	idIndex func(table string) string
}

var (
	sqliteEngine = &engine{
		name:        "sqlite",
		types:       strings.NewReplacer("{id}", "TEXT", "{name}", "TEXT", "{json}", "TEXT", "{bytes}", "BLOB", "{options}", ""),
		insertGroup: "INSERT OR FAIL", // or SQLite copies every page that it touches, to undo this statement alone
		onConflict:  "ON CONFLICT ({keys}) DO UPDATE SET",
		useIndex:    " INDEXED BY {index}",
		scrub:       "PRAGMA wal_checkpoint(TRUNCATE)",
	}
	mysqlEngine = &engine{
		name: "mysql",
		types: strings.NewReplacer("{id}", "VARCHAR(64)", "{name}", "VARCHAR(255)", "{json}", "LONGTEXT", "{bytes}", "LONGBLOB",
			"{options}", "ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin"),
		insertGroup: "INSERT",
		onConflict:  "ON DUPLICATE KEY UPDATE",
		useIndex:    " FORCE INDEX ({index})",
		idIndex:     mysqlIDIndex,
		lock:        "SELECT GET_LOCK(CONCAT('weir.', MD5(DATABASE())), 86400)",
		unlock:      "SELECT RELEASE_LOCK(CONCAT('weir.', MD5(DATABASE())))",
	}
	postgresEngine = &engine{
		name:        "postgres",
		types:       strings.NewReplacer("{id}", `TEXT COLLATE "C"`, "{name}", `TEXT COLLATE "C"`, "{json}", "TEXT", "{bytes}", "BYTEA", "{options}", ""),
		insertGroup: "INSERT",
		numbered:    true,
		onConflict:  "ON CONFLICT ({keys}) DO UPDATE SET",
		lock:        "SELECT pg_advisory_lock(2003134834)",
		unlock:      "SELECT pg_advisory_unlock(2003134834)",
	}
)

func (e *engine) rebind(query string) string {
	if !e.numbered {
		return query
	}
	parts := strings.Split(query, "?")
	for i := range len(parts) - 1 {
		parts[i] += "$" + strconv.Itoa(i+1)
	}
	return strings.Join(parts, "")
}

func (e *engine) hint(q Query) string {
	index := q.Where.index
	if index == "" && q.Where.byIDs && e.idIndex != nil {
		index = e.idIndex(q.From)
	}
	if index == "" {
		return ""
	}
	return strings.Replace(e.useIndex, "{index}", index, 1)
}

func mysqlIDIndex(table string) string {
	if table == "objects" { // whose primary key gives the order of its lists
		return "objects_by_id"
	}
	return "PRIMARY"
}

// SQLiteName is that of the embedded database's file in the data folder.
const SQLiteName = "weir.db"

// SQLiteURL returns the driver's address of the embedded database in dir.
func SQLiteURL(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, SQLiteName))
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String() + "?_pragma=busy_timeout(10000)", err
}

// openSQLite uses one writing connection, so that writers queue here and not on the file's lock.
func openSQLite(dir string) (*DB, error) {
	file, err := SQLiteURL(dir)
	if err != nil {
		return nil, err
	}
	// Commits are synced because the journal is deleted behind them. Large pages suit payloads.
	writer, err := sql.Open("sqlite", file+"&_txlock=immediate&_pragma=synchronous(full)&_pragma=foreign_keys(on)&_pragma=secure_delete(on)&_pragma=temp_store(memory)&_pragma=journal_size_limit(67108864)")
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	if _, err := writer.Exec("PRAGMA page_size=16384; PRAGMA auto_vacuum=incremental; PRAGMA journal_mode=wal"); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader, err := sql.Open("sqlite", file+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(8)
	return &DB{engine: sqliteEngine, reader: reader, writer: writer}, nil
}

func openServer(address string) (*DB, error) {
	u, err := url.Parse(address)
	if err != nil { // its text would quote the password
		return nil, errors.New("the database URL is malformed; percent-encode special characters in the password")
	}
	db := new(DB)
	switch u.Scheme {
	case "mysql", "mariadb":
		config, err := mysql.ParseDSN(u.EscapedPath() + "?" + u.RawQuery)
		if err != nil {
			return nil, fmt.Errorf("the database URL must end in the database's name: %w", err)
		}
		config.Net, config.Addr, config.User = "tcp", u.Host, u.User.Username()
		config.Passwd, _ = u.User.Password()
		if u.Port() == "" {
			config.Addr = net.JoinHostPort(u.Hostname(), "3306")
		}
		config.ClientFoundRows = true // count matched rows, as the other engines do
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, err
		}
		db.engine, db.writer = mysqlEngine, sql.OpenDB(connector)
	case "postgres", "postgresql":
		config, err := pgx.ParseConfig(address)
		if err != nil {
			return nil, err
		}
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // plans for each call's own values, since tenants differ in size
		db.engine, db.writer = postgresEngine, stdlib.OpenDB(*config)
	default:
		return nil, errors.New("the database URL must start with mysql:// or postgres://; leave it out for SQLite")
	}
	db.writer.SetMaxOpenConns(16)
	db.writer.SetMaxIdleConns(16)
	db.reader = db.writer
	return db, nil
}

// isDuplicate reports whether err is the violation of a unique index.
func isDuplicate(err error) bool {
	lite, my, pg := codes(err)
	return lite == sqlitelib.SQLITE_CONSTRAINT_UNIQUE || lite == sqlitelib.SQLITE_CONSTRAINT_PRIMARYKEY || my == 1062 || pg == "23505"
}

// IsRefusal reports whether the database refused the data itself, so that trying again is futile.
func IsRefusal(err error) bool {
	lite, _, state := codes(err)
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		state = string(e.SQLState[:])
	}
	// SQLSTATE classes 22 and 23 are data exceptions and violated constraints.
	return slices.Contains([]int{sqlitelib.SQLITE_CONSTRAINT, sqlitelib.SQLITE_TOOBIG}, lite&0xff) ||
		strings.HasPrefix(state, "22") || strings.HasPrefix(state, "23")
}

// isAlreadyThere recognises a repeated schema change on MySQL, which cannot roll one back.
func isAlreadyThere(err error) bool {
	_, my, _ := codes(err)
	return my == 1050 || my == 1060 || my == 1061 || my == 1091
}

func codes(err error) (lite int, my uint16, pg string) {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		lite = e.Code()
	}
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		my = e.Number
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		pg = e.Code
	}
	return lite, my, pg
}
