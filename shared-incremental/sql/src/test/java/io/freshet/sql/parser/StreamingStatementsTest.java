package io.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import io.freshet.sql.statement.Include;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.statement.Statement.DeclareCursor.Start;
import io.freshet.sql.statement.Statement.Resume.Recovery;
import io.freshet.sql.statement.Upstream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamingStatementsTest {
    private static final Name X = new Name(null, "x");

    @Test
    void readsATableThatFollowsAnother() {
        Statement.CreateTable declared =
                (Statement.CreateTable) parse("CREATE TABLE t (a INT PRIMARY KEY) FROM x TABLE 'public.T'");
        assertThat(declared.upstream()).isEqualTo(new Upstream(X, "public.T"));
        assertThat(declared.wildcard()).isFalse();
        Statement.CreateTable inferred =
                (Statement.CreateTable) parse("CREATE TABLE t (*) WITH (snapshot = false) FROM x TABLE 't'");
        assertThat(inferred.wildcard()).isTrue();
        assertThat(inferred.options()).isEqualTo(Map.of("snapshot", "false"));
    }

    @Test
    void readsIncludedPartsAndKeyEncodings() {
        Statement.CreateTable table = (Statement.CreateTable) parse("""
                CREATE TABLE t (*, PRIMARY KEY (k)) INCLUDE key AS k INCLUDE TIMESTAMP INCLUDE offset
                INCLUDE header 'h' varchar AS h INCLUDE header 'g' INCLUDE partition WITH (connector = 'kafka')
                FORMAT UPSERT ENCODE AVRO (schema.registry = 'r') KEY ENCODE TEXT""");
        assertThat(table.includes())
                .containsExactly(
                        new Include("key", null, null, "k"),
                        new Include("timestamp", null, null, null),
                        new Include("offset", null, null, null),
                        new Include("header", "h", Type.VARCHAR, "h"),
                        new Include("header", "g", null, null),
                        new Include("partition", null, null, null));
        assertThat(table.keyNames()).containsExactly("k");
        assertThat(table.format())
                .isEqualTo(new RowFormat("upsert", "avro", Map.of("schema.registry", "r"), "text", Map.of()));
    }

    @Test
    void readsAlter() {
        for (String form :
                List.of("SET (a.b = 'c')", "SET OPTIONS (a.b = 'c')", "SET a.b TO c", "CONNECTOR WITH (a.b = c)")) {
            assertThat(parse("ALTER SINK x " + form))
                    .isEqualTo(new Statement.AlterOptions(ObjectKind.SINK, X, Map.of("a.b", "c"), List.of()));
        }
        assertThat(parse("ALTER CONNECTION x RESET (a.b, c)"))
                .isEqualTo(new Statement.AlterOptions(ObjectKind.CONNECTION, X, Map.of(), List.of("a.b", "c")));
        assertThat(parse("ALTER TABLE x ADD COLUMN IF NOT EXISTS c INT"))
                .isEqualTo(new Statement.AddColumn(ObjectKind.TABLE, X, new Field("c", Type.INTEGER), true));
        assertThat(parse("ALTER SOURCE x DROP c"))
                .isEqualTo(new Statement.DropColumn(ObjectKind.SOURCE, X, "c", false));
        assertThat(parse("ALTER SINK x PAUSE")).isEqualTo(new Statement.Pause(ObjectKind.SINK, X));
        assertThat(parse("ALTER SOURCE x RESUME SKIP LOST"))
                .isEqualTo(new Statement.Resume(ObjectKind.SOURCE, X, Recovery.SKIP_LOST));
        assertThat(parse("ALTER TABLE x RESUME RESNAPSHOT"))
                .isEqualTo(new Statement.Resume(ObjectKind.TABLE, X, Recovery.RESNAPSHOT));
        assertThatThrownBy(() -> parse("ALTER MATERIALIZED VIEW x PAUSE"))
                .hasMessageContaining("ALTER MATERIALIZED VIEW with PAUSE is not supported");
    }

    @Test
    void readsSubscriptionsAndCursors() {
        assertThat(parse("CREATE SUBSCRIPTION s FROM x WITH (retention = '1D')"))
                .isEqualTo(new Statement.CreateSubscription(new Name(null, "s"), false, X, Map.of("retention", "1D")));
        Map.of(
                        "",
                        Start.NOW,
                        "FULL",
                        Start.FULL,
                        "SINCE now()",
                        Start.NOW,
                        "SINCE proctime()",
                        Start.NOW,
                        "SINCE begin()",
                        Start.BEGIN)
                .forEach((clause, start) -> assertThat(parse("DECLARE c SUBSCRIPTION CURSOR FOR x " + clause))
                        .isEqualTo(new Statement.DeclareCursor("c", X, start, 0)));
        assertThat(parse("DECLARE c SUBSCRIPTION CURSOR FOR x SINCE 1700000000000"))
                .isEqualTo(new Statement.DeclareCursor("c", X, Start.TIME, 1_700_000_000_000L));
        assertThat(parse("FETCH NEXT FROM c")).isEqualTo(new Statement.Fetch("c", 1, Map.of()));
        assertThat(parse("FETCH 5 FROM c WITH (timeout = '1s')"))
                .isEqualTo(new Statement.Fetch("c", 5, Map.of("timeout", "1s")));
        assertThat(parse("CLOSE ALL")).isEqualTo(new Statement.CloseCursor(null));
        assertThat(parse("SHOW SUBSCRIPTIONS")).isEqualTo(new Statement.ShowObjects(ObjectKind.SUBSCRIPTION));
        assertThat(parse("SHOW SUBSCRIPTION CURSORS")).isEqualTo(new Statement.ShowCursors());
    }

    @Test
    void readsStatementsAboutSinks() {
        Statement.CreateSink sink = (Statement.CreateSink) parse("CREATE SINK k INTO x (a, b) FROM v");
        assertThat(sink.into()).isEqualTo(X);
        assertThat(sink.query().columnNames()).containsExactly("a", "b");
        assertThat(parse("SHOW SINK BACKPRESSURE")).isEqualTo(new Statement.ShowBackpressure());
        assertThat(parse("VACUUM")).isEqualTo(new Statement.Vacuum(null, false));
        assertThat(parse("VACUUM FULL x;")).isEqualTo(new Statement.Vacuum(X, true));
    }

    private static Statement parse(String sql) {
        return StatementParser.parse(ScriptStatement.of(sql));
    }
}
