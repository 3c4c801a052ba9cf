package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates that are computed in parts give what they give as written, on values at the edges of their types. */
class EarlyAggregatesTest {
    private static final String COLUMNS =
            "(k INT, i INT, n BIGINT, d DECIMAL(28, 4), f DOUBLE PRECISION, v INTERVAL, j JSONB, b BOOLEAN)";
    private static final List<List<String>> VALUES = List.of(
            List.of("1", "2", "3"),
            List.of("2147483647", "-2147483647", "1"),
            List.of("9223372036854775807", "-9223372036854775807", "2"),
            List.of("999999999999999999999999.9999", "-0.0001", "0.0005"),
            List.of("'-0'", "'0'", "'NaN'", "'-Infinity'"),
            List.of("'1 day'", "'24 hours'", "'1 month'"),
            List.of("'1'", "'1.0'", "'null'"),
            List.of("true", "false"));
    private static final String CALLS = """
            count(*), count(x.j), count(ROW(x.i, x.n)) FILTER (WHERE x.b), sum(x.i), sum(x.n), sum(x.d) FILTER (WHERE NOT x.b),
            avg(x.i), avg(x.n), avg(x.d), min(x.f), max(x.f), min(x.v), max(DISTINCT x.v), bool_and(x.b), bit_or(x.n)""";
    private static final int STEPS = 4;

    @TempDir
    private Path scratch;

    private Database database;

    @BeforeEach
    void define() {
        database = new Database(scratch);
        database.execute("CREATE TABLE p " + COLUMNS);
        database.execute("CREATE TABLE q " + COLUMNS);
        database.execute("CREATE SOURCE e " + COLUMNS + " WITH (connector = 'file') FORMAT PLAIN ENCODE JSON");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "e x",
                "e x GROUP BY x.f, x.v",
                "e x GROUP BY x.j",
                "p x JOIN q y ON x.k = y.k",
                "p x JOIN q y ON x.j = y.j GROUP BY x.b",
                "p x LEFT JOIN e y ON x.k = y.k GROUP BY y.f",
                "q y LEFT JOIN p x ON x.k = y.k AND x.i < y.i GROUP BY y.k",
                "p x FULL JOIN q y ON x.k IS NOT DISTINCT FROM y.k GROUP BY y.b",
                "e x FULL JOIN q y ON x.k = y.k LEFT JOIN p z ON z.k = y.k GROUP BY z.v"
            })
    void partsGiveWhatTheWholeGives(String from) {
        Plan parts = database.view("SELECT " + named(CALLS) + " FROM " + from);
        // In a one-off query, a DISTINCT count keeps the aggregate as it is written, though nothing reads it.
        String whole = "SELECT %s FROM (SELECT %s, count(DISTINCT x.k) AS unread FROM %s) w"
                .formatted(String.join(", ", parts.schema().names()), named(CALLS), from);
        assertThat(stages(parts)).isGreaterThan(stages(database.select(whole).plan()));

        Random random = new Random(from.hashCode() + Long.getLong("freshet.seed", 1));
        List<Type> types = parts.schema().types();
        List<Delta> output = new ArrayList<>();
        try (Execution execution = new Execution(parts.root(), scratch)) {
            for (int step = 0; step < STEPS; step++) {
                output.add(execution.step(step == 0 ? Map.of() : change(random)));
                assertThat(Database.text(Execution.net(types, output), types))
                        .as("step %d", step)
                        .containsExactlyInAnyOrderElementsOf(database.query(whole));
            }
        }
    }

    @Test
    void anAverageOverAJoinMayHaveASumBeyondBigint() {
        database.execute("INSERT INTO p (k, i) SELECT 1, 2000000000 FROM generate_series(1, 2000)");

        assertThat(database.query(
                        "SELECT avg(x.i) = 2000000000, count(*) FROM p x JOIN p y USING (k) JOIN p z USING (k)"))
                .containsExactly(List.of("t", "8000000000"));
    }

    /** Tossed once for all the pairs, it would give none or all. */
    @Test
    void aRandomConditionIsTossedForEachPair() {
        database.execute("INSERT INTO p (k, i, n) SELECT 1, 0, n FROM generate_series(1, 20) AS t (n)");

        assertThat(database.query("""
                        SELECT count(x.n) BETWEEN 21 AND 399, count(y.n) > 0
                        FROM p x LEFT JOIN p y ON x.k = y.k AND x.i + random() < y.i + 0.5""")).containsExactly(List.of("t", "t"));
    }

    private static String named(String calls) {
        AtomicInteger number = new AtomicInteger();
        return Pattern.compile("\\)(?=,|$)").matcher(calls).replaceAll(end -> ") AS c" + number.incrementAndGet());
    }

    private static long stages(Plan plan) {
        return Plan.nodes(plan.root())
                .filter(PlanNode.Stateful.class::isInstance)
                .count();
    }

    /** Adds rows to each relation, takes some from the tables, and gives the changes. */
    private Map<String, Delta> change(Random random) {
        Map<String, Delta> before = database.contents();
        for (String relation : List.of("p", "q", "e")) {
            if (!relation.equals("e")) {
                database.execute("DELETE FROM " + relation + " WHERE k = " + (1 + random.nextInt(3)));
            }
            database.execute(Stream.generate(() -> row(random))
                    .limit(6)
                    .collect(Collectors.joining(", ", "INSERT INTO " + relation + " VALUES ", "")));
        }
        return Maps.toMap(before.keySet(), id -> {
            List<Type> types = database.byId(id).columns().types();
            Delta now = database.contents().get(id);
            return database.byId(id).appendOnly()
                    ? Execution.net(types, List.of(now, before.get(id).negate()))
                    : Delta.concat(types, List.of(before.get(id).negate(), now));
        });
    }

    private static String row(Random random) {
        return VALUES.stream()
                .map(choices -> random.nextInt(5) == 0 ? "NULL" : choices.get(random.nextInt(choices.size())))
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
