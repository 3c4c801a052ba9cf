package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseTest extends OneProcess {
    @BeforeEach
    void define() {
        run("CREATE TABLE t (x INT)", "CREATE MATERIALIZED VIEW v AS SELECT sum(x) FROM t");
    }

    @Test
    void aProcessWithoutTheLeaseDefinesWritesAndReadsThroughTheHolder() {
        World.Node other = world.start("maintain", "false");
        other.run(
                "INSERT INTO t VALUES (1), (2)",
                "CREATE MATERIALIZED VIEW w AS SELECT count(*) FROM t",
                "INSERT INTO t VALUES (3)");
        assertThat(other.query("SELECT * FROM v, w")).containsExactly("6 3");
    }

    @Test
    void withNoHolderWhatNeedsOneFailsAndSaysWhy() {
        node.close();
        node = world.start("maintain", "false");
        assertRefused("FLUSH", "no process maintains");
        assertRefused("CREATE MATERIALIZED VIEW w AS SELECT * FROM t", "no process maintains");
        assertThat(node.query("SELECT holder FROM system.maintainer")).containsExactly("NULL");
        assertThat(node.execute("SELECT * FROM v").notices())
                .singleElement()
                .asString()
                .contains("no process maintains it");
    }

    @Test
    void aHolderThatWasFrozenIsFencedAndGoesOnAsAClient() {
        run("INSERT INTO t VALUES (1)", "SELECT * FROM v");
        World.Node rival = world.start();
        node.frozen(() -> {
            world.skip(Duration.ofSeconds(31).toMillis());
            world.run(1000);
            rival.run("INSERT INTO t VALUES (10)", "FLUSH");
        });
        run("INSERT INTO t VALUES (100)");
        assertThat(committed("public.v")).containsExactly("111");
        assertThat(rows("v")).containsExactly("111");
    }

    @Test
    void anotherDeploymentCannotWriteOurTables() {
        run(
                "INSERT INTO t VALUES (1)",
                sink("s", "SELECT x FROM t", "type = 'append-only', force_append_only = 'true'"),
                "FLUSH");
        node = world.start("deployment", "staging");
        assertThat(node.query("SHOW TABLES")).isEmpty();
        assertRefused(
                sink("s", "SELECT x FROM t", "type = 'append-only', force_append_only = 'true'"),
                "deployment",
                "default");
        assertRefused("DELETE FROM out.s", "deployment", "default");
    }

    @Test
    void aViewThatLagsByMoreThanItsMaxStalenessCannotBeRead() throws IOException {
        Path file = source("events", "n INT", ", on_error = 'fail'");
        run("CREATE MATERIALIZED VIEW w WITH (max_staleness = '5s') AS SELECT count(*) FROM events");
        append(file, "not json");
        world.run(1000);
        assertThat(rows("w")).containsExactly("0");
        world.run(6000);
        assertRefused("SELECT * FROM w", "max_staleness of 5s", "events");
    }

    @Test
    void aNewClientSeesTheWritesOfTheOneBefore() {
        try (World.Node writer = world.start("maintain", "false")) {
            writer.run("INSERT INTO t VALUES (5)");
        }
        assertThat(world.start("maintain", "false").query("SELECT * FROM v")).containsExactly("5");
    }

    @Test
    void aCopyOfAHomeIsRefusedAsItWouldWriteToTheOriginal(@TempDir Path copy) throws IOException {
        try (Stream<Path> files = Files.list(home)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        assertThatThrownBy(() -> Freshet.open(Settings.load(copy)))
                .hasMessageContainingAll(copy.toString(), home.toString());
    }
}
