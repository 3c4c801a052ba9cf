package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SinkIntoTest extends OneProcess {
    @BeforeEach
    void define() {
        run(
                "CREATE TABLE a (id INT PRIMARY KEY, x INT)",
                "INSERT INTO a VALUES (1, 10), (2, 20)",
                "CREATE TABLE target (id BIGINT PRIMARY KEY, x INT, origin VARCHAR)");
    }

    @Test
    void severalSinksAndDmlShareATableWhoseViewsFollow() throws IOException {
        Path events = source("events", "id INT", "");
        run(
                "CREATE MATERIALIZED VIEW total AS SELECT count(*), sum(x) FROM target",
                "CREATE SINK from_a INTO target (id, x) FROM a",
                "CREATE SINK from_events INTO target AS SELECT id, 1, 'event' FROM events",
                "INSERT INTO target VALUES (9, 100, 'hand')",
                "UPDATE a SET x = 11 WHERE id = 1",
                "DELETE FROM a WHERE id = 2");
        append(events, "{\"id\":5}");
        crash();

        assertThat(committed("public.target")).containsExactly("1 11 NULL", "5 1 event", "9 100 hand");
        assertThat(committed("public.total")).containsExactly("3 112");
        assertRefused("DROP TABLE target", "sink \"from_a\"");
        run("DROP SINK from_a", "ALTER TABLE target RENAME TO renamed");
        append(events, "{\"id\":1}");
        assertThat(committed("public.renamed")).containsExactly("1 1 event", "5 1 event", "9 100 hand");
    }

    @Test
    void aTableWithNoKeyTakesEachRowOnceThoughACommitsReplyIsLost() {
        run("CREATE TABLE log (id INT, x INT)");
        assertRefused("CREATE SINK s INTO log FROM a", "no primary key", "force_append_only");
        run("CREATE SINK s INTO log FROM a WITH (type = 'append-only', force_append_only = 'true')");
        node.faults.set(call -> {
            if (call.startsWith("after commit") && call.endsWith("public.log")) {
                throw Faults.injected(call);
            }
        });
        run("UPDATE a SET x = 11 WHERE id = 1");
        world.run(11_000);
        crash();

        assertThat(committed("public.log")).containsExactly("1 10", "1 11", "2 20");
    }

    @Test
    void aTableThatIsAheadOfARestoredRecordIsRefused() throws IOException {
        run("CREATE SINK s INTO target (id, x) FROM a");
        restart();
        outside(lake -> {
            Table table = lake.load(TableIdentifier.of("public", "target")).orElseThrow();
            String property = Iterables.find(table.properties().keySet(), name -> name.startsWith("freshet.stream."));
            table.updateProperties().set(property, "1000").commit();
        });

        run("DELETE FROM a");

        assertRefused("FLUSH", "sink \"s\"", "holds epoch 1000", "restored");
    }

    @Test
    void vacuumCompactsATableThatSinksShare() {
        run("CREATE SINK s INTO target (id, x) FROM a", "INSERT INTO a VALUES (3, 30)", "FLUSH");

        run("VACUUM target");

        assertThat(node.table("public.target").newScan().planFiles()).hasSize(1);
        assertThat(committed("public.target")).hasSize(3);
    }

    @Test
    void aTableOfTheIcebergEngineHasOneWriter() {
        run(
                "CREATE TABLE lake (id INT PRIMARY KEY, x INT) ENGINE = iceberg",
                "CREATE SINK s INTO lake FROM a",
                "DELETE FROM a WHERE id = 1");

        assertThat(committed("public.lake")).containsExactly("2 20");
        assertRefused("CREATE SINK again INTO lake FROM a", "sink \"s\" already streams");
    }

    @Test
    void whatCannotWorkIsRefusedByName() {
        run("CREATE SINK s INTO target (id, x) FROM a", "CREATE MATERIALIZED VIEW v AS SELECT * FROM a");

        assertRefused("CREATE SINK back INTO a AS SELECT id::INT, x FROM target", "cannot stream into it");
        assertRefused("CREATE SINK u INTO v FROM a", "\"v\"");
        assertRefused("CREATE SINK u INTO target (id, y) FROM a", "\"y\"");
        assertRefused(
                "CREATE SINK u INTO target (id, x) FROM a WITH (commit_checkpoint_interval = 5)", "ENGINE = iceberg");
        assertRefused("CREATE SINK u INTO target (id, x) AS SELECT NULL, 1 FROM a", "null value in column \"id\"");
        assertRefused("ALTER TABLE target DROP COLUMN x", "sink \"s\"");
        assertRefused("ALTER SINK s SET (backfill = 'available', size = '1')", "sink \"s\"");
        assertThat(node.query("SHOW SINKS")).containsExactly("s");
    }
}
