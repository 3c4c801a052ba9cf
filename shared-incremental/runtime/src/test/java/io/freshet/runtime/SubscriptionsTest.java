package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.runtime.subscribe.EpochChanges;
import io.freshet.sql.statement.Name;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.iceberg.util.SerializationUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SubscriptionsTest extends OneProcess {
    @BeforeEach
    void define() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, x INT)",
                "INSERT INTO t VALUES (1, 10), (2, 10), (3, NULL)",
                "CREATE MATERIALIZED VIEW v AS SELECT x, count(*) AS n FROM t GROUP BY x",
                "CREATE SUBSCRIPTION s FROM v WITH (retention = '1D')");
    }

    private List<String> fetch(String what) {
        return withoutTimes(node.query("FETCH " + what));
    }

    private static List<String> withoutTimes(List<String> rows) {
        return rows.stream().map(row -> row.substring(0, row.lastIndexOf(' '))).toList();
    }

    @Test
    void aCursorGivesEachKindOfChangeWithAnUpdatesRowsTogether() {
        run("DECLARE c SUBSCRIPTION CURSOR FOR s");
        assertThat(fetch("NEXT FROM c")).isEmpty();

        run("INSERT INTO t VALUES (4, 7)");
        assertThat(fetch("ALL FROM c")).containsExactly("7 1 Insert");
        run("DELETE FROM t WHERE id = 1");
        assertThat(fetch("NEXT FROM c")).containsExactly("10 2 UpdateDelete");
        run("DELETE FROM t WHERE id = 3");
        assertThat(fetch("5 FROM c")).containsExactly("10 1 UpdateInsert", "NULL 1 Delete");
        assertThat(node.execute("FETCH 0 FROM c").schema().names()).containsExactly("x", "n", "op", "rw_timestamp");
    }

    @Test
    void aFullCursorGivesTheRowsAndThenExactlyTheLaterChanges() {
        run("CREATE SUBSCRIPTION plain FROM t WITH (retention = '1 hour')", "INSERT INTO t VALUES (4, 7)");
        run("DECLARE c SUBSCRIPTION CURSOR FOR s FULL", "DECLARE d SUBSCRIPTION CURSOR FOR plain FULL");
        run("DELETE FROM t WHERE id = 4", "FLUSH");

        assertThat(node.query("FETCH 3 FROM c"))
                .containsExactlyInAnyOrder("10 2 Insert NULL", "NULL 1 Insert NULL", "7 1 Insert NULL");
        assertThat(fetch("ALL FROM c")).containsExactly("7 1 Delete");
        assertThat(fetch("ALL FROM d")).hasSize(5).endsWith("4 7 Delete");
    }

    @Test
    void aReaderGoesOnFromItsLastTimeInAnotherProcessAfterAKill() {
        run("INSERT INTO t VALUES (4, 7)", "FLUSH", "INSERT INTO t VALUES (5, 8)", "FLUSH");
        run("DECLARE c SUBSCRIPTION CURSOR FOR s SINCE begin()");
        long seen = Long.parseLong(
                node.execute("FETCH NEXT FROM c").text(ZoneOffset.UTC).get(0).get(3));
        run("INSERT INTO t VALUES (6, 9)");
        crash();

        World.Node reader = world.start("maintain", "false");
        reader.run("DECLARE c SUBSCRIPTION CURSOR FOR s SINCE " + (seen + 1));
        assertThat(withoutTimes(reader.query("FETCH ALL FROM c"))).containsExactly("8 1 Insert", "9 1 Insert");
    }

    @Test
    void aFetchWaitsForAChangeUntilItsTimeout() {
        run("DECLARE c SUBSCRIPTION CURSOR FOR s");
        assertThat(fetch("NEXT FROM c WITH (timeout = '1s')")).isEmpty();
        world.start("maintain", "false").run("INSERT INTO t VALUES (4, 7)");

        assertThat(fetch("NEXT FROM c WITH (timeout = '60s')")).containsExactly("7 1 Insert");
    }

    @Test
    void changesPastTheRetentionAreDeletedAndNeverSkippedInSilence() throws IOException {
        run("DECLARE late SUBSCRIPTION CURSOR FOR s", "INSERT INTO t VALUES (4, 7)", "FLUSH");
        assertThat(changeFiles()).hasSize(1);
        world.skip(Duration.ofHours(25).toMillis());
        world.run(1000);
        run("FLUSH");
        world.run(1000);

        assertThat(changeFiles()).isEmpty();
        assertRefused("FETCH NEXT FROM late", "subscription \"s\"", "retention");
        assertRefused("DECLARE c SUBSCRIPTION CURSOR FOR s SINCE 1", "retention");
        run("DECLARE c SUBSCRIPTION CURSOR FOR s SINCE begin()", "INSERT INTO t VALUES (5, 8)");
        assertThat(fetch("ALL FROM c")).containsExactly("8 1 Insert");
    }

    @Test
    void aHostReadsTheSameChangesByEpochInAnotherJvm() {
        long before = node.session().changes(new Name(null, "s")).latestEpoch();
        run("DELETE FROM t WHERE id = 1");
        ChangeFeed feed = node.session().changes(new Name(null, "s"));

        EpochChanges sent = SerializationUtil.deserializeFromBytes(
                SerializationUtil.serializeToBytes(Iterables.getOnlyElement(feed.between(before, feed.latestEpoch()))));
        String marks = " " + sent.millis() + " " + sent.epoch();
        assertThat(Rows.of(new Result("", feed.columns(), sent.read().toList(), List.of())))
                .containsExactly("10 2 UpdateDelete" + marks, "10 1 UpdateInsert" + marks);
    }

    @Test
    void aReplacedViewGivesOnlyTheDifferenceUnlessItsColumnsWouldChange() {
        run(
                "DECLARE c SUBSCRIPTION CURSOR FOR s",
                "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT x, count(*) AS n FROM t WHERE id > 1 GROUP BY x",
                "ALTER MATERIALIZED VIEW v RENAME TO w",
                "FLUSH");

        assertThat(fetch("ALL FROM c")).containsExactly("10 2 UpdateDelete", "10 1 UpdateInsert");
        assertRefused("CREATE OR REPLACE MATERIALIZED VIEW w AS SELECT x FROM t", "subscription \"s\"");
    }

    @Test
    void aSessionsCursorsAreLimited() {
        for (int cursor = 0; cursor < 64; cursor++) {
            run("DECLARE c" + cursor + " SUBSCRIPTION CURSOR FOR s");
        }
        assertRefused("DECLARE c SUBSCRIPTION CURSOR FOR s", "at most 64 open cursors");
        run("CLOSE c0", "DECLARE c SUBSCRIPTION CURSOR FOR s");
    }

    @Test
    void mistakesAreRefusedByName() throws IOException {
        source("events", "n INT", "");
        assertRefused("CREATE SUBSCRIPTION u FROM v", "retention");
        assertRefused("CREATE SUBSCRIPTION u FROM v WITH (retention = 'long')", "a duration");
        assertRefused("CREATE SUBSCRIPTION u FROM events WITH (retention = '1D')", "source \"events\"");
        assertRefused("DECLARE c SUBSCRIPTION CURSOR FOR v", "\"v\"");
        assertRefused("SELECT * FROM s", "relation \"s\"");
        assertRefused("DROP MATERIALIZED VIEW v", "subscription \"s\"");

        run("DECLARE c SUBSCRIPTION CURSOR FOR s");
        assertRefused("DECLARE c SUBSCRIPTION CURSOR FOR s", "already exists");
        assertThat(node.query("SHOW CURSORS")).containsExactly("c s");
        assertThat(node.query("SHOW SUBSCRIPTIONS")).containsExactly("s");
        run("DROP SUBSCRIPTION s");
        assertRefused("FETCH NEXT FROM c", "has been dropped");
        run("CLOSE c");
        assertRefused("FETCH NEXT FROM c", "cursor \"c\" does not exist");
    }
}
