package io.freshet.connectors.postgres;

import com.google.common.collect.Lists;
import io.freshet.connectors.cdc.Database;
import io.freshet.connectors.cdc.Log;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.capture.UpstreamTable;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL database, with one replication slot and one publication for the source. */
final class PostgresDatabase implements Database {
    private static final int OLDEST_VERSION = 130_000;
    private static final int LOCK_TRIES = 10;
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    private final PostgresSettings settings;
    private final Map<String, String> pinned = new HashMap<>();

    @FunctionalInterface
    private interface Work<T> {
        T with(Session session) throws SQLException;
    }

    PostgresDatabase(PostgresSettings settings) {
        this.settings = settings;
    }

    private <T> T attempt(String what, Work<T> work) {
        try (Session session = settings.connect()) {
            return work.with(session);
        } catch (SQLException e) {
            throw settings.failure(what, e);
        }
    }

    @Override
    public Optional<String> claim() {
        return Optional.of("replication slot " + settings.slot() + " of " + settings.server());
    }

    @Override
    public String start() {
        return attempt("set up replication", session -> {
            checkServer(session);
            Slot slot = new Slot(session, settings);
            boolean adopted = slot.isAdoptable();
            boolean published = publish(session);
            try {
                // Decoding fails on any change that is older than the publication.
                if (adopted && published) {
                    slot.drop();
                }
                String position = new WalPosition(slot.reserve().asString(), Map.of()).text();
                pinned.put(PostgresSettings.SLOT, settings.slot());
                pinned.put(PostgresSettings.PUBLICATION, settings.publication());
                pinned.put(
                        PostgresSettings.DROP_SLOT,
                        settings.flag(PostgresSettings.DROP_SLOT)
                                .orElse(!adopted)
                                .toString());
                pinned.put(
                        PostgresSettings.DROP_PUBLICATION,
                        settings.flag(PostgresSettings.DROP_PUBLICATION)
                                .orElse(published)
                                .toString());
                return position;
            } catch (SQLException e) {
                if (published) {
                    session.execute("DROP PUBLICATION " + publication());
                }
                throw e;
            }
        });
    }

    private void checkServer(Session session) throws SQLException {
        List<String> facts = session.row("""
                SELECT current_setting('server_version_num'), current_setting('wal_level'), pg_is_in_recovery(),
                  current_setting('max_wal_senders'), quote_ident(current_user),
                  rolreplication OR rolsuper OR EXISTS (
                    SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'member'))
                FROM pg_roles WHERE rolname = current_user""").orElseThrow();
        require(Integer.parseInt(facts.get(0)) >= OLDEST_VERSION, "it is older than version 13");
        require(
                facts.get(1).equals("logical"),
                "its wal_level is " + facts.get(1) + "; run ALTER SYSTEM SET wal_level = logical, and restart it");
        require(facts.get(2).equals("f"), "it is a standby; connect to the primary");
        require(
                !facts.get(3).equals("0"),
                "its max_wal_senders is 0; run ALTER SYSTEM SET max_wal_senders = 10, and restart it");
        require(
                facts.get(5).equals("t"),
                "the user may not replicate; run ALTER ROLE " + facts.get(4) + " REPLICATION");
    }

    private void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, "cannot follow " + settings.server() + ", as " + otherwise);
        }
    }

    private String publication() {
        return Session.quote(settings.publication());
    }

    /** Makes sure of the publication, and says whether it had to be created. */
    private boolean publish(Session session) throws SQLException {
        List<String> complete = session.column(
                "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate FROM pg_publication WHERE pubname = ?",
                settings.publication());
        if (!complete.isEmpty()) {
            require(
                    complete.get(0).equals("t"),
                    "the publication leaves some changes out; run ALTER PUBLICATION %s SET (publish = 'insert, update, delete, truncate')"
                            .formatted(publication()));
            return false;
        }
        require(
                settings.flag(PostgresSettings.CREATE_PUBLICATION).orElse(true),
                "it has no publication " + publication() + ", and " + PostgresSettings.CREATE_PUBLICATION
                        + " is false");
        List<String> right = session.row(
                        "SELECT has_database_privilege(current_database(), 'CREATE'), format('%I TO %I', current_database(), current_user)")
                .orElseThrow();
        require(
                right.get(0).equals("t"),
                "the user may not create a publication; run GRANT CREATE ON DATABASE " + right.get(1)
                        + ", or name an existing one in publication.name");
        session.execute("CREATE PUBLICATION " + publication() + " WITH (publish_via_partition_root = true)");
        return true;
    }

    @Override
    public Map<String, String> pinnedOptions() {
        return Map.copyOf(pinned);
    }

    @Override
    public UpstreamTable describe(String name) {
        return attempt("look up table " + name, session -> {
            checkServer(session);
            String oid = find(session, name);
            UpstreamTable table = new PostgresCatalog(session).table(oid).orElseThrow();
            checkTable(session, table);
            return table;
        });
    }

    /** A name is taken as it is written, or else as PostgreSQL would read it. An OID serves too. */
    private String find(Session session, String name) throws SQLException {
        List<List<String>> tables = session.rows("""
                SELECT c.oid, nspname || '.' || relname, format('%I.%I', nspname, relname),
                  format('"%s"."%s"', nspname, relname), nspname || '."' || relname || '"'
                FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE relkind IN ('r', 'p') AND nspname NOT IN ('pg_catalog', 'information_schema')""");
        String qualified = settings.schema() + "." + name;
        return Stream.of(name, qualified, name.toLowerCase(Locale.ROOT), qualified.toLowerCase(Locale.ROOT))
                .flatMap(spelling -> tables.stream().filter(table -> table.contains(spelling)))
                .map(table -> table.get(0))
                .findFirst()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.NOT_FOUND,
                        "table \"%s\" does not exist in %s%s"
                                .formatted(
                                        name,
                                        settings.server(),
                                        Spelling.hint(
                                                name.contains(".") ? name : qualified,
                                                Lists.transform(tables, table -> table.get(1))))));
    }

    /** Publishing a table that has no replica identity would make the application's own updates fail. */
    private void checkTable(Session session, UpstreamTable table) throws SQLException {
        String name = table.name();
        require(!table.key().isEmpty(), "table " + name + " has no primary key");
        require(
                table.columnNames().containsAll(table.key()),
                "the primary key of table " + name + " has a generated column");
        List<String> facts = session.row("""
                SELECT relpersistence = 'p', has_table_privilege(c.oid, 'SELECT'), NOT row_security_active(c.oid), indimmediate,
                  relreplident IN ('d', 'f') OR indisreplident, quote_ident(current_user),
                  relreplident = 'f' AND current_setting('server_version_num')::int >= 180000
                    AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '')
                FROM pg_class c JOIN pg_index ON indrelid = c.oid AND indisprimary WHERE c.oid = ?""", table.identity()).orElseThrow();
        require(
                facts.get(0).equals("t"),
                "table %s is not logged; run ALTER TABLE %s SET LOGGED".formatted(name, name));
        require(
                facts.get(1).equals("t"),
                "the user may not read the table; run GRANT SELECT ON %s TO %s".formatted(name, facts.get(5)));
        require(
                facts.get(2).equals("t"),
                "row security hides rows of %s; run ALTER ROLE %s BYPASSRLS".formatted(name, facts.get(5)));
        require(facts.get(3).equals("t"), "the primary key of table " + name + " is DEFERRABLE");
        require(
                facts.get(4).equals("t"),
                "the log lacks the primary key of %s; run ALTER TABLE %s REPLICA IDENTITY DEFAULT"
                        .formatted(name, name));
        require(
                facts.get(6).equals("f"),
                "once published, a table with a generated column and REPLICA IDENTITY FULL cannot be updated; run ALTER TABLE %s REPLICA IDENTITY DEFAULT"
                        .formatted(name));
    }

    /** The lock waits for the transactions that have written the table unpublished, so that a copy shows their rows. */
    @Override
    public void admit(UpstreamTable table) {
        attempt("add table " + table.name() + " to publication " + settings.publication(), session -> {
            publish(session);
            if (published(session, settings).contains(table.identity())) {
                return table;
            }
            require(
                    session.value(
                                    "SELECT relkind <> 'p' OR pubviaroot FROM pg_class c, pg_publication WHERE c.oid = ? AND pubname = ?",
                                    table.identity(),
                                    settings.publication())
                            .equals("t"),
                    "the publication gives the changes of table %s under its partitions' names; run ALTER PUBLICATION %s SET (publish_via_partition_root = true)"
                            .formatted(table.name(), publication()));
            List<String> relatives = session.column("""
                    SELECT relid::oid FROM pg_partition_tree(?) UNION SELECT relid::oid FROM pg_partition_ancestors(?)""", table.identity(), table.identity());
            require(
                    Collections.disjoint(relatives, published(session, settings)),
                    "the publication has another level of partitioned table " + table.name()
                            + "; use a source of its own");
            String add = "ALTER PUBLICATION " + publication() + " ADD TABLE ONLY " + table.name();
            for (int tries = 1; ; tries++) {
                try {
                    session.execute(
                            "BEGIN; SET LOCAL lock_timeout = '500ms'; LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE; %s; COMMIT"
                                    .formatted(table.name(), add));
                    return table;
                } catch (SQLException e) {
                    require(
                            !"42501".equals(e.getSQLState()),
                            "the user does not own both the table and the publication; have their owner run " + add);
                    if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                        throw e;
                    }
                    require(
                            tries < LOCK_TRIES,
                            "a long transaction is writing table " + table.name() + "; try again when it has ended");
                    session.execute("ROLLBACK; SELECT pg_sleep(1)");
                }
            }
        });
    }

    /** The OIDs of the tables of which the publication has every change. Before version 15 it has no row filters. */
    static List<String> published(Session session, PostgresSettings settings) throws SQLException {
        return session.column("""
                SELECT c.oid FROM pg_publication_tables p JOIN pg_namespace n ON nspname = schemaname
                JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
                JOIN pg_publication USING (pubname)
                WHERE pubname = ? AND pubinsert AND pubupdate AND pubdelete AND pubtruncate
                  AND to_jsonb(p) ->> 'rowfilter' IS NULL""", settings.publication());
    }

    @Override
    public void dismiss(UpstreamTable table) {
        if (settings.flag(PostgresSettings.DROP_PUBLICATION).orElse(false)) {
            attempt("take table " + table.name() + " out of publication " + settings.publication(), session -> {
                if (published(session, settings).contains(table.identity())) {
                    session.execute("SET lock_timeout = '5s'; ALTER PUBLICATION %s DROP TABLE ONLY %s"
                            .formatted(publication(), session.value("SELECT ?::oid::regclass", table.identity())));
                }
                return table;
            });
        }
    }

    @Override
    public Log open(@Nullable String position) {
        try {
            return PostgresLog.open(settings, position == null ? null : WalPosition.parse(position));
        } catch (SQLException e) {
            throw settings.failure("read replication slot " + settings.slot(), e);
        }
    }

    @Override
    public void release() {
        attempt(
                "drop replication slot " + settings.slot()
                        + ", which keeps WAL until pg_drop_replication_slot is run on it,",
                session -> {
                    if (settings.flag(PostgresSettings.DROP_SLOT).orElse(false)) {
                        new Slot(session, settings).drop();
                    }
                    if (settings.flag(PostgresSettings.DROP_PUBLICATION).orElse(false)) {
                        session.execute("DROP PUBLICATION IF EXISTS " + publication());
                    }
                    return settings;
                });
    }
}
