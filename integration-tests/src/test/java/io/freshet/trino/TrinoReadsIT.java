package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Services;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A view's rows are in memory, in staged files and in commits, less deleted positions. No query may tell which. */
@Order(2)
class TrinoReadsIT extends InSchema {
    private static final String RARELY = "commit_checkpoint_interval = 3600";

    @Test
    void everyTypeIsTheSameInTheTailAsInACommit() {
        String values = """
                true, 1, BIGINT '-9223372036854775807', REAL '1.5', nan(), DECIMAL '-12.34', DECIMAL '12345678901234567890.123',
                'héllo', X'00ff', DATE '1969-12-31', TIME '01:02:03.123456', TIMESTAMP '1960-01-02 03:04:05.123456',
                TIMESTAMP '1960-01-02 03:04:05.123456 UTC', ARRAY[1, NULL], MAP(ARRAY['k'], ARRAY[2.5e0]), ROW(1, ROW('deep')),
                UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'""";
        String query = """
                SELECT *, CAST(i AS tinyint) AS tiny, CAST(s AS varchar(9)) AS bounded, TIMESTAMP '2024-01-02 03:04:05.678' AS millis
                FROM t""";
        sql.run(
                """
                CREATE TABLE t (b boolean, i integer, l bigint, r real, d double, small decimal(9, 2), large decimal(30, 3), s varchar,
                  bytes varbinary, day date, moment time(6), local timestamp(6), instant timestamp(6) with time zone, a array(integer),
                  m map(varchar, double), nested row(x integer, y row(z varchar)), id uuid)""",
                "CREATE MATERIALIZED VIEW v WITH (" + RARELY + ") AS " + query,
                "INSERT INTO t VALUES (" + values + ")",
                "INSERT INTO t (i) VALUES 2");
        for (String step : List.of("SELECT 1", "CALL system.flush()")) {
            sql.run(step);
            assertThat(sql.assertHolds("v", query)).isEqualTo(2);
            sql.assertSame("SELECT nested.y.z, nested.x FROM v", "SELECT nested.y.z, nested.x FROM t");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "format_version = 2",
                "format_version = 3, partitioning = ARRAY['o_orderstatus', 'year(o_orderdate)']"
            })
    void noPushdownGetsRoundTheTail(String layout) {
        sql.run(
                "CREATE TABLE t AS SELECT o_orderkey, o_orderstatus, o_orderdate, o_totalprice FROM tpch.tiny.orders",
                "CREATE MATERIALIZED VIEW v WITH (" + RARELY + ", " + layout + ") AS SELECT * FROM t",
                "CALL system.flush()",
                "DELETE FROM t WHERE o_orderkey % 7 = 0",
                "UPDATE t SET o_orderstatus = 'N' WHERE o_orderkey % 5 = 0");
        awaitStaging();
        sql.run("UPDATE t SET o_totalprice = 0, o_orderstatus = 'M' WHERE o_orderkey % 15 = 0");
        for (String query : List.of(
                "SELECT count(*) FROM %s",
                "SELECT o_orderstatus, count(*) FROM %s GROUP BY 1",
                "SELECT count(*), sum(o_totalprice) FROM %s WHERE o_orderstatus IN ('N', 'F') AND o_orderdate >= DATE '1995-01-01'",
                "SELECT * FROM %s WHERE o_orderkey BETWEEN 30 AND 135",
                "SELECT count(*) FROM (SELECT * FROM %s LIMIT 12000)",
                "SELECT count(*) FROM %s JOIN tpch.tiny.nation ON o_orderkey = 5 * n_nationkey")) {
            sql.assertSame(query.formatted("v"), query.formatted("t"));
        }
        assertThat(String.join("\n", sql.rows("EXPLAIN SELECT * FROM v")))
                .contains("v with its tail")
                .doesNotContain(".t$data");
    }

    @Test
    void allViewsOfAQueryAreAtOneEpoch() {
        String topic = Services.kafka().createTopic(2);
        sql.run(
                "CREATE TABLE events (id bigint)" + kafka(topic),
                "CREATE MATERIALIZED VIEW everything AS SELECT id FROM events",
                "CREATE MATERIALIZED VIEW counted WITH (" + RARELY
                        + ") AS SELECT id % 10 AS digit, count(*) AS n FROM events GROUP BY 1");
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> {
            for (int id = 0; !stop.get(); id++) {
                Services.kafka().send(topic, List.of("{\"id\": " + id + "}"));
            }
        });
        try {
            Set<String> seen = new HashSet<>();
            while (seen.size() < 8 && !sending.isDone()) {
                String[] counts = sql.value(
                                "SELECT (SELECT count(*) FROM everything), (SELECT coalesce(sum(n), 0) FROM counted)")
                        .split(" ", -1);
                assertThat(counts[0]).isEqualTo(counts[1]);
                seen.add(counts[0]);
            }
        } finally {
            stop.set(true);
            sending.join();
        }
    }

    @Test
    void aViewThatLagsByMoreThanItsLimitCannotBeRead() {
        sql.run(
                "CREATE TABLE t AS SELECT 1 AS id",
                "CREATE MATERIALIZED VIEW strict WITH (max_staleness = '1ms') AS SELECT id FROM t",
                "CREATE MATERIALIZED VIEW lenient AS SELECT id FROM t",
                "ALTER TABLE t RENAME TO gone");
        sql.await("SELECT count(error) FROM system.relations WHERE schema_name = '" + sql.schema() + "'", "2");
        sql.refusal("SELECT * FROM strict").hasMessageContaining("max_staleness");
        assertThat(sql.value("SELECT * FROM lenient")).isEqualTo("1");
    }

    /** A checkpoint moves the memory rows into files. Creating any view ends with one. */
    private void awaitStaging() {
        sql.run("REFRESH MATERIALIZED VIEW v", "CREATE MATERIALIZED VIEW other AS SELECT count(*) AS n FROM t");
    }
}
