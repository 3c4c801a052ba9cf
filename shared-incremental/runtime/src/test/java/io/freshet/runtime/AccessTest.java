package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.sql.Dialect;
import io.freshet.sql.statement.ObjectKind;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest extends OneProcess {
    private static final Access NO_SECRETS = new Access() {
        @Override
        public void check(Action action, ObjectKind kind, String schema, String name) {
            refuse(name);
        }

        @Override
        public void checkSelect(String schema, String name, Set<String> columns) {
            refuse(name);
            columns.forEach(this::refuse);
        }

        @Override
        public void checkLocation(String location) {
            refuse(location);
        }

        @Override
        public boolean isVisible(String schema, String name) {
            return !name.contains("secret");
        }

        private void refuse(String name) {
            if (name.contains("secret")) {
                throw new FreshetException(ErrorCode.ACCESS_DENIED, "denied: " + name);
            }
        }
    };

    @Test
    void everyObjectThatAStatementTouchesIsChecked() {
        run(
                "CREATE TABLE t (x INT, secret_column INT)",
                "CREATE TABLE secret (x INT)",
                "INSERT INTO t VALUES (0, 0)",
                "CREATE MATERIALIZED VIEW secret_view AS SELECT 1 / x AS q FROM t");
        Session session = restricted();
        for (String statement : List.of(
                "SELECT count(*) FROM secret",
                "SELECT x FROM t WHERE secret_column = 0",
                "EXPLAIN SELECT * FROM secret",
                "DESCRIBE secret",
                "INSERT INTO secret VALUES (1)",
                "INSERT INTO t SELECT x, x FROM secret",
                "CREATE MATERIALIZED VIEW v AS SELECT * FROM secret",
                "CREATE OR REPLACE MATERIALIZED VIEW secret_view AS SELECT x FROM t",
                "ALTER MATERIALIZED VIEW secret_view RENAME TO v",
                "DROP TABLE t CASCADE",
                sink("s", "SELECT * FROM secret", "type = 'append-only'"),
                "CREATE SOURCE s (x INT) WITH (connector = 'file', path = 'secret.jsonl') FORMAT PLAIN ENCODE JSON",
                "CREATE CONNECTION c WITH (type = 'iceberg', warehouse.path = 'secret')",
                "CREATE CONNECTION c WITH (type = 'iceberg', catalog.uri = 'jdbc:sqlite:/secret')",
                "CREATE SOURCE s WITH (connector = 'iceberg', database.name = 'public', table.name = 'secret')",
                "CREATE SOURCE s WITH (connector = 'iceberg', warehouse.path = 'secret')",
                "CREATE SOURCE s WITH (connector = 'mysql-cdc', ssl.root.cert = 'secret')",
                "CREATE SINK s FROM t WITH (connector = 'kafka', properties.ssl.key.location = 'secret') FORMAT PLAIN ENCODE JSON",
                "ALTER TABLE t SET (properties.ssl.ca.location = 'secret')",
                "ALTER TABLE secret ADD COLUMN y INT")) {
            assertThatThrownBy(() -> session.execute(statement), statement).hasMessageStartingWith("denied");
        }
        assertThatThrownBy(
                        () -> session.execute(
                                "CREATE SINK s FROM t WITH (connector = 'jdbc', jdbc.url = 'jdbc:postgresql://localhost/d?password=p&sslkey=secret')"))
                .hasMessageContainingAll("jdbc.url", "local file")
                .hasMessageNotContaining("secret")
                .hasNoCause();
        assertThat(Rows.of(session.execute("SELECT x FROM t"))).containsExactly("0");
        assertThat(Rows.of(session.execute("SELECT name FROM system.relations")))
                .containsExactly("t");
        assertThat(Rows.of(session.execute("SELECT * FROM system.errors"))).isEmpty();
        assertThat(rows("system.errors")).hasSize(1);
    }

    @Test
    void anAlterationReachesNoFurtherThanACreation(@TempDir Path lake) {
        run(
                "CREATE TABLE t (x INT, secret_column INT)",
                "CREATE SOURCE s (x INT) WITH (connector = 'iceberg', database.name = 'public', table.name = 't')",
                "CREATE SECRET secret_key WITH (backend = 'meta') AS 'made-up'",
                "CREATE CONNECTION c WITH (type = 'iceberg', warehouse.path = '" + lake
                        + "', s3.access.key = 'id', s3.secret.key = SECRET secret_key)");
        Session session = restricted();
        assertThatThrownBy(() -> session.execute("ALTER SOURCE s ADD COLUMN secret_column INT"))
                .hasMessage("denied: secret_column");
        assertThatThrownBy(() -> session.execute("ALTER CONNECTION c SET (s3.region = 'elsewhere')"))
                .hasMessage("denied: secret_key");
    }

    @Test
    void anErrorShowsNoValueOfAnInputThatTheUserMayNotRead() {
        run(
                "CREATE TABLE t (x VARCHAR, secret_column VARCHAR)",
                "INSERT INTO t VALUES ('a', 'b')",
                "CREATE MATERIALIZED VIEW v AS SELECT sum(CAST(x AS INT)) AS n FROM t",
                "CREATE MATERIALIZED VIEW w AS SELECT sum(CAST(secret_column AS INT)) AS n FROM t");

        String errors = "SELECT relation_name FROM system.errors";
        assertThat(node.query(errors)).containsExactlyInAnyOrder("v", "w");
        assertThat(Rows.of(restricted().execute(errors))).containsExactly("v");
    }

    @Test
    void theOwnCatalogIsGuardedUnderAnotherAddress(@TempDir Path other) {
        run("CREATE TABLE secret (x INT)", "CREATE TABLE t (x INT)");
        String alias = "catalog.type = 'jdbc', warehouse.path = '%s', catalog.uri = '%s'"
                .formatted(other, "jdbc:sqlite:" + home.resolve("catalog.db"));
        String sink =
                "CREATE SINK s FROM t WITH (connector = 'iceberg', type = 'append-only', %s, database.name = 'public', table.name = '%s')";
        Session session = restricted();

        for (String statement : List.of(
                "CREATE SOURCE s WITH (connector = 'iceberg', " + alias
                        + ", database.name = 'public', table.name = 'secret')",
                sink.formatted(alias, "secret"),
                sink.formatted(alias, "new_secret"))) {
            assertThatThrownBy(() -> session.execute(statement), statement).hasMessageStartingWith("denied");
        }
        session.execute(sink.formatted("warehouse.path = '" + other + "'", "secret"));
    }

    private Session restricted() {
        return node.freshet()
                .newSession(new SessionContext(
                        Dialect.POSTGRES, "freshet", "public", ZoneOffset.UTC, Set.of("freshet"), NO_SECRETS));
    }
}
